"""How the declarations of one file can change what the names in another mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.ordering.influence import Cause, Influence, places_of_code
from doxtrend.pipeline.advice.ordering.layout import Layout
from doxtrend.pipeline.advice.ordering.order import Stretch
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
    is_like_a_macro,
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
        self._used_by: dict[int, set[str]] = {}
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
        ambiguous = cache(
            lambda spaces, is_inner: self._made_ambiguous(spaces, is_inner, file, words)
        )
        for giver in others & self._with_directives:
            spaces = frozenset(self._directives[giver] - self._directives.get(file, set()))
            if directive := ambiguous(spaces, giver in self._with_inner_directives):
                yield from self._between(giver, file, directive, is_early=False)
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
        """In doubt, the scanner takes an attribute or a type for a function too."""
        name, every = declared.name, self._codebase.declarations
        if declared.kind not in (Kind.FUNCTION, Kind.VALUE):
            return False
        is_a_type = name in every.classes or (name.endswith("_t") and name in standard_names())
        of_libraries = self._facts.needs.of_libraries.declared.macros
        is_a_macro = name in every.macros or (is_like_a_macro(name) and name in of_libraries)
        return name.startswith("__") or is_a_macro or is_a_type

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
        for one, files in offered:
            is_beside = any(other.scope == one.scope for other, _ in meant)  # It may be qualified.
            if not is_beside and not self._can_see(file, one, seen):
                continue
            clashing = (own for other, own in meant if self._may_replace(one, other, file, seen))
            rivals = BitMap.union(BitMap(), BitMap(), *clashing)
            if rivals or (not meant and self._may_be_foreign(file, name, one, seen)):
                yield from files - rivals if len(rivals) == 1 else files

    def _may_replace(self, offered: _Meaning, meant: _Meaning, file: int, seen: BitMap) -> bool:
        """A name hides those in the namespaces around it, unless a using-directive opens it."""
        outer, inner = _named_parts(offered.scope), _named_parts(meant.scope)
        is_around = len(outer) < len(inner) and inner[: len(outer)] == outer
        if is_around and offered.kind != Kind.FUNCTION:
            return inner[-1] in self._used(file, seen)
        return _are_rivals(offered, meant)

    def _may_be_foreign(self, file: int, name: str, offered: _Meaning, seen: BitMap) -> bool:
        """Whether the file may mean something of the standard's or of a library's by a name."""
        if name in self._codebase.names[file].of(Use.LOCAL):
            return False
        if name in standard_names() or STD + name in standard_names():
            return True
        if name in self._codebase.declarations.member_names:
            return False
        if seen.intersect(self._facts.traits.unreadable):
            return True
        files = self._facts.library.files_behind(seen)
        theirs = self._facts.needs.of_libraries.declared.within(name, files) if files else []
        return any(_are_rivals(offered, _Meaning(one.scope, one.kind)) for _, one in theirs)

    def _can_see(self, file: int, declared: _Meaning, seen: BitMap) -> bool:
        """Lookup may find a function by its arguments, and all else only in an open scope."""
        scope = _named_parts(declared.scope)
        if not scope or (declared.kind == Kind.FUNCTION and scope[-1] in self._with_types):
            return True
        return scope[-1] in self._opened[file] or scope[-1] in self._used(file, seen)

    def _used(self, file: int, seen: BitMap) -> set[str]:
        """The namespaces that using-directives open for the file."""
        if file not in self._used_by:
            in_bodies = self._codebase.names[file].of(Use.IN_BODY)
            own = {
                word.removeprefix(USING).rpartition("::")[2] for word in in_bodies if " " in word
            }
            self._used_by[file] = own.union(
                *(self._directives[f] for f in seen & self._with_directives)
            )
        return self._used_by[file]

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
                if _is_of_maths(name) and name not in self._codebase.declarations.member_names:
                    yield name, _MATHS_OR_INTEGERS if name in ("abs", "div") else _MATHS
            elif _OVERLOADED_BY_LOCALE.fullmatch(name) and name not in called:
                yield name, known["std::ctype"].surely_in

    def _made_ambiguous(
        self, spaces: frozenset[str], is_inner: bool, file: int, words: set[str]
    ) -> str | None:
        """A using-directive for these namespaces that would give a name a second meaning."""
        known, seen = standard_names(), self._facts.graph.reach[file].every
        # A name in the file's own namespace hides those that a directive outside it brings.
        rivals = None if is_inner else self._used(file, seen) | {""}
        offered = set[str]().union(*(self._names_in[space] for space in spaces))
        if "std" in spaces:  # Of C's names it has the very same things, apart from some overloads.
            of_std = (word for word in words if STD + word in known)
            offered.update(w for w in of_std if w not in known or _has_overloads_in_std(w))
        for name in words & offered:
            found = self._declared.get(name, {}).items()
            meant = {_innermost(one) for one, files in found if files.intersect(seen)} - spaces
            if name in known or (meant if rivals is None else meant & rivals):
                return f"using namespace {min(spaces)}"
        return None

    @cached_property
    def _names_in(self) -> dict[str, set[str]]:
        """Each namespace goes by its last part."""
        found = defaultdict(set)
        for name, meanings in self._declared.items():
            for one in meanings:
                found[_innermost(one)].add(name)
        return found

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
    def _with_inner_directives(self) -> set[int]:
        """These files have a using-directive inside a namespace."""
        return {
            file
            for file in self._directives
            for one in self._codebase.names[file].declarations
            if one.kind == Kind.USING_DIRECTIVE and _named_parts(one.scope)
        }

    @cached_property
    def _opened(self) -> dict[int, set[str]]:
        """The namespaces that each file has code in."""
        found = {}
        for file, names in self._codebase.names.items():
            spaces = {one.name for one in names.declarations if one.kind == Kind.NAMESPACE}
            # The definition of a member is in the namespace of its class, which it must name.
            is_extending = any(one.kind == Kind.EXTENSION for one in names.declarations)
            found[file] = spaces | names.of(Use.BY_VALUE) if is_extending else spaces
        return found

    @cached_property
    def _with_types(self) -> set[str]:
        """These namespaces have a class or an enumeration. Those of libraries may."""
        meanings = (one for found in self._declared.values() for one in found)
        typed = (one for one in meanings if one.kind in (Kind.CLASS, Kind.ENUM, Kind.FORWARD))
        spaces = {part for one in typed for part in _named_parts(one.scope)[-1:]} | {"std"}
        for file in self._facts.library.names.values():
            spaces.update(one.name for one in file.declarations if one.kind == Kind.NAMESPACE)
        return spaces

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


def _is_of_maths(name: str) -> bool:
    return "math.h" in standard_names()[name].owners or name in ("abs", "div")


def _has_overloads_in_std(name: str) -> bool:
    return _is_of_maths(name) or bool(_OVERLOADED_BY_LOCALE.fullmatch(name)) or name == "remove"


def _named_parts(scope: str) -> list[str]:
    """An inline or unnamed namespace hides nothing from the one around it."""
    return [part for part in scope.split("::") if part and not part.startswith("inline ")]


def _innermost(meaning: _Meaning) -> str:
    return (_named_parts(meaning.scope) or [""])[-1]


def _are_rivals(one: _Meaning, other: _Meaning) -> bool:
    """Whether two declarations of a name may be of two things."""
    if one.scope != other.scope:
        return True
    kinds = {one.kind, other.kind}
    if Kind.FORWARD in kinds:
        return not kinds <= {Kind.FORWARD, Kind.CLASS, Kind.ENUM, Kind.ALIAS}
    return kinds != {Kind.NAMESPACE}
