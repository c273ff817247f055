"""The rules that keep two sources out of one group."""

from collections import defaultdict
from collections.abc import Iterator

from pyroaring import BitMap

from doxtrend.pipeline.advice.ordering.influence import Cause, Influence, places_of_code
from doxtrend.pipeline.advice.ordering.order import Stretch, Units, as_flags
from doxtrend.pipeline.advice.unity.knowledge import Knowledge
from doxtrend.pipeline.advice.unity.rules.influences import conflicts_of
from doxtrend.pipeline.advice.unity.rules.rule import Company, Conflict
from doxtrend.pipeline.cpp.names import is_like_a_macro

# Few libraries survive the macros of X11, such as `None` and `Bool`, so no proof need try.
_OF_X11 = "<X11/"


def rival_names(known: Knowledge, company: Company) -> Iterator[Conflict]:
    """A declaration or a using-directive of one would clash with a name of the other, or hide it.

    a.cpp:   static int pick(int) { return 1; }
             int a() { return pick(0); }
    b.cpp:   static int pick(long) { return 0; }
             int b() { return pick(0); }
    """
    for file in _files_of(known, company):
        yield from conflicts_of(known, company, known.by_declarations(file))


def macros_and_pragmas(known: Knowledge, company: Company) -> Iterator[Conflict]:
    """One leaves a macro or a pragma for the other, or reads a header under one first.

    depth.h: #ifndef DEPTH
             #define DEPTH 0
             #endif
    a.cpp:   #define DEPTH 5
             #include "depth.h"
    b.cpp:   #include "depth.h"
             int b() { return DEPTH; }
    """
    read = company.readings.read
    for file in _files_of(known, company):
        yield from conflicts_of(known, company, known.by_directives(file))
    yield from conflicts_of(known, company, known.on_the_system)
    heard: dict[Stretch, BitMap] = defaultdict(BitMap)
    for span, audience, cause, name in known.broadcasts:
        if span.start.node not in read:
            continue
        takers = (audience & read & known.with_code) - heard[span] - BitMap([span.start.node])
        if span.end:
            takers &= known.facts.graph.reach[span.start.node].every
        # A macro that is meant for a library has an influence of its own.
        if cause == Cause.DEFINE and any(map(is_like_a_macro, (name, *name.split("_")))):
            takers -= known.facts.library.understood
        heard[span] |= takers
        places = (
            p for taker in takers for p in places_of_code(known.codebase, known.layout, taker)
        )
        yield from conflicts_of(
            known, company, (Influence((span,), (p,), cause, name) for p in places)
        )


def state_in_a_header(known: Knowledge, company: Company) -> Iterator[Conflict]:
    """Each source has its own copy of a header's static variable, and a group would have one.

    calls.h: #pragma once
             static int calls;
    a.cpp:   #include "calls.h"
             void a() { ++calls; }
    b.cpp:   #include "calls.h"
             int b() { return calls; }
    """
    readings, library = company.readings, known.facts.library
    files = _files_of(known, company)
    for file in files:
        if state := known.codebase.names[file].own_state:
            reason = f"{min(state)} in {known.facts.shown(file)} is static, and would be shared"
            yield Conflict(readings.readers(file), readings.readers(file), reason)
    for file in library.files_behind(readings.read):
        for name in sorted(library.names[file].own_state):
            naming = (f for f in files if name in known.facts.needs.of_libraries.words_of(f).whole)
            users = readings.readers_of_any(naming)
            yield Conflict(users, users, f"{name} in {library.shown(file)} would be shared")


def header_without_a_guard(known: Knowledge, company: Company) -> Iterator[Conflict]:
    """A group would read it twice.

    point.h: struct Point { int x; };
    a.cpp:   #include "point.h"
    b.cpp:   #include "point.h"
    """
    names, readings = known.codebase.names, company.readings
    for file in _files_of(known, company):
        if names[file].may_be_read_twice:
            continue
        # Two sources that have it through the same guarded file read it only once.
        parents = [one for one in known.facts.graph.parents.get(file, ()) if one in readings.read]
        if len(parents) != 1 or not known.is_read_once(parents[0]):
            reason = f"{known.facts.shown(file)} has no guard"
            yield Conflict(readings.readers(file), readings.readers(file), reason)


def library_beside_other_code(known: Knowledge, company: Company) -> Iterator[Conflict]:
    """The library of one has a macro, a name or an operator that would bear on the other.

    a.cpp:   #include <curses.h>
    b.cpp:   int timeout(int a, int b) { return a + b; }
    """
    readings, library = company.readings, known.facts.library
    for file in library.files_behind(readings.read):
        for nodes, clause in known.clashes_of(file):
            if nodes is not None:  # What the file does at start-up stays in the same program.
                having = readings.readers_of_any(library.bringers(file) & readings.read)
                lacking = readings.readers_of_any(nodes & readings.read) & ~having
                yield Conflict(having, lacking, clause, is_doubt=True)
        if macro := library.everyday_macros.get(file):
            yield from _of_everyday_macro(known, company, file, macro)
    yield from _of_unknown_libraries(known, company)


def member_of_an_archive(known: Knowledge, company: Company) -> Iterator[Conflict]:
    """A linker takes a group whole, and with it all that any of its sources needs.

    a.cpp:   int plugin();
             int a() { return plugin(); }
    b.cpp:   int b() { return 0; }
    c.cpp:   int enrol();
             static int number = enrol();
             int plugin() { return 1; }
    """
    names = known.codebase.names
    is_a_program = any("main" in names[unit].emitted for unit in company.units if unit in names)
    if is_a_program or company.is_linked_whole:
        return
    behind = known.starters_behind(company.quiet or BitMap())
    alike: dict[int, Units] = defaultdict(int)
    for place, unit in enumerate(company.units):
        alike[behind.get(unit, 0)] |= 1 << place
    everyone, reason = sum(alike.values()), "they link in different code that runs at start-up"
    for units in alike.values():
        yield Conflict(units, everyone & ~units, reason, is_doubt=company.quiet is None)


def _of_everyday_macro(
    known: Knowledge, company: Company, file: int, macro: str
) -> Iterator[Conflict]:
    """It breaks another library that a later source reads, even if that has the macro after it."""
    readings, library = company.readings, known.facts.library
    having = readings.readers_of_any(library.bringers(file) & readings.read)
    for node in library.externals & readings.read:
        if library.family_of(library.tops[node]) != library.family_of(file):
            readers = readings.readers(node)
            reason = f"{library.shown(file)} defines {macro}"
            yield Conflict(having & ~readers, readers, reason, is_doubt=True)
            if library.shown(file).startswith(_OF_X11):
                for place in as_flags(having & ~readers, readings.count).nonzero()[0].tolist():
                    later = readers >> place << place
                    yield Conflict(1 << place, later, reason)


def _of_unknown_libraries(known: Knowledge, company: Company) -> Iterator[Conflict]:
    readings = company.readings
    everyone = (1 << readings.count) - 1
    unknown = (known.codebase.foreign & known.facts.traits.unreadable) | (
        known.layout.may_bring_a_library
    )
    for node in unknown & readings.read:
        having = readings.readers(node)
        reason = f"the names of {known.facts.shown(node)} are not all known"
        yield Conflict(having, everyone & ~having, reason, is_doubt=True)


def _files_of(known: Knowledge, company: Company) -> list[int]:
    return [node for node in company.readings.read if node in known.codebase.names]
