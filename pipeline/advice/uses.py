"""The names that each file uses: in its text, and through macros, aliases and signatures."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase, Declarations
from doxtrend.pipeline.advice.effort import Effort
from doxtrend.pipeline.advice.pasting import Pasting
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.names import STD, Kind, Names, Reference, Use
from doxtrend.pipeline.model.graph import IncludeGraph, union
from doxtrend.pipeline.model.languages import is_source

_STEPS_A_WORD, _STEPS_A_TYPE = 0.3, 0.1


class Uses(NamedTuple):
    whole: set[str]
    pointed: set[str]
    of_own_macros: set[str]
    tested: set[str]
    working: set[str]  # These are in its bodies and initialisers.
    accessed: set[str]  # These follow a dot or an arrow.

    @property
    def named(self) -> set[str]:
        return self.whole | self.pointed | self.of_own_macros


class UseFinder:
    """Finds the names that files use. It works on demand, since the effort may run out first."""

    def __init__(
        self,
        names: Mapping[int, Names],
        declared: Declarations,
        reach_of: Callable[[int], BitMap],
        effort: Effort,
    ) -> None:
        self._names, self._declared, self._reach_of = names, declared, reach_of
        self._effort = effort
        streams = {name for name, entry in standard_names().items() if entry.role == "stream"}
        # The types that can be declared without being defined.
        opaque_enums = declared.enums & declared.aliases.keys()  # typedef enum Colour Colour;
        self._types = (
            declared.classes | opaque_enums | streams | {name.removeprefix(STD) for name in streams}
        )
        self._pasting = Pasting(declared, effort)
        self._types_in, self._types_of = cache(self._types_behind), cache(self._in_signatures)
        self.of, self.behind = cache(self._uses_of), cache(self._types_worked_with)

    def _types_worked_with(self, file: int) -> dict[str, BitMap]:
        """The types that a file works with without naming them, and through which files."""
        declared, words = self._declared, self.of(file)
        names, reach = self._names[file], self._reach_of(file)
        touched: dict[frozenset[Reference], BitMap] = defaultdict(BitMap)
        handled = (Reference(name, Use.BY_POINTER) for name in names.of(Use.HANDLED))
        for reference in (*map(Reference, words.whole & declared.aliases.keys()), *handled):
            touched[self._types_in(reference)].add(file)
        made = names.of(Use.BY_VALUE) & declared.classes
        for name in words.working | words.accessed | words.of_own_macros | made:
            for types, files in self._types_of(name):
                if files.intersect(reach):
                    touched[types] |= files
        self._effort.spend(sum(map(len, touched)) * _STEPS_A_TYPE)
        return self._followed(touched, words.accessed)

    def _uses_of(self, file: int) -> Uses:
        declared, names, reach = self._declared, self._names[file], self._reach_of(file)
        # What looks like a member or a declaration may be a macro, as in `typedef list(int) ints`.
        declared_here = {d.name for d in names.declarations if d.kind != Kind.MACRO}
        calls = (declared_here | names.of(Use.ACCESSED)) & declared.macros.keys()
        by_value, in_bodies = names.of(Use.BY_VALUE), names.of(Use.IN_BODY)
        written = by_value | names.of(Use.BY_POINTER) | in_bodies | calls
        expanded = self._with_pasted(written, declared_here | names.of(Use.LOCAL), reach)
        accessed = names.of(Use.ACCESSED) | {name for name, use in expanded if use == Use.ACCESSED}
        working = in_bodies | _free_names(expanded)
        whole = working | by_value | calls | self._returned_covariantly(names)
        # The body of a macro is compiled wherever it is used, with only what this file brings.
        in_macros = {r for d in names.declarations if d.kind == Kind.MACRO for r in d.references}
        own_macros = {d.name for d in names.declarations if d.kind == Kind.MACRO}
        in_macros |= self._expansions(_free_names(in_macros), reach)
        in_macros |= _as_references(self._pasting.by_anyone(own_macros | _free_names(in_macros)))
        accessed |= {name for name, use in in_macros if use == Use.ACCESSED}
        tested = names.of(Use.TESTED) | _free_names(
            self._with_pasted(names.of(Use.TESTED), set(), reach)
        )
        self._effort.spend(len(whole) * _STEPS_A_WORD)
        pointed = names.of(Use.BY_POINTER)
        return Uses(whole, pointed, _free_names(in_macros), tested, working, accessed)

    def _returned_covariantly(self, names: Names) -> set[str]:
        """Returns the classes that members return covariantly, which must be complete."""
        declared = self._declared
        return {
            name
            for member in names.declarations
            if member.kind == Kind.MEMBER and member.scope in declared.bases
            for name in member.mentioned
            if name in declared.bases and declared.is_covariant(member, name)
        }

    def _followed(
        self, touched: dict[frozenset[Reference], BitMap], accessed: set[str]
    ) -> dict[str, BitMap]:
        """Keeps the types that must be complete.

        A pointer needs that only if it is followed or converted.
        """
        declared = self._declared
        needed = {
            reference
            for reference in set[Reference]().union(*touched)
            if reference.use != Use.BY_POINTER
            or (name := reference.name) not in declared.classes
            or name in declared.bases
            or "delete" in accessed
            or not accessed.isdisjoint(declared.members.get(name, ()))
        }
        behind: dict[str, BitMap] = defaultdict(BitMap)
        for types, files in touched.items():
            for reference in types & needed:
                behind[reference.name] |= files
        return behind

    def _in_signatures(self, name: str) -> list[tuple[frozenset[Reference], BitMap]]:
        """The types in the declarations of a name, each with the files that have it there."""
        found = self._declared.signatures.get(name, {}).items()
        return [(types, files) for one, files in found if (types := self._types_in(one))]

    def _types_behind(self, reference: Reference) -> frozenset[Reference]:
        found = self._declared.through_aliases(reference)
        return frozenset(one for one in found if one.name in self._types)

    def _with_pasted(self, words: set[str], others: set[str], reach: BitMap) -> set[Reference]:
        """The expansions of the words, with what `##` can make of these and of the other words."""
        found, pasted = self._expansions(words, reach), set[str]()
        while True:
            seen = words | _free_names(found)
            if self._declared.pastes.keys().isdisjoint(seen):
                return found
            if not (new := self._pasting.by_callers(seen, (seen | others) - pasted) - seen):
                return found
            pasted |= new
            found |= _as_references(new) | self._expansions(new, reach)

    def _expansions(self, words: set[str], reach: BitMap) -> set[Reference]:
        """The names in the macros among these words, and in the macros that those use."""
        macros, found = self._declared.macros, set[Reference]()
        pending = list(words & macros.keys())
        while pending:
            for file, macro in macros.get(pending.pop(), ()):
                if file in reach:
                    pending += _free_names(one for one in macro.references if one not in found)
                    found.update(macro.references)
        return found


def _free_names(references: Iterable[Reference]) -> set[str]:
    """Leaves out the names after a dot or an arrow, which name members."""
    return {name for name, use in references if use != Use.ACCESSED}


def _as_references(pasted: set[str]) -> set[Reference]:
    """Returns each pasted name as two references: standing alone, and after a dot."""
    return {Reference(name, use) for name in pasted for use in (Use.BY_VALUE, Use.ACCESSED)}


def classes_from_includers(
    codebase: Codebase, graph: IncludeGraph, uses: Callable[[int], Uses], included: set[int]
) -> dict[int, set[str]]:
    """Finds, for each header, the classes that it needs whole but leaves to its includers.

    Names cannot tell whether a function body needs a complete class. A header is taken to need it
    unless some source compiles that header without the class's definition.
    """
    declared, sources = codebase.declarations, _sources_above(codebase, graph)
    definers = {
        name: BitMap(file for file, one in declared.of_name.get(name, ()) if one.kind == Kind.CLASS)
        for name in declared.classes
    }
    defining = {name: union(sources[file] for file in files) for name, files in definers.items()}
    found: dict[int, set[str]] = {}
    wanted = included & codebase.names.keys()
    for file in (file for files in graph.components for file in files if file in wanted):
        used = (uses(file).whole | codebase.names[file].of(Use.HANDLED)) & declared.classes
        own = {name for name in used if sources[file] and sources[file] <= defining[name]}
        below = own.union(*(found.get(child, ()) for child in graph.children[file]))
        found[file] = {name for name in below if not definers[name].intersect(graph.reach[file])}
    return found


def _sources_above(codebase: Codebase, graph: IncludeGraph) -> list[BitMap]:
    above = [BitMap() for _ in graph.paths]
    for files in reversed(graph.components):
        own = BitMap(file for file in files if is_source(codebase.labels[file]))
        shared = BitMap.union(own, *(above[file] for file in files))
        for node in {child for file in files for child in graph.children[file]}:
            above[node] |= shared
        for file in files:
            above[file] = shared
    return above
