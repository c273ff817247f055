"""The budgets of a project, each as a function that finds what breaks it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

from doxtrend.pipeline.answers.comparison import Comparison
from doxtrend.pipeline.answers.cost_split import Growth
from doxtrend.pipeline.answers.steps_between import Ends
from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows, sql_text
from doxtrend.pipeline.text.wording import counted


class Lineage(NamedTuple):
    now: Row
    before: Row | None  # The same include under the baseline's paths. A new one has None.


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
        is_old = [bool(edge.before and identity_of(edge.before) in kept) for edge in broken]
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
    old, new = comparison.before["release"], comparison.after["release"]
    project = comparison.after["project"]
    query = "from release_diff($project, $old, $new) where status in ('kept', 'renamed')"
    files = rows(connection, query, project=project, old=old, new=new)
    old_paths = {file["path"]: file["old_path"] for file in files}
    # Only a listing shows a skipped include, so without one the baseline may have had any.
    unlisted = {file["path"] for file in files if file["old_lines"] is None}
    every = f"from (from includes union all by name from inactive_includes) {OF_RELEASE}"
    had = set(map(identity_of, rows(connection, every, project=project, release=old)))
    added = {identity_of(edge) for edge in comparison.added if edge["is_written"]}

    def as_it_was(edge: Row) -> Row:
        included = edge["included"]
        return edge | {
            "includer": old_paths.get(edge["includer"], edge["includer"]),
            "included": included if edge["is_external"] else old_paths.get(included, included),
        }

    def is_new_and_skipped(edge: Row) -> bool:
        is_in_old_file = edge["includer"] in old_paths and identity_of(as_it_was(edge)) in had
        return not is_in_old_file and edge["includer"] not in unlisted

    skipped = rows(
        connection, sql_text("queries", "skipped_includes"), project=project, release=new
    )
    return [
        *(Lineage(e, None if identity_of(e) in added else as_it_was(e)) for e in taken),
        *(Lineage(e, None if is_new_and_skipped(e) else as_it_was(e)) for e in skipped),
    ]


def identity_of(edge: Row) -> tuple[str, str, bool]:
    return edge["includer"], edge["included"], edge["is_external"]
