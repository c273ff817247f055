"""The rules that keep one source out of every group."""

from collections.abc import Iterator

from pyroaring import BitMap

from doxtrend.pipeline.advice.unity.knowledge import Knowledge
from doxtrend.pipeline.advice.unity.rules.rule import Source
from doxtrend.pipeline.cpp.names import OPERATOR, Kind
from doxtrend.pipeline.model.languages import is_unity_file

_OF_THE_UNIT = frozenset(("__COUNTER__", "__BASE_FILE__", "__INCLUDE_LEVEL__"))


def not_understood(known: Knowledge, source: Source) -> Iterator[str]:
    """The names or the includes of the source, or of a file that it reads, are not all known.

    a.cpp:   #define OPEN namespace a {
             OPEN int a(); }
    b.cpp:   int b();
    """
    for file in source.read:
        if file >= known.codebase.files:
            break
        names = known.codebase.names.get(file)
        is_unread = names is None or not (names.is_understood or names.is_guarded)
        if is_unread or file in known.layout.with_unknown_includes:
            yield f"the code of {known.facts.shown(file)} is not all known"


def included_elsewhere(known: Knowledge, source: Source) -> Iterator[str]:
    """Another source includes it, so a group could have it twice.

    a.cpp:   static inline int a() { return 1; }
    b.cpp:   #include "a.cpp"
    """
    parents = known.facts.graph.parents.get(source.node, ())
    others = [file for file in parents if not is_unity_file(known.codebase.labels[file])]
    if others:
        yield f"{known.facts.shown(min(others))} includes it"


def runs_at_start_up(known: Knowledge, source: Source) -> Iterator[str]:
    """A group would run its code at another point of the start-up, or link it where none did.

    a.cpp:   int enrol();
             static int number = enrol();
    b.cpp:   int b();
    """
    for file in source.read:
        for cause in known.starting.causes_in(file):
            yield f"{cause} in {known.facts.shown(file)} may run code at start-up"


def knows_its_unit(known: Knowledge, source: Source) -> Iterator[str]:
    """It has a macro whose value depends on what else the unit holds.

    a.cpp:   int a() { return __COUNTER__; }
    b.cpp:   int b() { return __COUNTER__; }
    """
    for file in source.read:
        if file in known.codebase.names:
            uses = known.facts.needs.uses_of(file)
            # Headers often test whether there is a counter, and then leave it alone.
            tested = (uses.tested & _OF_THE_UNIT) - {"__COUNTER__"}
            if found := (uses.whole & _OF_THE_UNIT) | tested:
                yield f"{known.facts.shown(file)} uses {min(found)}"


def own_operator(known: Knowledge, source: Source) -> Iterator[str]:
    """It has an operator or a specialisation that no header declares, which others would find.

    t.h:     #pragma once
             struct T { operator int() const { return 1; } };
    a.cpp:   #include "t.h"
             static int operator+(T, int) { return 0; }
             int a() { return T() + 1; }
    b.cpp:   #include "t.h"
             int b() { return T() + 1; }
    """
    names = known.codebase.names
    own = names[source.node]
    headers_with = known.codebase.declarations.declarers
    # No other source can call for what is about one of these.
    private = {
        one.name
        for one in own.declarations
        if one.kind in (Kind.CLASS, Kind.ENUM)
        or (one.kind == Kind.FUNCTION and not headers_with(one.name))
    }
    extensions = [one for one in own.declarations if one.kind == Kind.EXTENSION and one.head]
    in_headers = known.codebase.declarations.extensions
    headers = source.read - BitMap([source.node]) if extensions else BitMap()
    declared = [set(one.mentioned) for f in headers for one in in_headers.get(f, ())]
    members = known.codebase.declarations.members
    for one in extensions:
        # A class may declare it as a member or as a friend.
        is_of_a_class = one.head == OPERATOR and "operator_" not in own.internal
        is_of_a_class &= any("operator_" in members.get(name, ()) for name in one.mentioned)
        is_declared = is_of_a_class or set(one.mentioned) in declared
        if private.isdisjoint(one.mentioned) and not is_declared:
            yield f"no header declares its {one.head}"


def replaceable(known: Knowledge, source: Source) -> Iterator[str]:
    """Another source defines a function of it too, so a linker may take that one in its place.

    a.cpp:   int hook() { return 0; }
    b.cpp:   int b();
    c.cpp:   int hook() { return 1; }
    """
    names = known.codebase.names
    own = names[source.node]
    for one in own.declarations:
        if one.name not in own.emitted or one.name == "main" or one.kind != Kind.FUNCTION:
            continue
        overloads = {text for text in own.overloads if text.startswith(f"{one.name}(")}
        for other in known.emitters[one.name]:
            theirs = names[other]
            if other != source.node and one in theirs.declarations and overloads & theirs.overloads:
                yield f"{known.facts.shown(other)} defines {one.name} too"
