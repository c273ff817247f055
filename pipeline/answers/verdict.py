"""Judging a candidate against its baseline: passed, failed, or unknown."""

from typing import Any

from doxtrend.pipeline.answers.blind_spots import (
    damage,
    describe_unpriced,
    hidden_changes,
    uneven_evidence,
    why_bytes_are_unjudged,
)
from doxtrend.pipeline.answers.budgets import lineages
from doxtrend.pipeline.answers.comparison import Comparison, compare
from doxtrend.pipeline.answers.selection import note_on, release_facts
from doxtrend.pipeline.answers.unpriced import NO_WEIGHT, find_unpriced
from doxtrend.pipeline.answers.violations import apply_rules, is_thin, priced_includes
from doxtrend.pipeline.answers.weights import missing_weights_of_either
from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey

_MOST_NAMED = 10


def judge(
    connection: Connection,
    old: ReleaseKey,
    new: ReleaseKey,
    budgets: Budgets,
    of_groups: list[Row],
    warnings: list[str],
) -> dict[str, Any]:
    """Returns the gate's answer. `of_groups` has the clashes in unity groups."""
    before, after = release_facts(connection, old), release_facts(connection, new)
    comparison = compare(connection, before, after)
    blind_spots = [
        *damage(connection, old),
        *damage(connection, new),
        *uneven_evidence(comparison),
        *filter(None, [comparison.settings_change]),
    ]
    if is_thin(comparison):
        blind_spots.append(
            "The evidence is too thin to judge: a cycle or a broken budget may go unseen."
        )
    every_edge = lineages(connection, comparison, priced_includes(connection, comparison))
    skipped = [edge.now for edge in every_edge if "is_inactive" in edge.now and not edge.before]
    blind_spots += hidden_changes(connection, new, skipped)
    both = comparison.sides
    unpriced = find_unpriced(connection, *both)
    has_budget_in_bytes = budgets.build_bytes_growth_percent is not None
    if has_budget_in_bytes:
        blind_spots += why_bytes_are_unjudged(comparison, *both)
    else:  # No other rule asks for a weight.
        unpriced = unpriced._replace(
            includes=[e for e in unpriced.includes if e["cause"] != NO_WEIGHT]
        )
    blind_spots += describe_unpriced(unpriced, is_from_source=after["evidence"] == ["source"])
    violations, growth = apply_rules(connection, comparison, budgets)
    violations += of_groups
    found = rows(connection, sql_text("queries", "architecture_notes"), **new._asdict())
    warnings = [*warnings, *(row["note"] for row in found if "breaks_cycle" not in row["note"])]
    cost, size = comparison.cost, comparison.bytes
    added = [edge["included"] for edge in comparison.added if edge["is_external"] and size]
    unweighed = note_on(connection, after, "added_unweighed", added=added)
    notes = filter(None, [*comparison.notes, *blind_spots, unweighed, *warnings])
    return {
        "project": new.project,
        "baseline": old.release,
        "verdict": "failed" if violations else "unknown" if blind_spots else "passed",
        "cost_unit": cost and cost.unit,
        "old_build_cost": cost and cost.old,
        "new_build_cost": cost and cost.new,
        "old_build_bytes": size and size.old,
        "new_build_bytes": size and size.new,
        "old_max_depth": before["max_depth"],
        "new_max_depth": after["max_depth"],
        "violations": list(map(_shortened, violations)),
        "unused_includes": _unused(connection, new, comparison),
        "growth": list(map(_shortened, growth)),
        "inactive_includes": skipped,
        "unpriced_includes": unpriced.includes if has_budget_in_bytes else [],
        "missing_weights": missing_weights_of_either(connection, comparison),
        "doubts": blind_spots,
        "warnings": warnings,
        "notes": list(dict.fromkeys(notes)),
    }


def _shortened(violation: Row) -> Row:
    lists = ("includes", "files", "paths")
    return violation | {name: violation[name][:_MOST_NAMED] for name in lists if name in violation}


def _unused(connection: Connection, new: ReleaseKey, comparison: Comparison) -> list[Row]:
    query = "select includer, included from include_advice where release = ? and verdict = 'unused'"
    unused = set(connection.execute(query, [new.release]).fetchall())
    return [edge for edge in comparison.added if (edge["includer"], edge["included"]) in unused]
