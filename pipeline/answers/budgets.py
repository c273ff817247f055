"""The budgets of a project, each as a function that finds what breaks it."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from doxtrend.pipeline.answers.comparison import Comparison, culprits
from doxtrend.pipeline.answers.cost_split import CostSplit, Growth
from doxtrend.pipeline.settings import Budgets
from doxtrend.pipeline.warehouse.database import Connection, Row, rows, sql_text
from doxtrend.pipeline.wording import counted

_MOST_BLAMED = 10
_WORTH_NAMING = 0.02  # Of the growth.


def violation(rule: str, message: str, includes: list[Row], files: Sequence[Growth] = ()) -> Row:
    return {
        "rule": rule,
        "message": message,
        "includes": includes[:_MOST_BLAMED],
        "files": [growth._asdict() for growth in files[:_MOST_BLAMED]],
    }


def growth_violations(comparison: Comparison, budgets: Budgets) -> Iterator[Row]:
    cost, size, added = comparison.cost, comparison.bytes, culprits(comparison.added)
    budget = budgets.build_cost_growth_percent
    if budget is not None and cost and cost.old and (cost.new - cost.old) * 100 > budget * cost.old:
        growth = cost.new - cost.old
        message = (
            f"build cost grew {growth / cost.old:.1%}, past the budget of {budget:g}%"
            f" ({_in_words(cost.parts)})"
        )
        includes = _blamed([edge for edge in added if not edge["is_external"]], "added_cost", cost)
        files = _notable([*cost.grown_files, *cost.added_units], growth, includes)
        yield violation("build_cost_growth_percent", message, includes, files)
    budget = budgets.build_bytes_growth_percent
    if budget is not None and size and (old := size.old_of_shared_units):
        growth = size.change_of_shared_units
        if growth * 100 > budget * old:
            parts = {"file_growth": size.file_growth, "include_changes": size.include_changes}
            message = (
                f"the units that both sides have grew {growth / old:.1%} in bytes, past the budget"
                f" of {budget:g}% ({_in_words(parts)})"
            )
            of_old_units = {unit.path for unit in size.added_units}
            shared = [edge for edge in added if edge["includer"] not in of_old_units]
            includes = _blamed(shared or comparison.added, "added_bytes", size)
            files = _notable(size.grown_files, growth, includes)
            if not includes and 2 * size.file_growth < growth:
                message += ". No include is new: look for a feature macro in these units"
                files = size.grown_units
            yield violation("build_bytes_growth_percent", message, includes, files)


def _in_words(parts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:+,}" for name, value in parts.items())


def _blamed(added: list[Row], price: str, split: CostSplit) -> list[Row]:
    """Two new routes to one header hide each other's price. Then all are named."""
    costly = sorted((edge for edge in added if edge[price]), key=lambda edge: -edge[price])
    is_explained = 2 * sum(edge[price] for edge in costly) >= split.include_changes
    return costly if is_explained else costly + [edge for edge in added if not edge[price]]


def _notable(files: list[Growth], growth: int, includes: list[Row]) -> list[Growth]:
    ordered = sorted(files, key=lambda file: -file.change)
    notable = [file for file in ordered if file.change >= _WORTH_NAMING * growth]
    return notable if notable or includes else ordered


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
        yield violation("max_depth", message, blamed or chain)


def forbidden_violations(
    comparison: Comparison, budgets: Budgets, edges: list[Row]
) -> Iterator[Row]:
    """`edges` are all of the candidate's includes."""
    fresh = set(map(_ends, comparison.added))
    judged = sorted(
        (edge for edge in edges if _ends(edge) in fresh or not budgets.only_new),
        key=lambda edge: _ends(edge) not in fresh,
    )
    for dependency in budgets.forbidden_dependencies:
        source, target = dependency.from_directory, dependency.to_directory
        if found := [
            edge
            for edge in judged
            if not edge["is_external"]
            and _is_under(edge["includer"], source)
            and _is_under(edge["included"], target)
        ]:
            message = f"{source} must not depend on {target}, and has {_such(found)}"
            yield violation("forbidden_dependencies", message, found)
    for ban in budgets.forbidden_includes:
        if found := [
            edge
            for edge in judged
            if _is_named(edge, ban.name.strip('<>"'))
            and (ban.from_directory is None or _is_under(edge["includer"], ban.from_directory))
        ]:
            who = ban.from_directory or "the project"
            message = f"{who} must not include {ban.name}, and has {_such(found)}"
            yield violation("forbidden_includes", message, found)


def idle_rules(budgets: Budgets, paths: list[str]) -> Iterator[str]:
    """Warnings for the rules that can match nothing. `paths` are those of both sides."""

    def is_empty(directory: str | None) -> bool:
        return directory is not None and not any(_is_under(path, directory) for path in paths)

    for rule in budgets.forbidden_dependencies:
        for end in filter(is_empty, dict.fromkeys((rule.from_directory, rule.to_directory))):
            hint = " To ban an external or one file, use forbidden_includes."
            yield (
                f"The forbidden_dependencies from {rule.from_directory} to {rule.to_directory} can"
                f" match nothing: no project file is in {end}.{hint * (end == rule.to_directory)}"
            )
    for ban in budgets.forbidden_includes:
        if is_empty(ban.from_directory):
            yield (
                f"The forbidden_includes of {ban.name} can match nothing: no project file is in"
                f" {ban.from_directory}."
            )


def _such(edges: list[Row]) -> str:
    return counted(len(edges), "such include")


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
