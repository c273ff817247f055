"""Judging each release against the one before, by the rules of the gate."""

from collections.abc import Iterator
from itertools import pairwise

from doxtrend.pipeline.answers.comparison import Comparison, compare_pairs
from doxtrend.pipeline.answers.doubts import doubts_about_unpriced
from doxtrend.pipeline.answers.unpriced import find_unpriced
from doxtrend.pipeline.answers.violations import apply_rules
from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import Connection, Row, rows
from doxtrend.pipeline.terminal.output import size
from doxtrend.pipeline.terminal.sections import spelled
from doxtrend.pipeline.text.wording import counted

Finding = tuple[str, str, str | None, str | None, str | None]  # These are the table's own columns.

_PAIRS_AT_ONCE = 40  # This bounds the memory of their graphs.
_SHORT_ID = 10
_RELEASES = """
select *, release in (
    select release from include_cycles where project = $project and is_new
) as has_new_cycle
from releases join release_summary using (project, release)
where project = $project and ordinal >= $first
order by ordinal
"""


def add_budget_findings(connection: Connection, project: str, first: int, budgets: Budgets) -> None:
    """The releases before the position `first` are judged already."""
    steps = [
        (old, new)
        for old, new in pairwise(rows(connection, _RELEASES, project=project, first=first))
        if new["has_new_cycle"] or budgets != Budgets()
    ]
    for start in range(0, len(steps), _PAIRS_AT_ONCE):
        some = steps[start : start + _PAIRS_AT_ONCE]
        pairs = [(old["release"], new["release"]) for old, new in some]
        named = [facts for step in some for facts in step]
        for (_, release), comparison in compare_pairs(connection, named, pairs):
            for finding in dict.fromkeys(_findings(connection, comparison, budgets)):
                statement = "insert into budget_findings values (?, ?, ?, ?, ?, ?, ?)"
                connection.execute(statement, [project, release, *finding])


def _findings(
    connection: Connection, comparison: Comparison, budgets: Budgets
) -> Iterator[Finding]:
    violations = apply_rules(connection, comparison, budgets).violations
    for one in violations:
        message = f"Since {comparison.before['release']}: {one['message']}."
        if one["includes"]:
            yield _blaming(one["includes"][0], one["rule"], message, comparison)
        else:
            files = [f" Most is due to {file['path']}." for file in one["files"][:1]]
            yield one["rule"], "".join([message, *files]), None, None, None
    rule = "build_bytes_growth_percent"
    is_open = budgets.build_bytes_growth_percent is not None
    if is_open and all(one["rule"] != rule for one in violations):
        unpriced = find_unpriced(connection, *comparison.sides)
        if unpriced.includes:  # The gate exits 1 on this too.
            is_from_source = comparison.after["evidence"] == ["source"]
            message = " ".join(doubts_about_unpriced(unpriced, is_from_source=is_from_source))
            edge = unpriced.includes[0] | {"added_bytes": None}
            yield _blaming(edge, rule, message, comparison)


def _blaming(edge: Row, rule: str, message: str, comparison: Comparison) -> Finding:
    ends = edge["includer"], edge["included"]
    added = next((e for e in comparison.added if (e["includer"], e["included"]) == ends), {})
    place = f"{edge['includer']}:{edge['line']}" if edge["line"] else edge["includer"]
    message += f" {place} includes {spelled(edge)}"
    if edge["added_bytes"]:
        message += f", which costs the build {size(edge['added_bytes'])}"
    elif edge.get("added_cost") and not edge["is_external"]:
        unit = comparison.after["cost_unit"].removesuffix("s")
        message += f", which costs the build {counted(edge['added_cost'], unit)}"
    if commit := added.get("commit"):
        message += f", since commit {commit[:_SHORT_ID]} ({added['commit_subject']})"
    return rule, f"{message}.", *ends, commit
