"""The budgets of a project, each as a function that finds what breaks it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

from doxtrend.pipeline.answers.comparison import Comparison, Ends
from doxtrend.pipeline.answers.cost_split import Growth
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows, sql_text
from doxtrend.pipeline.text.wording import counted


class Lineage(NamedTuple):
    now: Row
    before: Ends | None  # The same include under the baseline's paths. A new one has None.


def violation(
    rule: str, message: str, location: str, includes: list[Row], files: Sequence[Growth] = ()
) -> Row:
    """Describes a broken rule. `location` is the file to show if nothing else is to blame."""
    return {
        "rule": rule,
        "message": message,
        "location": location,
        "includes": includes,
        "files": [growth._asdict() for growth in files],
    }


def depth_violations(
    connection: Connection, comparison: Comparison, budgets: Budgets, edges: list[Row]
) -> Iterator[Row]:
    if budgets.max_depth is None:
        return
    too_deep = rows(
        connection,
        sql_text("queries", "too_deep"),
        project=comparison.after["project"],
        old=comparison.before["release"],
        new=comparison.after["release"],
        budget=budgets.max_depth,
        only_new=bool(budgets.only_new),
    )
    if too_deep:
        deepest = too_deep[0]
        links = {link for row in too_deep for link in pairwise(row["deepest_chain"] or ())}
        blamed = [edge for edge in comparison.added if _ends(edge) in links]
        by_ends = {_ends(edge): edge for edge in edges}
        chain = [by_ends[link] for link in pairwise(deepest["deepest_chain"] or ())]
        message = (
            f"{deepest['path']} has depth {deepest['depth']}, past the budget of"
            f" {budgets.max_depth} ({counted(deepest['files'], 'file')} in all)"
        )
        found = violation("max_depth", message, deepest["path"], blamed or chain)
        yield found | {"paths": [row["path"] for row in too_deep]}


def forbidden_violations(
    connection: Connection, comparison: Comparison, budgets: Budgets, edges: list[Row]
) -> Iterator[Row]:
    """Yields the broken bans and layers, for the taken includes in `edges` and the skipped ones."""
    old, new = (_broken_rules(connection, side) for side in (comparison.before, comparison.after))
    every = lineages(connection, comparison, edges) if new else []
    for (rule, demand), includes in new.items():
        broken = [edge for edge in every if identity_of(edge.now) in includes]
        # A file that moves can break a rule with an include that it always had.
        kept = includes | old[rule, demand]
        is_old = [edge.before in kept for edge in broken]
        found = [edge.now for edge, was in zip(broken, is_old, strict=True) if not was]
        found += [edge.now for edge in compress(broken, is_old) if budgets.judges_old_includes]
        if found:
            message = f"{demand}, and has {counted(len(found), 'such include')}"
            yield violation(rule, message, found[0]["includer"], found)


def _broken_rules(connection: Connection, facts: Row) -> dict[tuple[str, str], set[Ends]]:
    """For each rule and its demand, the includes of a release that break it."""
    found = defaultdict(set)
    query = f"from internal.broken_rules {OF_RELEASE} order by rule, demand"
    for row in rows(connection, query, project=facts["project"], release=facts["release"]):
        found[row["rule"], row["demand"]].add(identity_of(row))
    return found


def _ends(edge: Row) -> tuple[str, str]:
    return edge["includer"], edge["included"]


def lineages(connection: Connection, comparison: Comparison, taken: list[Row]) -> list[Lineage]:
    """Pairs the `taken` includes, and then the skipped ones, with what each was in the baseline."""
    project, new = key = key_of(comparison.after)
    asked = {"project": project, "old": comparison.before["release"], "new": new}
    found = rows(connection, sql_text("queries", "include_lineages"), **asked)
    before = {
        identity_of(e): (e["old_includer"], e["old_included"], e["is_external"]) for e in found
    }
    added = {identity_of(edge) for edge in comparison.added if edge["is_written"]}
    skipped = rows(connection, sql_text("queries", "skipped_includes"), **key._asdict())
    added |= set(map(identity_of, skipped)) & {identity_of(e) for e in found if e["is_new"]}
    return [
        Lineage(edge, None if identity_of(edge) in added else before[identity_of(edge)])
        for edge in (*taken, *skipped)
    ]


def identity_of(edge: Row) -> tuple[str, str, bool]:
    return edge["includer"], edge["included"], edge["is_external"]
