"""The rules that keep sources out of one group, such as name clashes and ODR violations.

They only save time: the proof would find the same problems by compiling.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.cpp.effects import is_about_warnings
from doxtrend.pipeline.cpp.names import MEMBER_KINDS, Action, Declaration, Kind, Names, Use

# No source of the first set may share a group with one of the second.
Clash = tuple[BitMap, BitMap, str]

_DEFINED_ONCE = (Kind.CLASS, Kind.ENUM)


def settings_of(facts: Facts, source: int) -> frozenset[str]:
    """The macros and pragmas that a source sets above one of its includes, as if for a header."""
    events = facts.codebase.events_in_force(source)
    last = max((event.line for event in events if event.action == Action.INCLUDE), default=0)
    above = (event for event in events if event.line < last and event.action != Action.INCLUDE)
    subjects = (event.subject for event in above if not is_about_warnings(event.subject))
    return frozenset(name for subject in subjects for name in subject.split())


def clashes(facts: Facts, reads: Mapping[int, BitMap]) -> Iterator[Clash]:
    """Yields the clashes among sources. `reads` has the nodes that each source reads."""
    names = facts.codebase.names
    sources = {source: names[source] for source in reads if source in names}
    yield from _of_declarations(sources)
    mentions = cache(lambda file: set[str]().union(*names[file].references.values()))
    readers: dict[int, BitMap] = defaultdict(BitMap)
    for source in sources:
        for file in filter(names.__contains__, reads[source]):
            readers[file].add(source)
    yield from _of_macros(facts, sources, readers)
    for file, having in readers.items():
        if len(having) < 2:
            continue
        if file in sources:
            yield BitMap([file]), having, f"one includes {facts.shown(file)}"
        # Two sources that have a file through the same guarded file read it only once.
        parents = [names[one] for one in facts.graph.parents[file] if one in readers]
        is_read_once = names[file].is_guarded or (len(parents) == 1 and parents[0].is_guarded)
        if not is_read_once and any(one.kind in _DEFINED_ONCE for one in names[file].declarations):
            yield having, having, f"{facts.shown(file)} has no include guard"
        for state in sorted(names[file].own_state):
            is_used_inside = state in names[file].of(Use.IN_BODY)
            users = BitMap(s for s in having if is_used_inside or state in mentions(s))
            yield users, users, f"{state} in {facts.shown(file)} is static, and would be shared"


def _of_declarations(sources: Mapping[int, Names]) -> Iterator[Clash]:
    """Yields a clash where two sources declare one name, as a class or as internal."""
    declarers: dict[tuple[str, str], BitMap] = defaultdict(BitMap)
    owners: dict[tuple[str, str], BitMap] = defaultdict(BitMap)
    for source, names in sources.items():
        for one in filter(_is_at_namespace_scope, names.declarations):
            key = one.scope, one.name
            declarers[key].add(source)
            if one.name in names.internal or one.kind in _DEFINED_ONCE or key == ("", "main"):
                owners[key].add(source)
    for key, owning in sorted(owners.items()):
        if len(declarers[key]) > 1:
            yield owning, declarers[key], f"both declare {key[1]}"


def _is_at_namespace_scope(one: Declaration) -> bool:
    unnamed = (Kind.MACRO, Kind.NAMESPACE, Kind.USING_DIRECTIVE, Kind.EXTENSION, Kind.FORWARD)
    return bool(one.name) and one.kind not in (*MEMBER_KINDS, *unnamed)


def _of_macros(
    facts: Facts, sources: Mapping[int, Names], readers: Mapping[int, BitMap]
) -> Iterator[Clash]:
    """Yields a clash where a macro that one source leaves defined would change another."""
    definers: dict[str, BitMap] = defaultdict(BitMap)
    leavers: dict[str, BitMap] = defaultdict(BitMap)
    for source in sources:
        events = facts.codebase.events_in_force(source)
        macros = (one for one in events if one.action in (Action.DEFINE, Action.UNDEF))
        last = {name: event.action for event in macros for name in event.subject.split()}
        for macro, action in last.items():
            definers[macro].add(source)
            if action == Action.DEFINE:
                leavers[macro].add(source)
    users: dict[str, BitMap] = defaultdict(BitMap)
    for file, having in readers.items() if leavers else ():
        names = facts.codebase.names[file]
        words = {one.name for one in names.declarations}.union(*names.references.values())
        for macro in words & leavers.keys():
            users[macro] |= having
    for macro, using in sorted(users.items()):
        yield (
            leavers[macro],
            using - definers[macro],
            f"one has a macro {macro} that the other uses",
        )
