"""The rules that forbid an include: layers, forbidden_dependencies and forbidden_includes."""

from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from doxtrend.pipeline.config.settings import Dependency, ForbiddenInclude, ProjectSettings

Forbids = Callable[[str, str, bool], bool]  # The arguments: includer, included, is_external.


class Rule(NamedTuple):
    name: str
    demand: str  # The demand says in words what the rule forbids.
    forbids: Forbids


def rules_of(settings: ProjectSettings, components: Mapping[str, str | None]) -> Iterator[Rule]:
    """Yields the project's rules. `components` has the component of each file."""
    layers = settings.architecture.layers
    for place, layer in enumerate(layers[1:], start=1):
        above = [name for higher in layers[:place] for name in higher]
        lower, higher = ({p for p, c in components.items() if c in some} for some in (layer, above))
        demand = f"{', '.join(layer)} must not depend on {', '.join(above)}"
        yield Rule("layers", demand, partial(_goes_up, lower, higher))
    for dependency in settings.budgets.forbidden_dependencies:
        demand = f"{dependency.from_directory} must not depend on {dependency.to_directory}"
        yield Rule("forbidden_dependencies", demand, partial(_is_dependency, dependency))
    for ban in settings.budgets.forbidden_includes:
        demand = f"{ban.from_directory or 'the project'} must not include {ban.name}"
        yield Rule("forbidden_includes", demand, partial(_is_banned, ban))


def idle_rules(settings: ProjectSettings, paths: list[str]) -> Iterator[str]:
    """Yields a warning for each ban that can match none of the paths."""

    def is_empty(directory: str | None) -> bool:
        return directory is not None and not any(_is_under(path, directory) for path in paths)

    for rule in settings.budgets.forbidden_dependencies:
        for end in filter(is_empty, dict.fromkeys((rule.from_directory, rule.to_directory))):
            hint = " To ban an external or one file, use forbidden_includes."
            yield (
                f"The forbidden_dependencies from {rule.from_directory} to {rule.to_directory} can"
                f" match nothing: no project file is in {end}."
                + (hint if end == rule.to_directory else "")
            )
    for ban in settings.budgets.forbidden_includes:
        if is_empty(ban.from_directory):
            yield (
                f"The forbidden_includes of {ban.name} can match nothing: no project file is in"
                f" {ban.from_directory}."
            )


def _goes_up(
    lower: set[str], higher: set[str], includer: str, name: str, is_external: bool
) -> bool:
    return not is_external and includer in lower and name in higher


def _is_dependency(rule: Dependency, includer: str, name: str, is_external: bool) -> bool:
    is_bound = not is_external and _is_under(includer, rule.from_directory)
    return is_bound and _is_under(name, rule.to_directory)


def _is_banned(ban: ForbiddenInclude, includer: str, name: str, is_external: bool) -> bool:
    """Tells whether a ban applies. It names a file by its path, or by any ending of that."""
    glob = ban.name.strip('<>"')
    is_named = fnmatchcase(name, glob) or (not is_external and fnmatchcase(name, f"*/{glob}"))
    return is_named and (ban.from_directory is None or _is_under(includer, ban.from_directory))


def _is_under(path: str, directory: str) -> bool:
    directory = directory.removeprefix("./").rstrip("/")
    if directory == ".":
        return "/" not in path
    return path.startswith(f"{directory}/") or fnmatchcase(path, f"{directory}/*")
