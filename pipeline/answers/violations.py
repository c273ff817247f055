"""The rules of the gate, which judge a pull request and each release alike."""

from typing import NamedTuple

from doxtrend.pipeline.answers.blind_spots import damage
from doxtrend.pipeline.answers.budgets import depth_violations, forbidden_violations, violation
from doxtrend.pipeline.answers.comparison import Comparison
from doxtrend.pipeline.answers.growth import measure_growth
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows, sql_text
from doxtrend.pipeline.text.wording import abridged

_ENOUGH_COVERAGE = 0.9


class Judged(NamedTuple):
    violations: list[Row]
    growth: list[Row]  # These are all growths that were measured, within a budget or not.


def is_thin(comparison: Comparison) -> bool:
    return bool(min(comparison.before["coverage"], comparison.after["coverage"]) < _ENOUGH_COVERAGE)


def priced_includes(connection: Connection, comparison: Comparison) -> list[Row]:
    key = key_of(comparison.after)
    return rows(connection, sql_text("queries", "priced_includes"), **key._asdict())


def apply_rules(connection: Connection, comparison: Comparison, budgets: Budgets) -> Judged:
    """Judges a comparison. Across a change of settings, only rules without a baseline apply."""
    if comparison.settings_change and budgets.only_new:
        return Judged([], [])
    violations = [
        violation(
            "new_cycle",
            f"a new cycle of {abridged(cycle['files'], 6)}",
            cycle["files"][0],
            cycle["added_includes"],
        )
        | {"paths": cycle["files"]}
        for cycle in comparison.new_cycles
        if not comparison.settings_change
    ]
    growth = judge_growth(connection, comparison, budgets)
    violations += [one for one in growth if one["is_broken"]]
    query = f"from internal.broken_rules {OF_RELEASE} limit 1"
    if budgets.max_depth is not None or rows(
        connection, query, **key_of(comparison.after)._asdict()
    ):
        edges = priced_includes(connection, comparison)
        violations += depth_violations(connection, comparison, budgets, edges)
        if not comparison.settings_change or budgets.judges_old_includes:
            violations += forbidden_violations(connection, comparison, budgets, edges)
    return Judged(violations, growth)


def judge_growth(connection: Connection, comparison: Comparison, budgets: Budgets) -> list[Row]:
    # Files that the baseline lacks could look like growth, so then no growth is judged.
    may_be_false = comparison.known_only_after or comparison.settings_change
    if may_be_false or is_thin(comparison) or damage(connection, key_of(comparison.before)):
        return []
    query = f"select path from internal.unit_sizes {OF_RELEASE} order by bytes desc, path limit 1"
    (largest,) = rows(connection, query, **key_of(comparison.after)._asdict())
    return [
        violation(one.rule, one.message, largest["path"], one.includes, one.files)
        | {"percent": one.percent, "budget": one.budget, "is_broken": one.is_broken}
        for one in measure_growth(comparison, budgets)
    ]
