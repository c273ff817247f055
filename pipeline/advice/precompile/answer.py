"""What each target should precompile, and what it should not."""

from pathlib import Path

from doxtrend.pipeline.advice.question import Remedy, Summary
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import Connection, Row, rows
from doxtrend.pipeline.model.languages import is_named_for_its_language
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.text.wording import abridged, counted


def precompiled_headers(
    connection: Connection, key: ReleaseKey, wanted: str | None, *, to_verify: bool = False
) -> list[Row]:
    """Returns one row for each target, with the one that gains most first.

    With `to_verify`, a header also has the lines that only a build can show to be safe.
    """

    query = Path(__file__).with_name("targets.sql").read_text(encoding="utf-8")
    targets = rows(connection, query, **key._asdict(), to_verify=to_verify)
    if wanted is not None and wanted not in (names := [row["target"] for row in targets]):
        raise UsageError(
            f"{key} has no advice for a target {wanted}. It has {abridged(names, 20) or 'none'}."
        )
    for one in targets:
        one["is_named_by_the_build"] = not is_named_for_its_language(one["target"])
    found = [with_lines(one, one["lines"]) for one in targets if wanted in (None, one["target"])]
    return sorted(found, key=lambda target: -target["saved_bytes"])


def with_lines(target: Row, lines: list[Row]) -> Row:
    return target | {
        "lines": [line | {"position": n} for n, line in enumerate(lines, start=1)],
        "skips": target["skips"] if lines else [],
        "saved_bytes": sum(line["saved_bytes"] for line in lines),
        "reason_for_none": None if lines else target["reason_for_none"],
    }


def summary(connection: Connection, facts: Row, limit: int) -> Summary:
    targets = [one for one in precompiled_headers(connection, key_of(facts), None) if one["lines"]]
    whole, saved = whole_bytes(facts), sum(one["saved_bytes"] for one in targets)
    remedies = [Remedy("precompile", _action(targets), saved, whole)] if targets else []
    shown_targets = [target | {"units": len(target["units"])} for target in targets[:limit]]
    return Summary(remedies, {"precompiled": shown_targets, "whole_bytes": whole})


def _action(targets: list[Row]) -> str:
    action = f"Precompile {counted(len(targets[0]['lines']), 'header')} for {targets[0]['target']}"
    if len(targets) > 1:
        action = f"Precompile headers for {len(targets):,} targets"
    if guessed := sum(len(one["units"]) for one in targets if not one["is_named_by_the_build"]):
        action += f", if all {guessed:,} units get them"
    return action
