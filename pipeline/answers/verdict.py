"""Judging a candidate against its baseline: passed, failed, or unknown."""

from typing import Any

from doxtrend.pipeline.answers.budgets import (
    depth_violations,
    forbidden_violations,
    growth_violations,
    idle_rules,
    violation,
)
from doxtrend.pipeline.answers.comparison import Comparison, compare
from doxtrend.pipeline.answers.selection import release_facts
from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.settings import Budgets
from doxtrend.pipeline.warehouse.database import Connection, Row, rows, sql_text
from doxtrend.pipeline.wording import abridged

_ENOUGH_COVERAGE = 0.9
_MOST_NAMED = 10


def judge(
    connection: Connection, old: ReleaseKey, new: ReleaseKey, budgets: Budgets
) -> dict[str, Any]:
    before, after = release_facts(connection, old), release_facts(connection, new)
    comparison = compare(connection, before, after)
    edges = rows(connection, sql_text("queries", "priced_includes"), **new._asdict())
    is_thin = min(before["coverage"], after["coverage"]) < _ENOUGH_COVERAGE
    old_damage = _damage(connection, old)
    doubts = [*old_damage, *_damage(connection, new), *_lost_evidence(connection, old, new)]
    if is_thin:
        doubts.append(
            "The evidence is too thin to judge: a cycle or a broken budget may go unseen."
        )
    if budgets.build_bytes_growth_percent is not None and not comparison.bytes:
        doubts.append("build_bytes_growth_percent cannot be judged: one side has no bytes.")
    violations = [
        violation("new_cycle", f"a new cycle of {abridged(c['files'], 6)}", c["added_includes"])
        for c in comparison.new_cycles
    ]
    # What the candidate lacks can only hide growth. What the baseline lacks can feign it.
    if not is_thin and not old_damage:
        violations += growth_violations(comparison, budgets)
    violations += depth_violations(connection, comparison, budgets, edges)
    violations += forbidden_violations(comparison, budgets, edges)
    paths = [row["path"] for row in rows(connection, "select distinct path from files")]
    warnings = list(idle_rules(budgets, paths))
    cost, size = comparison.cost, comparison.bytes
    return {
        "project": new.project,
        "baseline": old.release,
        "verdict": "failed" if violations else "unknown" if doubts else "passed",
        "cost_unit": cost and cost.unit,
        "old_build_cost": cost and cost.old,
        "new_build_cost": cost and cost.new,
        "old_build_bytes": size and size.old,
        "new_build_bytes": size and size.new,
        "old_max_depth": before["max_depth"],
        "new_max_depth": after["max_depth"],
        "violations": violations,
        "unused_includes": _unused(connection, new, comparison),
        "warnings": warnings,
        "notes": [*comparison.notes, *doubts, *_unweighed(connection, new, comparison), *warnings],
    }


def _damage(connection: Connection, key: ReleaseKey) -> list[str]:
    found = rows(
        connection,
        "select path from diagnostics where project = $project and release = $release"
        " and code in ('damaged_file', 'file_too_large') order by path",
        **key._asdict(),
    )
    names = abridged([row["path"] for row in found], _MOST_NAMED)
    return [f"Files of {key.release} could not be read, so growth may go unseen: {names}."] * bool(
        found
    )


def _lost_evidence(connection: Connection, old: ReleaseKey, new: ReleaseKey) -> list[str]:
    found = rows(
        connection,
        "select path from release_diff($project, $old, $new)"
        " where status != 'removed' and old_lines is not null and new_lines is null order by path",
        project=new.project,
        old=old.release,
        new=new.release,
    )
    names = abridged([row["path"] for row in found], _MOST_NAMED)
    return [f"The candidate lacks listings that the baseline has: {names}."] * bool(found)


def _unweighed(connection: Connection, new: ReleaseKey, comparison: Comparison) -> list[str]:
    query = "select name from external_headers where release = $release and bytes is null"
    unknown = {row["name"] for row in rows(connection, query, release=new.release)}
    added = sorted(unknown & {e["included"] for e in comparison.added if e["is_external"]})
    note = (
        f"No profile knows the added {abridged(added, _MOST_NAMED)}, so the bytes leave that out."
    )
    return [note] * bool(added and comparison.bytes)


def _unused(connection: Connection, new: ReleaseKey, comparison: Comparison) -> list[Row]:
    query = "select includer, included from include_advice where release = ? and verdict = 'unused'"
    unused = set(connection.execute(query, [new.release]).fetchall())
    return [edge for edge in comparison.added if (edge["includer"], edge["included"]) in unused]
