"""The names that each file uses: in its text, and through macros, aliases and signatures."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.project import Declarations, Project
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.names import MACRO, MEMBER, STD, Names
from doxtrend.pipeline.model.graph import IncludeGraph


class Uses(NamedTuple):
    whole: set[str]
    pointed: set[str]
    behind: dict[str, BitMap]  # Types that it works with without naming them, and through where.
    of_own_macros: set[str]
    tested: set[str]


def find_uses(project: Project, graph: IncludeGraph) -> dict[int, Uses]:
    finder = _Finder(project.declarations)
    return {
        file: finder.uses_of(file, names, graph.reach[file])
        for file, names in project.names.items()
    }


class _Finder:
    def __init__(self, declared: Declarations) -> None:
        self._declared = declared
        streams = {name for name, entry in standard_names().items() if entry.role == "stream"}
        # The types that can be declared without being defined.
        self._types = declared.classes | streams | {name.removeprefix(STD) for name in streams}
        self._types_in = cache(self._types_behind)

    def uses_of(self, file: int, names: Names, reach: BitMap) -> Uses:
        declared = self._declared
        # What looks like a member or a declaration may be a macro, as in `typedef list(int) ints`.
        doubted = {d.name.rstrip("=") for d in names.declarations if d.kind != MACRO}
        calls = (doubted | names.accessed) & declared.macros.keys()
        expanded = self._expansions(
            names.by_value | names.by_pointer | names.in_bodies | calls, reach
        )
        accessed = names.accessed | {word[1:] for word in expanded if word.startswith(".")}
        working = names.in_bodies | {word for word in expanded if not word.startswith(".")}
        whole = working | names.by_value | calls | self._returned_covariantly(names)
        touched: dict[frozenset[str], BitMap] = defaultdict(BitMap)
        for mention in (*(whole & declared.aliases.keys()), *(f"{n}*" for n in names.handled)):
            touched[self._types_in(mention)].add(file)
        for name in working | accessed | (names.by_value & declared.classes):
            for mention, files in declared.signatures.get(name, {}).items():
                if (types := self._types_in(mention)) and files.intersect(reach):
                    touched[types] |= files
        macros = {
            m for d in names.declarations if d.kind == MACRO for m in d.mentions if m[0] != "."
        }
        tested = names.tested | self._expansions(names.tested, reach)
        return Uses(whole, names.by_pointer, self._followed(touched, accessed), macros, tested)

    def _returned_covariantly(self, names: Names) -> set[str]:
        """The compiler must see that such a class derives from the one in the base's member."""
        declared = self._declared
        return {
            name
            for member in names.declarations
            if member.kind == MEMBER and member.scope in declared.bases
            for name in (mention.rstrip("*") for mention in member.mentions)
            if name in declared.bases and declared.is_covariant(member, name)
        }

    def _followed(
        self, touched: dict[frozenset[str], BitMap], accessed: set[str]
    ) -> dict[str, BitMap]:
        """A pointer can be passed on without its class, unless it is followed, or converted."""
        declared = self._declared
        mentions = set[str]().union(*touched)
        needed = {
            mention
            for mention in mentions
            if (name := mention.rstrip("*")) == mention
            or name not in declared.classes
            or name in declared.bases
            or "delete" in accessed
            or not accessed.isdisjoint(declared.members.get(name, ()))
        }
        behind: dict[str, BitMap] = defaultdict(BitMap)
        for types, files in touched.items():
            for mention in types & needed:
                behind[mention.rstrip("*")] |= files
        return behind

    def _types_behind(self, mention: str) -> frozenset[str]:
        found = self._declared.through_aliases(mention)
        return frozenset(one for one in found if one.rstrip("*") in self._types)

    def _expansions(self, words: set[str], reach: BitMap) -> set[str]:
        """The names in the macros among these words, and in the macros that those use."""
        macros, found = self._declared.macros, set[str]()
        pending = list(words & macros.keys())
        while pending:
            for file, macro in macros.get(pending.pop(), ()):
                if file in reach:
                    pending += [word for word in macro.mentions if word not in found]
                    found.update(macro.mentions)
        return found
