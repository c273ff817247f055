"""What each file needs of the files and standard headers that it reaches.

A file needs a definition for each name that it uses by value, and a declaration for each that it
uses only by pointer. It may also need what it never names: operators, specialisations, and the
types that functions return. A header that uses a name without including it is not self-contained,
and its includers inherit that need.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import filterfalse
from operator import itemgetter

from pyroaring import BitMap, FrozenBitMap

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.advice.effort import Effort
from doxtrend.pipeline.advice.libraries.library import Library
from doxtrend.pipeline.advice.libraries.needs import LibraryNeeds
from doxtrend.pipeline.advice.name_lookup import ClassesByName
from doxtrend.pipeline.advice.need import EXTENSIONS, Need, Why
from doxtrend.pipeline.advice.standard_names import GENERIC_FUNCTIONS, as_good_as, standard_names
from doxtrend.pipeline.advice.uses import UseFinder, Uses, classes_from_includers
from doxtrend.pipeline.cpp.names import STD, USING, Declaration, Kind, Use, is_like_a_macro
from doxtrend.pipeline.cpp.words import C_HEADERS
from doxtrend.pipeline.model.graph import IncludeGraph
from doxtrend.pipeline.model.languages import is_source

_CPP_KEYWORDS = {"bool", "true", "false", "wchar_t", "char16_t", "char32_t", "static_assert"}
_CPP_KEYWORDS |= {"alignas", "alignof", "thread_local", "and", "or", "not", "xor", "complex", "I"}
_SHORTEST_STEM = 3
_MACROS, _TYPES = frozenset([Kind.MACRO]), frozenset([Kind.CLASS, Kind.ENUM])
_DEFINITIONS = frozenset(Kind) - {Kind.FORWARD, Kind.NAMESPACE}


@cache
def _only(node: int) -> FrozenBitMap:
    return FrozenBitMap([node])


class Needs:
    def __init__(
        self,
        codebase: Codebase,
        graph: IncludeGraph,
        library: Library,
        is_c: list[bool],
        effort: Effort,
    ) -> None:
        self._library, self.of_libraries = library, LibraryNeeds(codebase, graph, library, effort)
        self._codebase, self._graph, self._is_c = codebase, graph, is_c
        self._declared = codebase.declarations
        self._effort = effort
        self._finder = UseFinder(codebase.names, self._declared, graph.reach.__getitem__, effort)
        self.uses_of = self._finder.of
        self._classes = ClassesByName(codebase, self.uses_of)
        self.placed = cache(self._placed)
        self._by_provider: dict[int, dict[int, list[Need]]] = {}
        self._standard_need = cache(self._standard_need_of)

    def by_provider(self, file: int) -> dict[int, list[Need]]:
        """Each need, under every node whose loss may break it."""
        if file not in self._by_provider:
            found, reach = defaultdict(list), self._graph.reach[file]
            reach = reach | self._library.standard_behind(reach)
            for need in (*self._own(file), *self.of_libraries.of(file), *self.placed(file)):
                nodes = need.any_of
                if need.perhaps_in or need.provider in self._library.externals:
                    nodes = reach & (nodes | need.perhaps_in)
                for node in nodes:
                    found[node].append(need)
            self._by_provider[file] = dict(found)
            self._effort.spend(sum(map(len, found.values())))
        return self._by_provider[file]

    def broken(self, file: int, lost: BitMap, reached: BitMap) -> list[Need]:
        """The needs that the file can no longer meet after this loss, each once."""
        by_provider, left = self.by_provider(file), reached - lost
        at_risk = {id(n): n for node in by_provider.keys() & lost for n in by_provider[node]}
        broken = {key: need for key, need in at_risk.items() if need.is_broken(lost, left)}
        if lost.intersect(self._library.externals):  # A library brings standard headers too.
            left |= self._library.standard_behind(left)
            lost = self._library.standard_behind(lost) - left
            below = (need for node in by_provider.keys() & lost for need in by_provider[node])
            broken |= {id(need): need for need in below if need.is_broken(lost, left)}
        return list(broken.values())

    def would_miss(self, file: int, lost: BitMap, left: BitMap) -> bool:
        """Tells whether a file uses a name that it reaches only in another configuration."""
        uses, known = self.uses_of(file), standard_names()
        of_libraries = self._library.files_behind(lost) - self._library.files_behind(left)
        for name in uses.whole | uses.pointed | uses.tested:
            if self._declared.declarers(name).intersect(lost):
                return True
            if of_libraries and self.of_libraries.declared.declarers(name).intersect(of_libraries):
                return True
            for need in self._standard_need(name, False)[:1] if name in known else ():
                if lost.intersect(need.any_of | need.perhaps_in) and need.is_broken(lost, left):
                    return True
        return False

    def free_names(self, file: int) -> set[str]:
        """The names that a file uses, without its variables and what it declares itself."""
        return self._not_variables(file, self.uses_of(file).named) - self._own_names[file]

    def uses_any(self, file: int, names: set[str]) -> bool:
        """Whether the file names one of these, or works with objects of it."""
        uses = self.uses_of(file)
        parts = uses.whole, uses.pointed, uses.of_own_macros, self._finder.behind(file).keys()
        return not all(part.isdisjoint(names) for part in parts)

    def is_self_contained(self, file: int) -> bool:
        needs_includers = self._unmet[file] or self.of_libraries.taken_from_includers(file)
        return not needs_includers or file in self._read_first

    def add_declaration(self, file: int, declaration: Declaration) -> None:
        self._declared.add(file, declaration._replace(kind=Kind.FORWARD))
        for other in [f for f in self._by_provider if file in self._graph.reach[f]]:
            del self._by_provider[other]

    def _placed(self, file: int) -> list[Need]:
        """Returns the needs that must be met above a later #if or dependent header."""
        early = sorted(self._codebase.names[file].of(Use.TESTED_EARLY) & self._declarable)
        tested = [need for name in early for need in self._of_whole(file, name, Why.CONDITION)]
        return [*tested, *self._inherited(file), *self.of_libraries.placed(file)]

    def _own(self, file: int) -> Iterator[Need]:
        names, reach = self._codebase.names[file], self._graph.reach[file]
        uses = self.uses_of(file)
        for name in sorted((uses.whole | uses.of_own_macros | uses.tested) & self._declarable):
            why = Why.BASE if name in names.of(Use.BASE) else Why.USE
            why = Why.CONDITION if name in uses.tested and name not in uses.whole else why
            yield from self._of_whole(file, name, why)
        for name in sorted(uses.pointed - uses.whole):
            yield from self._of_pointed(file, name)
        for name, through in sorted(self._finder.behind(file).items(), key=itemgetter(0)):
            if name not in uses.whole or len(self._declared.declarers(name)) > 1:
                for need in self._of_whole(file, name, Why.OBJECTS, through & reach):
                    yield need.arising_with(through)
        for name in self._declared.using_directives:
            holders = self._declared.declarers(name) & reach
            if holders and name not in names.of(Use.IN_BODY) and not self._has(file, name):
                yield Need(name, Why.USING_DIRECTIVE, holders, holders.min())
        yield from self._of_extensions(file, reach)
        yield from self._of_macro_calls(file, reach, uses)

    def _of_whole(
        self, file: int, name: str, why: Why, through: BitMap | None = None
    ) -> Iterator[Need]:
        """Yields the needs for a name's definition.

        With `through`, those files name a class for `file`.
        """
        within = self._declared.within(name, self._graph.reach[file])
        found = self._classes.meant(within, through or [file])
        kinds = _MACROS if why == Why.CONDITION else _TYPES if through else _DEFINITIONS
        can_move = name not in self.uses_of(file).tested
        for provider, declared in found:
            if declared.kind in kinds and provider != file:
                yield Need(name, why, _only(provider), provider, None, None, can_move)
        is_only_named = (
            found and kinds is _DEFINITIONS and all(d.kind not in kinds for _, d in found)
        )
        if is_only_named:  # The name is that of a namespace, or of an opaque type.
            holders = BitMap(f for f, _ in found)
            lightest = min(holders, key=lambda holder: len(self._graph.reach[holder]))
            is_namespace = all(d.kind == Kind.NAMESPACE for _, d in found)
            yield Need(name, why, holders, lightest, is_namespace=is_namespace)
        if name in self._standard:
            yield from self._of_standard(file, name, why, is_pointed=False)

    def _of_pointed(self, file: int, name: str) -> Iterator[Need]:
        reach = self._graph.reach[file]
        found = self._classes.meant(self._declared.within(name, reach), [file])
        if any(declared.kind not in (Kind.CLASS, Kind.FORWARD) for _, declared in found):
            needs = self._of_whole(file, name, Why.USE)
            classes = {f for f, d in found if d.kind == Kind.CLASS} - {
                f for f, d in found if d.kind != Kind.CLASS
            }
            yield from (need for need in needs if need.provider not in classes)
            return
        for scope in dict.fromkeys(declared.scope for _, declared in found):
            same = sorted(
                ((f, d) for f, d in found if d.scope == scope), key=lambda one: one[1].kind
            )
            provider, declared = same[0]  # The class, if it is defined.
            heads = [d.head for _, d in same]
            is_declarable = None not in heads and name not in self._declared.macros
            holders = BitMap(f for f, _ in same)
            yield Need(name, Why.USE, holders, provider, declared if is_declarable else None)
        yield from self._of_standard(file, name, Why.USE, is_pointed=True)

    def _of_standard(self, file: int, name: str, why: Why, *, is_pointed: bool) -> Iterator[Need]:
        names, known = self._codebase.names[file], standard_names()
        if name in _CPP_KEYWORDS and not self._is_c[file]:
            return
        spellings = [name] if name in known else []
        if STD + name in known and not self._is_c[file]:
            is_found_by_argument = (
                name in names.of(Use.CALLED) and known[STD + name].role == "function"
            )
            is_foreign = (
                name not in self._declared.of_name and name not in self._declared.member_names
            )
            if not spellings and (self.sees_std[file] or (is_found_by_argument and is_foreign)):
                spellings.append(STD + name)
        for spelling in spellings:
            is_variable = name in names.of(Use.LOCAL) or name in self._declared.member_names
            # The definition of a member, as in `void Hub::send() {}`, counts as a use by value.
            is_defined = name in self._declared.member_names and name not in names.of(Use.IN_BODY)
            is_idle = (
                name not in names.of(Use.CALLED)
                and (is_defined or name not in names.of(Use.BY_VALUE))
                and is_variable
            )
            if not (is_idle and known[spelling].role == "function"):
                can_move = why != Why.CONDITION
                for need in self._standard_need(spelling, is_pointed):
                    yield need._replace(why=why, can_move=can_move)

    def _standard_need_of(self, name: str, is_pointed: bool) -> list[Need]:
        entry, node = standard_names()[name], self._codebase.external

        def nodes(headers: "frozenset[str] | set[str]") -> FrozenBitMap:
            return FrozenBitMap(map(node, headers))

        owners = list(entry.owners)
        if not name.startswith(STD):  # C can include only these, and C++ any.
            owners.sort(key=lambda owner: owner not in C_HEADERS)
        if is_pointed and entry.role == "stream":
            owners.insert(0, "iosfwd")
        any_of = nodes(set().union(*map(as_good_as, owners)))
        best = owners[:1] if "iosfwd" in owners else owners
        need = Need(name, Why.USE, any_of, node(owners[0]), owners=nodes(set(best)))
        needs = [need._replace(also_in=nodes(entry.surely_in), perhaps_in=nodes(entry.perhaps_in))]
        if entry.role == "function" and name not in GENERIC_FUNCTIONS and name.startswith(STD):
            # Each owner has other overloads.
            needs += [
                Need(name, Why.USE, nodes(as_good_as(owner)), node(owner)) for owner in owners
            ]
        return needs

    def _of_extensions(self, file: int, reach: BitMap) -> Iterator[Need]:
        """Yields needs for operators and specialisations, which files use without a name."""
        for provider in reach & self._extending:
            if provider != file:
                for extended in self._extended[provider]:
                    yield Need(
                        EXTENSIONS, Why.EXTENSION, _only(provider), provider, None, extended or None
                    )

    def _of_macro_calls(self, file: int, reach: BitMap, uses: Uses) -> Iterator[Need]:
        callers = [f for f in self._declared.stems if f in reach and f != file]
        if not callers:
            return
        used, known = uses.whole | uses.pointed, standard_names()
        local = set(filterfalse(is_like_a_macro, used - self._not_variables(file, used)))
        unknown = (n for n in used - local if n not in self._declared.of_name and n not in known)
        text = " ".join(sorted(n for n in unknown if not self._has(file, n)))
        for provider in callers:
            if hit := next(filter(text.__contains__, self._stems[provider]), None):
                yield Need(hit, Why.MACRO_CALL, _only(provider), provider)

    def _inherited(self, file: int) -> Iterator[Need]:
        """Yields what a file must provide, since its includes use it without including it."""
        for child in self._graph.children[file]:
            for name in sorted(self._unmet.get(child, ())):
                for need in self._of_whole(file, name, Why.NOT_SELF_CONTAINED):
                    if need.provider != child:
                        dependent = self._codebase.shown(child)
                        yield need._replace(
                            can_move=False, only_with=_only(child), dependent=dependent
                        )

    def _not_variables(self, file: int, names: set[str]) -> set[str]:
        return names - self._codebase.names[file].of(Use.LOCAL) - self._members

    @cached_property
    def _read_first(self) -> set[int]:
        """The headers that some source includes first, which shows that they are self-contained."""
        codebase, firsts = self._codebase, {}
        for include in sorted(codebase.includes, key=lambda one: one.line or 0, reverse=True):
            firsts[include.includer] = include
        return {
            one.included
            for file, one in firsts.items()
            if is_source(codebase.labels[file])
            and not one.is_conditional
            and one.included not in codebase.late_includes.get(file, ())
        }

    @cached_property
    def _declarable(self) -> set[str]:
        """The names that some header declares. Most names in a file are its own variables."""
        return {*self._declared.of_name, *self._standard}

    @cached_property
    def _standard(self) -> set[str]:
        """The standard names, with and without their qualifier."""
        return {form for name in standard_names() for form in (name, name.removeprefix(STD))}

    @cached_property
    def _members(self) -> set[str]:
        """The names of all members but constructors, whose names are those of classes."""
        return self._declared.member_names - self._declared.classes

    @cached_property
    def _stems(self) -> dict[int, list[str]]:
        """What each file gives to macros. A list of items may be a macro itself."""
        found, macros = {}, self._declared.macros
        for file, stems in self._declared.stems.items():
            listed = {m for stem in stems for _, d in macros.get(stem, ()) for m in d.mentioned}
            found[file] = sorted(stem for stem in stems | listed if len(stem) >= _SHORTEST_STEM)
        return found

    def _has(self, file: int, name: str) -> bool:
        return name in self._own_names[file]

    @cached_property
    def _own_names(self) -> dict[int, set[str]]:
        files = self._codebase.names.items()
        return {file: {one.name for one in names.declarations} for file, names in files}

    @cached_property
    def sees_std(self) -> dict[int, bool]:
        opening = BitMap(
            file
            for file, names in self._codebase.names.items()
            if self._has(file, f"{USING}std")
            or f"{USING}std" in names.of(Use.IN_BODY)
            or self._has(file, "std")
        )
        return {file: self._graph.reach[file].intersect(opening) for file in self._codebase.names}

    @cached_property
    def _extended(self) -> dict[int, set[FrozenBitMap]]:
        """For each file with extensions, the other files whose types these are for."""
        found: dict[int, set[FrozenBitMap]] = defaultdict(set)
        for file, extensions in self._declared.extensions.items():
            for extension in extensions:
                declarers = [self._declared.of_name.get(name, ()) for name in extension.mentioned]
                definers = {
                    f
                    for one in declarers
                    for f, d in one
                    if d.kind not in (Kind.FORWARD, Kind.MACRO, Kind.NAMESPACE)
                }
                if file not in definers:
                    found[file].add(FrozenBitMap(definers))
        return found

    @cached_property
    def _extending(self) -> BitMap:
        return BitMap(self._extended)

    @cached_property
    def _unmet(self) -> dict[int, set[str]]:
        """The names that a file uses, and that it relies on its includers for."""
        unmet: dict[int, set[str]] = defaultdict(set)
        included = {child for children in self._graph.children for child in children}
        in_order = defaultdict(list)
        for include in sorted(self._codebase.includes, key=lambda include: include.line or 0):
            in_order[include.includer].append(include.included)
        for file in (
            f for files in self._graph.components for f in files if f in self._codebase.names
        ):
            if file in included:
                uses, reach = self.uses_of(file), self._graph.reach[file]
                used = self._not_variables(file, uses.whole | uses.pointed) | uses.tested
                used &= self._declarable
                missing = {name for name in used if self._is_unmet(file, name, reach)}
                earlier = BitMap([file])  # Only earlier includes can provide what a header lacks.
                for child in in_order[file]:
                    taken_from_includers = unmet.get(child, set())
                    missing.update(
                        [
                            n
                            for n in taken_from_includers - missing
                            if self._is_unmet(file, n, earlier)
                        ]
                    )
                    earlier |= self._graph.reach[child]
                unmet[file] = missing.difference(self._own_names[file])
                self._effort.spend(len(missing))
        dependents = classes_from_includers(self._codebase, self._graph, self.uses_of, included)
        for file, classes in dependents.items():
            unmet[file] |= classes
        return unmet

    def _is_unmet(self, file: int, name: str, reach: BitMap) -> bool:
        declarers = self._declared.declarers(name)
        if declarers.intersect(reach):
            return False
        if name not in self._standard:
            return bool(declarers)
        needs = list(self._of_standard(file, name, Why.USE, is_pointed=True))[:1]
        if needs and reach.intersect(needs[0].any_of | needs[0].perhaps_in):
            return False
        return bool(declarers or needs) and not (needs and reach.intersect(self._codebase.foreign))
