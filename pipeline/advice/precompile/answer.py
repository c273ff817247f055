"""What each target should precompile, and what it should not."""

from doxtrend.pipeline.advice.remedies import Remedy, Summary
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.model.languages import is_named_for_its_language
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.text.wording import abridged, counted

_WORTH_A_CHANGE = 0.1


def precompiled_headers(connection: Connection, key: ReleaseKey, wanted: str | None) -> list[Row]:
    """Returns one row for each target, with the one that gains most first."""

    def ask(query: str) -> list[Row]:
        return rows(connection, query, **key._asdict())

    targets = ask(f"from internal.precompile_targets {OF_RELEASE} order by target")
    if wanted is not None and wanted not in (names := [row["target"] for row in targets]):
        raise UsageError(
            f"{key} has no advice for a target {wanted}. It has {abridged(names, 20) or 'none'}."
        )
    lines = ask(
        "select target, included, is_external, a.units, a.saved_bytes, spelled, cmake_path"
        " from precompile_advice as a join internal.precompile_candidates"
        f" using (project, release, target, included, is_external) {OF_RELEASE} order by a.position"
    )
    hotspots = ask(
        f"from internal.precompile_hotspots {OF_RELEASE} order by change_rate desc, path"
    )
    skips = ask(
        f"select target, path, cmake_path, reason from internal.precompile_odd_sources {OF_RELEASE}"
        " order by path"
    )
    found = [
        {
            "target": target["target"],
            "is_named_by_the_build": not is_named_for_its_language(target["target"]),
            "language": "c++" if target["is_cpp"] else "c",
            "units": target["units"],
            "build_bytes": target["bytes"],
            "existing": target["existing"],
            "existing_saves_bytes": target["existing_gain"],
            "reason_for_none": target["obstacle"],
            "skips": [row for row in skips if row["target"] == target["target"]],
            "hotspots": [row["path"] for row in hotspots if row["target"] == target["target"]],
        }
        for target in targets
        if wanted in (None, target["target"])
    ]
    found = [
        with_lines(one, [row for row in lines if row["target"] == one["target"]]) for one in found
    ]
    return sorted(found, key=lambda target: -target["saved_bytes"])


def with_lines(target: Row, lines: list[Row]) -> Row:
    """Gives a target these lines, and says how they differ from the header that it has."""
    names, existing = [shown(line) for line in lines], target["existing"]
    saved = sum(line["saved_bytes"] for line in lines) - target["existing_saves_bytes"]
    return target | {
        "lines": [{"position": n} | line for n, line in enumerate(lines, start=1)],
        "skips": target["skips"] if lines else [],
        "saved_bytes": max(saved, 0) if existing else saved,
        "add": [name for name in names if name not in existing] if existing else [],
        "drop": [name for name in existing if name not in names] if lines else [],
        "reason_for_none": None if lines else target["reason_for_none"] or "nothing is left",
    }


def is_taken(target: Row) -> bool:
    """Whether the header that the build has is about as good as the advised one."""
    return (
        bool(target["existing"]) and target["saved_bytes"] < _WORTH_A_CHANGE * target["build_bytes"]
    )


def shown(line: Row) -> str:
    return f"<{line['included']}>" if line["is_external"] else str(line["included"])


def summary(connection: Connection, facts: Row, limit: int) -> Summary:
    targets = [one for one in precompiled_headers(connection, key_of(facts), None) if one["lines"]]
    gaining = [one for one in targets if not is_taken(one)]
    whole, saved = whole_bytes(facts), sum(one["saved_bytes"] for one in gaining)
    remedies = [Remedy("precompile", _action(gaining), saved, whole)] if gaining else []
    shown_targets = [target | {"units": len(target["units"])} for target in gaining[:limit]]
    return Summary(remedies, {"precompiled": shown_targets, "whole_bytes": whole})


def _action(targets: list[Row]) -> str:
    action = f"Precompile {counted(len(targets[0]['lines']), 'header')} for {targets[0]['target']}"
    if len(targets) > 1:
        action = f"Precompile headers for {len(targets):,} targets"
    if guessed := sum(len(one["units"]) for one in targets if not one["is_named_by_the_build"]):
        action += f", if all {guessed:,} units get them"
    if any(one["existing"] for one in targets):
        action += ", in place of what the build precompiles now"
    return action
