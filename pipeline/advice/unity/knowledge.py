"""What the rules of unity builds know about the sources of one language."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.library_clashes import Clashes
from doxtrend.pipeline.advice.ordering.by_declarations import DeclarationInfluences
from doxtrend.pipeline.advice.ordering.by_directives import DirectiveInfluences
from doxtrend.pipeline.advice.ordering.influence import Broadcast, Influence
from doxtrend.pipeline.advice.ordering.layout import Layout
from doxtrend.pipeline.advice.unity.starting import Starting
from doxtrend.pipeline.cpp.names import STD, Declaration, Kind, Use
from doxtrend.pipeline.model.graph import reach_as_bits


class Knowledge:
    def __init__(
        self, facts: Facts, layout: Layout, starting: Starting, units: BitMap, *, is_cpp: bool
    ) -> None:
        """`units` are those of all targets, in any language."""
        self.facts, self.codebase, self.layout, self.units = facts, facts.codebase, layout, units
        firm = [facts.graph.reach[node].firm for node in range(len(self.codebase.labels))]
        self._directives = DirectiveInfluences(facts, layout, firm, is_cpp=is_cpp)
        self._declarations = DeclarationInfluences(facts, layout, firm, is_cpp=is_cpp)
        self._givers = BitMap(self.codebase.names)
        self.starting, clashes = starting, Clashes(facts)
        self.clashes_of = cache(lambda file: list(clashes.of(file)))
        self.by_directives = cache(lambda file: _distinct(self._directives.on(file)))
        self.by_declarations = cache(self._by_declarations)
        self._declared_in, self._overloads_in = cache(self._by_name), cache(self._overloads_by_name)
        self._only_defines = cache(self._defines_what_a_header_declares)

    @cached_property
    def on_the_system(self) -> list[Influence]:
        return list(self._directives.on_the_system())

    @cached_property
    def features(self) -> set[str]:
        """The project sets these macros for the system's headers."""
        return {one.name for one in self.on_the_system}

    @cached_property
    def broadcasts(self) -> list[Broadcast]:
        return list(self._directives.broadcasts())

    @cached_property
    def with_code(self) -> BitMap:
        """The externals, and the files that have more than macros."""
        bare = (file for file, names in self.codebase.names.items() if not names.has_code)
        return BitMap(range(len(self.codebase.labels))) - BitMap(bare)

    @cached_property
    def switches(self) -> set[str]:
        """The project defines these macros and has no use for them, so only a library may."""
        return set(self._directives.switches)

    def is_read_once(self, node: int) -> bool:
        if node >= self.codebase.files:
            return node not in self._directives.asserts
        names = self.codebase.names.get(node)
        return bool(names and names.is_guarded)

    def have_one_alias(self, name: str, one: int, other: int) -> bool:
        """Whether both seem to declare the same alias. If it differs, they do not compile."""
        own = self._declared_in(one).get(name, set())
        are_aliases = all(declared.kind == Kind.ALIAS for declared in own)
        return bool(own) and are_aliases and own == self._declared_in(other).get(name)

    def _by_declarations(self, file: int) -> list[Influence]:
        found = list(self._declarations.on(file, self._givers))
        if not self.facts.traits.is_source(file):
            found += self._declarations.at_instantiation(file)
        return _distinct(one for one in found if not self._adds_nothing(one, file))

    def _adds_nothing(self, influence: Influence, file: int) -> bool:
        """Whether the giver declares only the very thing that the file means already."""
        giver, name = influence.spans[0].start.node, influence.name
        if influence.is_at_instantiation or giver not in self.codebase.names:
            return False
        if self.facts.traits.is_source(giver) and (
            self._only_defines(giver, name, giver) or self._only_defines(giver, name, file)
        ):
            return True
        given, own = (self._declared_in(one).get(name, set()) for one in (giver, file))
        if given and own and self._is_only_taken_from_std(name, giver, file):
            return True
        if not given or not given <= own:
            return False
        if all(one.kind == Kind.ALIAS and _is_a_using_declaration(one) for one in given):
            return True
        names = self.codebase.names
        is_shared = all(name not in names[one].internal for one in (giver, file))
        overloads = self._overloads_in(giver)[name]
        are_functions = all(one.kind == Kind.FUNCTION for one in given)
        return is_shared and are_functions and overloads <= self._overloads_in(file)[name]

    def _is_only_taken_from_std(self, name: str, *files: int) -> bool:
        """Whether these files and all headers declare the name only as in `using std::string`."""
        declarers = *files, *self.codebase.declarations.declarers(name)
        return all(
            one.kind == Kind.ALIAS and one.mentioned == [STD + name]
            for file in declarers
            for one in self._declared_in(file).get(name, ())
        )

    def _defines_what_a_header_declares(self, source: int, name: str, reader: int) -> bool:
        """The header is one that `reader` has."""
        given = self._declared_in(source).get(name)
        if not given or name in self.codebase.names[source].internal:
            return False
        found = self.codebase.declarations.within(name, self.facts.graph.reach[reader].every)
        declared = [(file, one) for file, one in found if file not in (source, reader)]
        meanings = {(one.kind, one.scope) for _, one in declared}
        overloads = set[str]().union(*(self._overloads_in(file)[name] for file, _ in declared))
        return self._overloads_in(source)[name] <= overloads and all(
            one.kind in (Kind.FUNCTION, Kind.VALUE) and (one.kind, one.scope) in meanings
            for one in given
        )

    def _by_name(self, file: int) -> dict[str, set[Declaration]]:
        found = defaultdict(set)
        for one in self.codebase.names[file].declarations:
            if one.kind not in (Kind.MEMBER, Kind.MEMBER_ALIAS, Kind.MACRO):
                found[one.name].add(one)
        return dict(found)

    def _overloads_by_name(self, file: int) -> defaultdict[str, set[str]]:
        found = defaultdict(set)
        for overload in self.codebase.names[file].overloads:
            found[overload.partition("(")[0]].add(overload)
        return found

    @cached_property
    def emitters(self) -> dict[str, BitMap]:
        """For each function, variable and class with code, the sources that define it."""
        found: dict[str, BitMap] = defaultdict(BitMap)
        classes = self.codebase.declarations.classes
        for unit in self.units & self._givers:
            names = self.codebase.names[unit]
            owners = (one for one in names.declarations if one.kind == Kind.EXTENSION)
            has_members = classes & names.references[Use.BY_VALUE] if any(owners) else set()
            for name in names.emitted | has_members:
                found[name].add(unit)
        return dict(found)

    def starters_behind(self, quiet: BitMap) -> dict[int, int]:
        """For each source, a number for the self-enrolling sources that it may link in.

        The sources in `quiet` are known to enrol nothing.
        """
        starters = sum(
            1 << place
            for place, unit in enumerate(self.units & self._givers)
            if unit not in quiet and self.starting.is_for_its_effect(unit)
        )
        return {unit: bits & starters for unit, bits in self._linked_in.items()} if starters else {}

    @cached_property
    def _linked_in(self) -> dict[int, int]:
        """For each source, those that it may link in, with a bit for each."""
        units = list(self.units & self._givers)
        places = {unit: place for place, unit in enumerate(units)}
        children = []
        for unit in units:
            uses = self.facts.needs.uses_of(unit)
            named = (uses.named | uses.behind.keys()) & self.emitters.keys() - {"main"}
            children.append({places[other] for name in named for other in self.emitters[name]})
        return dict(zip(units, reach_as_bits(children), strict=True))


def _distinct(influences: Iterable[Influence]) -> list[Influence]:
    return sorted(set(influences), key=lambda one: (one.name, one.spans[0].start, one.places))


def _is_a_using_declaration(alias: Declaration) -> bool:
    return alias.name in alias.mentioned or STD + alias.name in alias.mentioned
