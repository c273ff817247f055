"""The rules of the gate, which judge a pull request and each release alike."""

from collections.abc import Iterator
from typing import NamedTuple

from doxtrend.pipeline.answers.blind_spots import damage
from doxtrend.pipeline.answers.budgets import depth_violations, forbidden_violations, violation
from doxtrend.pipeline.answers.comparison import Comparison, culprits
from doxtrend.pipeline.answers.cost_split import CostSplit, Growth
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.answers.weights import lacks_many_weights
from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows, sql_text
from doxtrend.pipeline.text.wording import abridged, percentage

_ENOUGH_COVERAGE = 0.9

_WORTH_NAMING = 0.02  # A cause is named if it has this share of the growth.


class Measured(NamedTuple):
    rule: str
    percent: float
    budget: float | None
    is_broken: bool
    message: str
    includes: list[Row]
    files: list[Growth]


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


def measure_growth(comparison: Comparison, budgets: Budgets) -> Iterator[Measured]:
    """Yields each growth that has a budget, or without any budget that in bytes."""
    cost, size = comparison.cost, comparison.bytes
    in_cost, in_bytes = budgets.build_cost_growth_percent, budgets.build_bytes_growth_percent
    if in_cost is not None and cost and cost.old:
        yield _of_cost(comparison, cost, in_cost)
    if (in_bytes is not None or in_cost is None) and size and size.old_of_shared_units:
        yield _of_bytes(comparison, size, in_bytes)


def _of_cost(comparison: Comparison, cost: CostSplit, budget: float) -> Measured:
    growth, added = cost.new - cost.old, culprits(comparison.added)
    is_broken, judged = _against(budget, growth, cost.old, "")
    includes = _blamed([edge for edge in added if not edge["is_external"]], "added_cost", cost)
    return Measured(
        "build_cost_growth_percent",
        100 * growth / cost.old,
        budget,
        is_broken,
        f"build cost {judged} ({_in_words(cost.parts)})",
        includes,
        _notable([*cost.grown_files, *cost.added_units], growth, includes),
    )


def _of_bytes(comparison: Comparison, size: CostSplit, budget: float | None) -> Measured:
    growth, old = size.change_of_shared_units, size.old_of_shared_units
    is_partial = lacks_many_weights(comparison.before) or lacks_many_weights(comparison.after)
    measure = " in the bytes that are known" if is_partial else " in bytes"
    is_broken, judged = _against(budget, growth, old, measure)
    parts = {"file_growth": size.file_growth, "include_changes": size.include_changes}
    message = f"the units that both sides have {judged} ({_in_words(parts)})"
    new_units = {unit.path for unit in size.added_units}
    shared = [edge for edge in culprits(comparison.added) if edge["includer"] not in new_units]
    includes = _blamed(shared or (comparison.added if is_broken else []), "added_bytes", size)
    files = _notable(size.grown_files, growth, includes)
    if not includes and growth > 0 and 2 * size.file_growth < growth:
        message += ". No include is new: look for a feature macro in these units"
        files = size.grown_units
    rule = "build_bytes_growth_percent"
    return Measured(rule, 100 * growth / old, budget, is_broken, message, includes, files)


def _against(budget: float | None, growth: int, old: int, unit: str) -> tuple[bool, str]:
    """Whether the budget is broken, and that in words."""
    change = f"{'shrank' if growth < 0 else 'grew'} {percentage(abs(growth) / old)}{unit}"
    if budget is None:
        return False, f"{change}, which no budget limits"
    is_broken = growth * 100 > budget * old
    return is_broken, f"{change}, {'past' if is_broken else 'within'} the budget of {budget:g}%"


def _in_words(parts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:+,}" for name, value in parts.items())


def _blamed(added: list[Row], price: str, split: CostSplit) -> list[Row]:
    """Returns the includes to blame. If two of them hide each other's price, it returns all."""
    costly = sorted((edge for edge in added if edge[price]), key=lambda edge: -edge[price])
    is_explained = 2 * sum(edge[price] for edge in costly) >= split.include_changes
    return costly if is_explained else costly + [edge for edge in added if not edge[price]]


def _notable(files: list[Growth], growth: int, includes: list[Row]) -> list[Growth]:
    ordered = sorted(files, key=lambda file: -file.change)
    notable = [file for file in ordered if file.change >= _WORTH_NAMING * growth]
    return notable if notable or includes else ordered
