"""Judging a candidate against the release before it: cycles, and the project's budgets."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Any

from doxtrend.pipeline.answers.cost_split import CostSplit, split_cost
from doxtrend.pipeline.answers.diff import PARTS, comparison_notes, include_changes, new_cycles
from doxtrend.pipeline.answers.selection import release_facts
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.settings import Budgets, Dependency
from doxtrend.pipeline.text import count, some
from doxtrend.pipeline.warehouse.database import Connection, Row, rows

_MOST_BLAMED = 10
_ENOUGH_COVERAGE = 0.9


def judge(
    connection: Connection, old: ReleaseKey, new: ReleaseKey, budgets: Budgets
) -> dict[str, Any]:
    before, after = release_facts(connection, old), release_facts(connection, new)
    changes = include_changes(connection, old, new)
    added = [row for row in changes if row["change"] == "added"]
    split = split_cost(connection, before, after)
    is_thin = min(before["coverage"], after["coverage"]) < _ENOUGH_COVERAGE
    violations = [
        _violation(
            "new_cycle", f"a new cycle of {some(cycle['files'], 6)}", cycle["added_includes"]
        )
        for cycle in new_cycles(connection, old, new, changes)
    ]
    if split and not is_thin:
        violations += _growth(split, budgets.build_cost_growth_percent, added)
    violations += _depth(connection, new, budgets.max_depth, added)
    for dependency in budgets.forbidden_dependencies:
        violations += _forbidden(connection, new, dependency, added)
    notes = comparison_notes(connection, before, after)
    if is_thin:
        notes.append("The evidence is too thin to judge: a cycle or a broken budget may go unseen.")
    return {
        "project": new.project,
        "baseline": old.release,
        "verdict": "failed" if violations else "unknown" if is_thin else "passed",
        "cost_unit": split and split.cost_unit,
        "old_build_cost": split and split.old,
        "new_build_cost": split and split.new,
        "old_max_depth": before["max_depth"],
        "new_max_depth": after["max_depth"],
        "violations": violations,
        "notes": notes,
    }


def _violation(rule: str, message: str, edges: list[Row]) -> Row:
    blamed = [
        {n: e[n] for n in ("includer", "included", "added_cost")} for e in edges[:_MOST_BLAMED]
    ]
    return {"rule": rule, "message": message, "includes": blamed}


def _growth(split: CostSplit, budget: float | None, added: list[Row]) -> Iterator[Row]:
    growth = split.new - split.old
    if budget is not None and split.old and growth * 100 > budget * split.old:
        parts = ", ".join(f"{name.replace('_', ' ')} {getattr(split, name):+,}" for name in PARTS)
        message = (
            f"build cost grew {growth / split.old:.1%}, past the budget of {budget:g}% ({parts})"
        )
        costly = [row for row in added if row["added_cost"]] or added * (split.include_changes > 0)
        yield _violation("build_cost_growth_percent", message, costly)


def _depth(
    connection: Connection, key: ReleaseKey, budget: int | None, added: list[Row]
) -> Iterator[Row]:
    if budget is None:
        return
    too_deep = rows(
        connection,
        "select path, depth, deepest_chain, count(*) over () as files from include_depth"
        " where project = $project and release = $release and depth > $budget"
        " order by depth desc, path limit 100",
        **key._asdict(),
        budget=budget,
    )
    if too_deep:
        deepest = too_deep[0]
        links = {link for row in too_deep for link in pairwise(row["deepest_chain"] or ())}
        blamed = [row for row in added if (row["includer"], row["included"]) in links]
        chain = [
            {"includer": includer, "included": included, "added_cost": None}
            for includer, included in pairwise(deepest["deepest_chain"] or ())
        ]
        message = (
            f"{deepest['path']} has depth {deepest['depth']}, past the budget of {budget}"
            f" ({count(deepest['files'], 'file')} in all)"
        )
        yield _violation("max_depth", message, blamed or chain)


def _forbidden(
    connection: Connection, key: ReleaseKey, rule: Dependency, added: list[Row]
) -> Iterator[Row]:
    query = "from include_costs where project = $project and release = $release order by all"
    edges = [
        row
        for row in rows(connection, query, **key._asdict())
        if _is_under(row["includer"], rule.from_directory)
        and _is_under(row["included"], rule.to_directory)
    ]
    if edges:
        fresh = {(row["includer"], row["included"]) for row in added}
        edges.sort(key=lambda row: (row["includer"], row["included"]) not in fresh)
        message = (
            f"{rule.from_directory} must not depend on {rule.to_directory},"
            f" and has {count(len(edges), 'such include')}"
        )
        yield _violation("forbidden_dependencies", message, edges)


def _is_under(path: str, directory: str) -> bool:
    directory = directory.removeprefix("./").rstrip("/")
    if directory == ".":
        return "/" not in path
    return path.startswith(f"{directory}/") or fnmatchcase(path, f"{directory}/*")
