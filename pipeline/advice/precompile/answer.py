"""What each target should precompile, and what it should not."""

from doxtrend.pipeline.advice.remedies import Remedy, Summary
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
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

    def ask(query: str) -> list[Row]:
        return rows(connection, query, **key._asdict())

    targets = ask(f"from internal.precompile_targets {OF_RELEASE} order by target")
    if wanted is not None and wanted not in (names := [row["target"] for row in targets]):
        raise UsageError(
            f"{key} has no advice for a target {wanted}. It has {abridged(names, 20) or 'none'}."
        )
    table = "internal.precompile_candidates" if to_verify else "precompile_advice"
    columns = "target, included, is_external, units, saved_bytes"
    lines = ask(f"select {columns} from {table} {OF_RELEASE} order by position")
    columns = "target, path, cmake_path, reason"
    skips = ask(f"select {columns} from internal.precompile_odd_sources {OF_RELEASE} order by path")
    found = [
        with_lines(
            {
                "target": target["target"],
                "is_named_by_the_build": not is_named_for_its_language(target["target"]),
                "language": "c++" if target["is_cpp"] else "c",
                "units": target["units"],
                "build_bytes": target["bytes"],
                "reason_for_none": target["obstacle"],
                "skips": [row for row in skips if row["target"] == target["target"]],
            },
            [row for row in lines if row["target"] == target["target"]],
        )
        for target in targets
        if wanted in (None, target["target"])
    ]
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
