"""What a file may depend on without naming it, such as an overload or an implicit conversion."""

from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase, Include
from doxtrend.pipeline.advice.needs import Needs
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.names import STD, USING, Kind, Use
from doxtrend.pipeline.model.graph import IncludeGraph

# The language and the standard library look these up by the types of their arguments.
_LOOKED_UP = frozenset(
    """begin end rbegin rend size data empty get swap iter_swap iter_move make_error_code
    make_error_condition""".split()  # noqa: SIM905
)
_SPANNING_NAMESPACES = {"ranges", "pmr", "literals"}  # Each has names from many headers.


class Overload(NamedTuple):
    """A free function on the type of another header."""

    name: str
    definers: BitMap  # These headers define the type.
    callers: BitMap | None  # Only these files may call it. None stands for any file.


class Ambiguity:
    def __init__(self, codebase: Codebase, graph: IncludeGraph, needs: Needs) -> None:
        self._codebase, self._graph, self._needs = codebase, graph, needs
        self.unknown_standard_name = cache(self._unknown_standard_name)
        self.out_of_reach = cache(self._out_of_reach)
        self.undeclared_name = cache(self._undeclared_name)

    @cached_property
    def overloads(self) -> dict[int, list[Overload]]:
        """For each header, those that code may call without naming the header or the function."""
        codebase, declared = self._codebase, self._codebase.declarations
        callers: dict[str, BitMap] = defaultdict(BitMap)
        for file, names in codebase.names.items():
            for name in names.of(Use.CALLED) & declared.of_name.keys():
                callers[name].add(file)
        found = defaultdict(list)
        for name, declarations in declared.of_name.items():
            for file, one in declarations:
                types = declared.classes.intersection(one.mentioned) | declared.enums.intersection(
                    one.mentioned
                )
                if one.kind != Kind.FUNCTION or not types:
                    continue
                definers = BitMap(f for t in types for f in declared.definers(t))
                if file in definers:
                    continue
                if name in _LOOKED_UP:
                    found[file].append(Overload(name, definers, None))
                elif not callers[name]:  # Only a library's template can be meant to call it.
                    found[file].append(Overload(name, definers, codebase.foreign))
                elif unaware := [f for f in callers[name] if file not in self._graph.reach[f]]:
                    found[file].append(Overload(name, definers, BitMap(unaware)))
        return found

    @cached_property
    def with_overloads(self) -> BitMap:
        return BitMap(self.overloads)

    @cached_property
    def hidden(self) -> dict[int, BitMap]:
        """For each file with includes in skipped branches, what only these would bring."""
        codebase = self._codebase
        skipped = [Include(a, b, None, None, True, None, None) for a, b in codebase.inactive]
        whole = codebase.graph([*codebase.includes, *skipped]).reach
        found: dict[int, BitMap] = defaultdict(BitMap)
        for includer, included in codebase.inactive:
            found[includer] |= whole[included] - self._graph.reach[includer]
        return dict(found)

    @cached_property
    def hiding(self) -> BitMap:
        return BitMap(self.hidden)

    @cached_property
    def opaque(self) -> BitMap:
        """The files that may include unknown headers in another configuration."""
        codebase = self._codebase
        choosing = {one.includer for one in codebase.includes if one.is_conditional}
        unsure = (file for file in range(codebase.files) if not codebase.is_certain[file])
        return BitMap(codebase.skipping_foreign - choosing) | BitMap(unsure)

    def _out_of_reach(self, file: int) -> dict[int, str]:
        """The nodes that declare a name which the file uses and does not reach, with that name."""
        codebase, reach, known = self._codebase, self._graph.reach[file], standard_names()
        found: dict[int, str] = {}
        for name in sorted(self._needs.free_names(file)):
            declarers = (
                codebase.declarations.declarers(name) if self._is_declared(name) else BitMap()
            )
            if name in known:
                headers = (*known[name].owners, *known[name].surely_in)
                declarers = declarers | BitMap(map(codebase.external, headers))
            if not declarers.intersect(reach):
                found |= dict.fromkeys(declarers, name)
        return found

    def _undeclared_name(self, file: int) -> str | None:
        known, members = standard_names(), self._codebase.declarations.member_names
        names = self._needs.free_names(file) - self._codebase.names[file].of(Use.TESTED) - members
        undeclared = (
            n for n in names if not self._is_declared(n) and not n.startswith(("_", USING))
        )
        return min((n for n in undeclared if n not in known and STD + n not in known), default=None)

    def _unknown_standard_name(self, file: int) -> str | None:
        known, used = standard_names(), self._needs.free_names(file)
        if self._needs.sees_std[file]:
            used = used | {STD + name for name in used & _SPANNING_NAMESPACES}
        return min(
            (name for name in used if name.startswith(STD) and name not in known), default=None
        )

    def _is_declared(self, name: str) -> bool:
        return name in self._codebase.declarations.of_name
