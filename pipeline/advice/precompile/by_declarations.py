"""How the declarations of one file can change what the names in another mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.precompile.influence import Cause, Influence, places_of_code
from doxtrend.pipeline.advice.precompile.layout import Layout
from doxtrend.pipeline.advice.precompile.order import Stretch
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.names import (
    MEMBER_KINDS,
    OPERATOR,
    SPECIALISATION,
    STD,
    USING,
    Declaration,
    Kind,
    Use,
)

_NO_RIVALS = (*MEMBER_KINDS, Kind.MACRO, Kind.EXTENSION, Kind.USING_DIRECTIVE)
# In C++, these headers add overloads of C's functions to the global namespace.
_MATHS, _MATHS_OR_INTEGERS = frozenset(["math.h"]), frozenset(["math.h", "stdlib.h"])
_OVERLOADED_BY_LOCALE = re.compile(
    r"(?:std::)?(?:to(?:upper|lower)"
    r"|is(?:space|print|cntrl|upper|lower|alpha|digit|punct|xdigit|alnum|graph|blank))"
)


class _Meaning(NamedTuple):
    scope: str
    kind: Kind


class DeclarationInfluences:
    def __init__(self, facts: Facts, layout: Layout, firm: list[BitMap], *, is_cpp: bool) -> None:
        """`firm` has what each file reaches through no `#if`."""
        self._facts, self._codebase, self._layout = facts, facts.codebase, layout
        self._firm, self._is_cpp = firm, is_cpp
        # For each name, the files that declare it as each kind of thing in each scope.
        self._declared: dict[str, dict[_Meaning, BitMap]] = defaultdict(lambda: defaultdict(BitMap))
        self._spans_of = cache(self._spans_of_headers)
        for file, names in self._codebase.names.items():
            for one in names.declarations:
                if one.kind not in _NO_RIVALS and not self._is_misread(one):
                    self._declared[one.name][_Meaning(one.scope, one.kind)].add(file)

    def on(self, file: int, givers: BitMap) -> Iterator[Influence]:
        """Yields those of the givers, and of standard headers, on the names in the file."""
        names, uses = self._codebase.names[file], self._facts.needs.uses_of(file)
        own = {one.name for one in names.declarations if one.kind not in _NO_RIVALS}
        words = own | uses.whole | uses.pointed
        others = givers - self._firm[file]
        seen = self._facts.graph.reach[file].every
        places = places_of_code(self._codebase, self._layout, file)
        for name in words & self._declared.keys():
            is_early = name in names.of(Use.EARLY)
            rivals = set(self._rivals(file, name, givers if is_early else others, seen))
            for giver in rivals - {file}:
                yield from self._between(giver, file, name, is_early=is_early)
            for spans in self._standard_rivals(file, name, seen):
                for place in places if is_early else places[:1]:
                    yield Influence(spans, (place,), Cause.DECLARATION, name)
        for name, headers in self._gaining_overloads(file, words):
            if spans := self._spans_of(headers):
                yield Influence(spans, (places[0],), Cause.DECLARATION, name)
        for name in words & standard_names().keys() if not names.is_understood else ():
            entry = standard_names()[name]  # The file may declare any of its words.
            if spans := self._spans_of(entry.surely_in.union(entry.owners)):
                yield Influence(spans, (places[0],), Cause.DECLARATION, name)
        for giver in others & self._with_directives:
            for name in self._made_ambiguous(giver, words, seen):
                yield from self._between(giver, file, name, is_early=False)
        worked_with = names.of(Use.IN_BODY) | names.of(Use.HANDLED) | uses.behind.keys()
        for giver, types in self._operators.items() if names.of(Use.IN_BODY) else ():
            if giver in others and file not in self._firm[giver] and types & worked_with:
                name = f"an operator for {min(types & worked_with)}"
                yield from self._between(giver, file, name, is_early=False)

    def at_instantiation(self, giver: int) -> Iterator[Influence]:
        """A template may find the giver's function, operator or specialisation for another type."""
        span, start = (Stretch(self._layout.end(giver)),), self._layout.start
        for name, definers, callers in self._facts.ambiguity.overloads.get(giver, ()):
            if callers is None or callers:
                places = tuple(map(start, definers))
                yield Influence(span, places, Cause.DECLARATION, name, True, tuple(callers or ()))
        for name in self._operators.get(giver, set()) | self._specialisations.get(giver, set()):
            if definers := BitMap(self._codebase.declarations.definers(name)):
                places = tuple(map(start, definers))
                yield Influence(span, places, Cause.DECLARATION, f"more for {name}", True)

    def extends_foreign_types(self, file: int) -> bool:
        """Whether it has an operator or a specialisation for no type of the project's."""
        declared = self._codebase.declarations
        return any(
            one.head and not any(name in declared.of_name for name in one.mentioned)
            for one in declared.extensions.get(file, ())
        )

    def _is_misread(self, declared: Declaration) -> bool:
        """In doubt, the scanner takes an attribute, a destructor or a type for a function too."""
        name, every = declared.name, self._codebase.declarations
        if declared.kind not in (Kind.FUNCTION, Kind.VALUE):
            return False
        is_a_type = name in every.classes or (name.endswith("_t") and name in standard_names())
        return name.startswith("__") or name in every.macros or is_a_type

    def _between(self, giver: int, file: int, name: str, *, is_early: bool) -> Iterator[Influence]:
        places = places_of_code(self._codebase, self._layout, file)
        for start in places_of_code(self._codebase, self._layout, giver):
            for place in places if is_early else places[:1]:
                yield Influence((Stretch(start),), (place,), Cause.DECLARATION, name)

    def _rivals(self, file: int, name: str, givers: BitMap, seen: BitMap) -> Iterator[int]:
        """The givers that declare the name as something else than the file may mean by it."""
        found = self._declared[name].items()
        if not (
            offered := [(one, files & givers) for one, files in found if files.intersect(givers)]
        ):
            return
        is_leaning = name in self._facts.needs.leaned_on(file)
        meant = [
            (one, own) for one, files in found if (own := files if is_leaning else files & seen)
        ]
        may_be_foreign = not meant and self._may_be_foreign(file, name, seen)
        for one, files in offered:
            rivals = BitMap.union(
                BitMap(), BitMap(), *(own for o, own in meant if _are_rivals(one, o))
            )
            if (rivals or may_be_foreign) and self._can_see(file, one, seen):
                yield from files - rivals if len(rivals) == 1 else files

    def _may_be_foreign(self, file: int, name: str, seen: BitMap) -> bool:
        """Whether the file may mean something of the standard's or of a library's by a name."""
        is_plain = name not in self._codebase.names[file].of(Use.LOCAL)
        if name in standard_names() or STD + name in standard_names():
            return is_plain
        is_a_member = name in self._codebase.declarations.member_names
        unknown = self._facts.traits.unreadable | self._facts.codebase.foreign
        return is_plain and not is_a_member and seen.intersect(unknown)

    def _can_see(self, file: int, declared: _Meaning, seen: BitMap) -> bool:
        """Lookup may find a function by its arguments, and all else only in an open scope."""
        scope = _named_parts(declared.scope)
        if not scope or declared.kind == Kind.FUNCTION:
            return True
        opened = self._opened[file].union(
            *(self._directives[f] for f in seen & self._with_directives)
        )
        return scope[-1] in opened

    def _standard_rivals(self, file: int, name: str, seen: BitMap) -> Iterator[tuple[Stretch, ...]]:
        """The standard headers that have the name too, which the file means as the project's."""
        known = standard_names()
        if name not in known and STD + name not in known:
            return
        meant = [one for one, files in self._declared[name].items() if files.intersect(seen)]
        opened = set[str]().union(*(self._directives[f] for f in seen & self._with_directives))
        is_global = any(opened.issuperset(_named_parts(one.scope)[-1:]) for one in meant)
        is_called = name in self._codebase.names[file].of(Use.CALLED)
        spellings = [name] if is_global else []
        if self._is_cpp and meant and STD + name in known:
            is_found_by_argument = is_called and known[STD + name].role == "function"
            if is_found_by_argument or (is_global and self._facts.needs.sees_std[file]):
                spellings.append(STD + name)
        for entry in (known[spelling] for spelling in spellings if spelling in known):
            sure = entry.surely_in.union(entry.owners)
            for headers in (sure, sure | entry.perhaps_in):
                if spans := self._spans_of(headers):
                    yield spans

    def _gaining_overloads(
        self, file: int, words: set[str]
    ) -> Iterator[tuple[str, frozenset[str]]]:
        """With <math.h>, `sqrt` of a float gives a float. With <locale>, `toupper` is ambiguous."""
        known, called = standard_names(), self._codebase.names[file].of(Use.CALLED)
        for name in words & known.keys() if self._is_cpp else ():
            if name in called and not name.startswith(STD):
                is_of_maths = "math.h" in known[name].owners or name in ("abs", "div")
                if is_of_maths and name not in self._codebase.declarations.member_names:
                    yield name, _MATHS_OR_INTEGERS if name in ("abs", "div") else _MATHS
            elif _OVERLOADED_BY_LOCALE.fullmatch(name) and name not in called:
                yield name, known["std::ctype"].surely_in

    def _made_ambiguous(self, giver: int, words: set[str], seen: BitMap) -> Iterator[str]:
        """Yields a name that the giver's using-directives would give a second meaning."""
        known, spaces = standard_names(), self._directives[giver]
        for name in sorted((words & self._declared.keys()) | (words & known.keys())):
            found = self._declared.get(name, {}).items()
            scopes = [(files, (_named_parts(one.scope) or [""])[-1]) for one, files in found]
            is_offered = any(scope in spaces for _, scope in scopes)
            is_offered |= "std" in spaces and STD + name in known
            is_meant = name in known or any(f & seen and s not in spaces for f, s in scopes)
            if is_offered and is_meant:
                yield f"using namespace {min(spaces)}"
                return

    def _spans_of_headers(self, headers: Iterable[str]) -> tuple[Stretch, ...]:
        nodes, parents = self._codebase.externals(headers), self._facts.graph.parents
        return tuple(Stretch(self._layout.start(node)) for node in nodes if parents.get(node))

    @cached_property
    def _directives(self) -> dict[int, set[str]]:
        """For each file with using-directives outside its functions, the namespaces they open."""
        found = defaultdict(set)
        for file, names in self._codebase.names.items():
            for one in names.declarations:
                if one.kind == Kind.USING_DIRECTIVE:
                    found[file].add(one.name.removeprefix(USING).rpartition("::")[2])
        return dict(found)

    @cached_property
    def _with_directives(self) -> BitMap:
        return BitMap(self._directives)

    @cached_property
    def _opened(self) -> dict[int, set[str]]:
        """The namespaces that each file has code in, or opens inside a function."""
        found = {}
        for file, names in self._codebase.names.items():
            spaces = {one.name for one in names.declarations if one.kind == Kind.NAMESPACE}
            in_bodies = (word for word in names.of(Use.IN_BODY) if word.startswith(USING))
            spaces.update(word.removeprefix(USING).rpartition("::")[2] for word in in_bodies)
            # The definition of a member is in the namespace of its class, which it must name.
            is_extending = any(one.kind == Kind.EXTENSION for one in names.declarations)
            found[file] = spaces | names.of(Use.BY_VALUE) if is_extending else spaces
        return found

    @cached_property
    def _operators(self) -> dict[int, set[str]]:
        return self._extended_by(OPERATOR)

    @cached_property
    def _specialisations(self) -> dict[int, set[str]]:
        """No unit may use one before it is declared, so only whether a unit has it matters."""
        return self._extended_by(SPECIALISATION)

    def _extended_by(self, sort: str) -> dict[int, set[str]]:
        """Each header has the types of other files that it has such extensions for."""
        declared = self._codebase.declarations
        found: dict[int, set[str]] = defaultdict(set)
        types = declared.classes | declared.enums
        for file, extensions in declared.extensions.items():
            for one in (one for one in extensions if one.head == sort):
                mentioned = types.intersection(one.mentioned)
                if mentioned and all(file not in declared.definers(name) for name in mentioned):
                    found[file] |= mentioned
        return dict(found)


def _named_parts(scope: str) -> list[str]:
    """An inline or unnamed namespace hides nothing from the one around it."""
    return [part for part in scope.split("::") if part and not part.startswith("inline ")]


def _are_rivals(one: _Meaning, other: _Meaning) -> bool:
    """Whether two declarations of a name may be of two things."""
    if one.scope != other.scope:
        return True
    kinds = {one.kind, other.kind}
    if Kind.FORWARD in kinds:
        return not kinds <= {Kind.FORWARD, Kind.CLASS, Kind.ENUM, Kind.ALIAS}
    return kinds != {Kind.NAMESPACE}
