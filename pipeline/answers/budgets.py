"""The budgets of a project, each as a function that finds what breaks it."""

from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import pairwise

from doxtrend.pipeline.answers.comparison import Comparison
from doxtrend.pipeline.answers.cost_split import Growth
from doxtrend.pipeline.answers.lineage import Lineage
from doxtrend.pipeline.config.settings import Budgets, Dependency, ForbiddenInclude
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.text.wording import counted


def violation(
    rule: str, message: str, location: str, includes: list[Row], files: Sequence[Growth] = ()
) -> Row:
    """`location` is the file to point at, where no include and no growth is to blame."""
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
        only_new=budgets.only_new,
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


def forbidden_violations(budgets: Budgets, edges: list[Lineage]) -> Iterator[Row]:
    """`edges` are all of the candidate's includes, those in skipped branches too."""
    for rule, demand, forbids in _bans(budgets):
        broken = [edge for edge in edges if forbids(edge.now)]
        # A file that moves can break a rule with an include that it always had.
        new = [edge.now for edge in broken if not (edge.before and forbids(edge.before))]
        old = [edge.now for edge in broken if edge.before and forbids(edge.before)]
        if found := new if budgets.only_new else new + old:
            message = f"{demand}, and has {counted(len(found), 'such include')}"
            yield violation(rule, message, found[0]["includer"], found)


def is_forbidden(edge: Row, rule: str, budgets: Budgets) -> bool:
    return any(name == rule and forbids(edge) for name, _, forbids in _bans(budgets))


def _bans(budgets: Budgets) -> Iterator[tuple[str, str, Callable[[Row], bool]]]:
    """The name of each rule, its demand in words, and the test of an include that breaks it."""
    for dependency in budgets.forbidden_dependencies:
        demand = f"{dependency.from_directory} must not depend on {dependency.to_directory}"
        yield "forbidden_dependencies", demand, partial(_is_dependency, dependency)
    for ban in budgets.forbidden_includes:
        demand = f"{ban.from_directory or 'the project'} must not include {ban.name}"
        yield "forbidden_includes", demand, partial(_is_banned, ban)


def _is_dependency(dependency: Dependency, edge: Row) -> bool:
    return (
        not edge["is_external"]
        and _is_under(edge["includer"], dependency.from_directory)
        and _is_under(edge["included"], dependency.to_directory)
    )


def _is_banned(ban: ForbiddenInclude, edge: Row) -> bool:
    is_bound = ban.from_directory is None or _is_under(edge["includer"], ban.from_directory)
    return is_bound and _is_named(edge, ban.name.strip('<>"'))


def idle_rules(budgets: Budgets, paths: list[str]) -> Iterator[str]:
    """Warnings for the rules that can match nothing. `paths` are those of both sides."""

    def is_empty(directory: str | None) -> bool:
        return directory is not None and not any(_is_under(path, directory) for path in paths)

    for rule in budgets.forbidden_dependencies:
        for end in filter(is_empty, dict.fromkeys((rule.from_directory, rule.to_directory))):
            hint = " To ban an external or one file, use forbidden_includes."
            yield (
                f"The forbidden_dependencies from {rule.from_directory} to {rule.to_directory} can"
                f" match nothing: no project file is in {end}."
                + (hint if end == rule.to_directory else "")
            )
    for ban in budgets.forbidden_includes:
        if is_empty(ban.from_directory):
            yield (
                f"The forbidden_includes of {ban.name} can match nothing: no project file is in"
                f" {ban.from_directory}."
            )


def _ends(edge: Row) -> tuple[str, str]:
    return edge["includer"], edge["included"]


def _is_named(edge: Row, glob: str) -> bool:
    """A project file goes by its path, or by any ending of that."""
    name = edge["included"]
    return fnmatchcase(name, glob) or (not edge["is_external"] and fnmatchcase(name, f"*/{glob}"))


def _is_under(path: str, directory: str) -> bool:
    directory = directory.removeprefix("./").rstrip("/")
    if directory == ".":
        return "/" not in path
    return path.startswith(f"{directory}/") or fnmatchcase(path, f"{directory}/*")
