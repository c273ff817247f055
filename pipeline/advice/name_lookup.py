"""Tells which declarations of a name a file can mean, by the namespaces that it names."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.advice.uses import Uses
from doxtrend.pipeline.cpp.names import USING, Declaration, Kind

Located = list[tuple[int, Declaration]]  # Each declaration comes with its file.

_CLASSES = frozenset([Kind.CLASS, Kind.FORWARD])


class ClassesByName:
    def __init__(self, codebase: Codebase, uses: Callable[[int], Uses]) -> None:
        self._codebase, self._declared, self._uses = codebase, codebase.declarations, uses
        self._named_by = cache(self._namespaces_named_by)

    def meant(self, found: Located, namers: Iterable[int]) -> Located:
        """Drops the classes whose namespace none of the `namers` mentions."""
        if len(found) < 2:
            return found
        scopes = {one.scope for _, one in found if one.kind in _CLASSES}
        if len(scopes) < 2:
            return found
        known = self._open_to_all.union(*map(self._named_by, namers))
        for _, one in found:
            known.update(one.mentioned if one.kind == Kind.ALIAS else ())
        hidden = {scope for scope in scopes if not known.issuperset(namespaces_to_name(scope))}
        if hidden == scopes:  # The names do not show how the class is found, so all stay.
            return found
        return [(f, d) for f, d in found if d.kind not in _CLASSES or d.scope not in hidden]

    def _namespaces_named_by(self, file: int) -> set[str]:
        opened = {
            d.name for d in self._codebase.names[file].declarations if d.kind == Kind.NAMESPACE
        }
        uses = self._uses(file)
        return opened | ((uses.whole | uses.of_own_macros) & self._namespaces)

    @cached_property
    def _namespaces(self) -> set[str]:
        named = self._declared.of_name.items()
        return {name for name, found in named if any(d.kind == Kind.NAMESPACE for _, d in found)}

    @cached_property
    def _open_to_all(self) -> set[str]:
        """The namespaces that a using-directive or an alias opens, anywhere in the project."""
        directives = self._declared.using_directives
        opened = {part for name in directives for part in name.removeprefix(USING).split("::")}
        aliased = ({name for name, _ in meant} for meant in self._declared.aliases.values())
        return opened.union(*(names for names in aliased if names <= self._namespaces))


def namespaces_to_name(scope: str) -> list[str]:
    """Returns the namespaces that code must spell out, so no inline or unnamed one."""
    return [part for part in scope.split("::") if part and not part.startswith("inline ")]
