"""The rules that look at the include itself, before anything is planned."""

from doxtrend.pipeline.advice.codebase import Include
from doxtrend.pipeline.advice.cuts.rules.rule import NEEDED, UNKNOWN, Objection, reason_if, rule
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.cpp.names import Action, Kind, Use, is_feature_macro
from doxtrend.pipeline.cpp.words import C_HEADERS
from doxtrend.pipeline.model.languages import is_own_header, is_precompiled_header

_FOR_THE_LANGUAGE = {"initializer_list", "compare", "coroutine", "version", "ciso646", "iso646.h"}


@rule(Include, UNKNOWN)
def includer_without_listing(facts: Facts, include: Include) -> Objection:
    """Doxygen has listed no code of the includer, or that code is not C or C++.

    a.h:     #include <vector> // stays
             these words are no code
    """
    has_names = include.includer in facts.codebase.names
    return reason_if(not has_names, f"{facts.shown(include.includer)} has no listing of its code")


@rule(Include, UNKNOWN)
def forced_include(facts: Facts, include: Include) -> Objection:
    """A flag of the compiler makes the include, so there is no line to cut.

    flags:   -include vector
    a.cpp:   int a;
    """
    return reason_if(include.line is None, f"no line of {facts.shown(include.includer)} has it")


@rule(Include, NEEDED)
def iwyu_keeps_it(facts: Facts, include: Include) -> Objection:
    """A pragma on the line says `keep` or `export`, or one in the header says so for it.

    a.h:     // IWYU pragma: always_keep
             int a();
    b.cpp:   #include "a.h" // stays
    """
    pragmas, (includer, included) = facts.codebase.iwyu_pragmas, include[:2]
    path = f"/{facts.codebase.labels[includer]}"
    is_facade = any(path.endswith(f"/{name}") for name in pragmas.get((included, "private"), ()))
    word = "always_keep" if (included, "always_keep") in pragmas else is_facade and "private"
    return reason_if(include.pragma or word, f"an IWYU pragma says {include.pragma or word}")


@rule(Include, NEEDED)
def own_header(facts: Facts, include: Include) -> Objection:
    """A source checks its definitions against its header.

    a.h:     int a();
    a.cpp:   #include "a.h" // stays
    """
    labels, (includer, included) = facts.codebase.labels, include[:2]
    is_own = included < facts.codebase.files and is_own_header(labels[includer], labels[included])
    return reason_if(is_own, "it is the source's own header")


@rule(Include, UNKNOWN)
def under_a_condition(_: Facts, include: Include) -> Objection:
    """Only one configuration is known.

    a.cpp:   #ifndef SMALL
             #include <vector> // stays
             #endif
    """
    return reason_if(include.is_conditional, "it is under an #if, and so for some builds only")


@rule(Include, NEEDED)
def umbrella_header(facts: Facts, include: Include) -> Objection:
    """The includer declares nothing, and is there for what it includes.

    all.h:   #include <vector> // stays
    """
    is_umbrella = facts.traits.is_umbrella(include.includer)
    return reason_if(is_umbrella, f"{facts.shown(include.includer)} is an umbrella header")


@rule(Include, NEEDED)
def pasted_text(facts: Facts, include: Include) -> Objection:
    """The included text is part of a list, a class or a function.

    sizes.h: 1, 2, 3
    a.cpp:   int sizes[] = {
             #include "sizes.h" // stays
             };
    """
    is_inside = include.spelled in facts.codebase.names[include.includer].pasted
    return reason_if(
        is_inside or facts.traits.is_textual(include.included), "its text is pasted in"
    )


@rule(Include, UNKNOWN)
def pasted_includer(facts: Facts, include: Include) -> Objection:
    """The includer does not compile alone.

    a.inl:   #include <vector> // stays
             int a;
    """
    file = include.includer
    is_pasted = facts.traits.is_textual(file) and not facts.traits.is_source(file)
    return reason_if(is_pasted, f"{facts.shown(file)} is pasted into other files")


@rule(Include, UNKNOWN)
def unknown_header(facts: Facts, include: Include) -> Objection:
    """The header is of a library that no compiler was asked about, or could not be scanned.

    a.cpp:   #include <zlib.h> // stays
    """
    is_unknown = include.included in facts.traits.unreadable
    return reason_if(is_unknown, f"the names of {facts.shown(include.included)} are not known")


@rule(Include, UNKNOWN)
def header_of_the_language(facts: Facts, include: Include) -> Objection:
    """The compiler itself asks for some headers.

    a.cpp:   #include <initializer_list> // stays
             auto numbers = {1, 2};
    """
    codebase, node = facts.codebase, include.included
    is_asked_for = node >= codebase.files and codebase.labels[node] in _FOR_THE_LANGUAGE
    return reason_if(is_asked_for, "the language can use it without a name")


@rule(Include, UNKNOWN)
def before_a_c_library(facts: Facts, include: Include) -> Objection:
    """A C library's header may expect a standard header before it, or another of C.

    a.c:     #include <stdio.h> // stays
             #include <jpeglib.h>
    """
    codebase, last = facts.codebase, facts.traits.last_c_library.get(include.includer)
    node = include.included
    is_of_c = node >= codebase.files and (
        codebase.labels[node] in C_HEADERS or facts.traits.is_of_a_c_library(node)
    )
    if is_of_c and last and (include.line or 0) < (last.line or 0):
        return f"{facts.shown(last.included)} may rely on it"
    return None


@rule(Include, NEEDED)
def precompiled_header(facts: Facts, include: Include) -> Objection:
    """A compiler may demand this include.

    pch.h:   int common();
    a.cpp:   #include "pch.h" // stays
    """
    is_one = is_precompiled_header(facts.codebase.labels[include.included])
    return reason_if(is_one, "it is a precompiled header")


@rule(Include, NEEDED)
def configuration_header(facts: Facts, include: Include) -> Objection:
    """The header's macros choose branches, in the project or in system headers.

    setup.h: #define _GNU_SOURCE
    a.c:     #include "setup.h" // stays
    """
    traits, header = facts.traits, include.included
    is_one = header in traits.feature_headers or header in traits.configurations
    return reason_if(is_one, "it is a configuration header, which an #if depends on")


@rule(Include, NEEDED)
def only_extensions(facts: Facts, include: Include) -> Objection:
    """The header declares only things without a name, such as operators, and is included for them.

    equal.h: bool operator==(Key, Key);
    a.cpp:   #include "equal.h" // stays
    """
    names = facts.codebase.names.get(include.included)
    kinds = {declared.kind for declared in names.declarations} if names else set()
    return reason_if(
        kinds - {Kind.NAMESPACE, Kind.FORWARD} == {Kind.EXTENSION},
        "it gives only operators, specialisations or definitions of members",
    )


@rule(Include, NEEDED)
def implementation(facts: Facts, include: Include) -> Objection:
    """The header has definitions. Without it the code still compiles, and then fails to link.

    api.h:   extern int calls;
    data.h:  int calls = 0;
    a.cpp:   #include "data.h" // stays
    """
    traits, names = facts.traits, facts.codebase.names.get(include.included)
    emitted = names.emitted if names and traits.is_source(include.includer) else ()
    linked = [name for name in emitted if name == "main" or traits.declarer_counts[name] > 1]
    return f"it defines {min(linked)}, which other files link to" if linked else None


@rule(Include, NEEDED)
def switched_by_the_includer(facts: Facts, include: Include) -> Objection:
    """The includer turns a part of the header on.

    one.h:   #ifdef ONE_IMPLEMENTATION
             int one() { return 1; }
             #endif
    a.cpp:   #define ONE_IMPLEMENTATION
             #include "one.h" // stays
    """
    codebase, line = facts.codebase, include.line or 0
    own = codebase.names[include.includer]
    defines = (e.subject for e in own.events if e.action == Action.DEFINE and e.line < line)
    if not (above := {name for names in defines for name in names.split()}):
        return None
    reach = facts.graph.reach[include.included].every
    below = [codebase.names[f] for f in reach if f in codebase.names and f != include.includer]
    switches = above.intersection(name for names in below for name in names.of(Use.TESTED))
    if switches:  # A header that has a default for the macro is only configured by it.
        switches -= {one.name for names in below for one in names.declarations}
    if not switches and reach.intersect(codebase.foreign):
        # A macro that no code of the project mentions is there for a library.
        switches = {n for n in above - facts.traits.mentioned_macros if not is_feature_macro(n)}
    if switches:
        return f"{facts.shown(include.includer)} defines {min(switches)} for it"
    return None


@rule(Include, NEEDED)
def used(facts: Facts, include: Include) -> Objection:
    """A file includes what it uses, though another route may bring that too.

    a.cpp:   #include <vector> // stays
             std::vector<int> all;
    """
    includer, included = include[:2]
    by_provider = facts.needs.by_provider(includer)
    left = facts.graph.reach_without(includer, include, {}).every
    needs = [
        need
        for need in by_provider.get(included, ())
        if facts.is_same(need.provider, included)
        and not facts.can_declare(includer, need)
        and (need.only_with is None or left.intersect(need.only_with))
        and includer not in need.any_of
        and not need.is_namespace
    ]
    if facts.traits.is_umbrella(included):
        below = facts.graph.reach[included].every - left
        needs += [n for node in below for n in by_provider.get(node, ()) if not n.declaration]
    return [need for need in needs if not need.is_namespace] or needs


@rule(Include, UNKNOWN)
def generated_includer(facts: Facts, include: Include) -> Objection:
    """The tool that has written the file would undo the edit.

    a.cpp:   // Generated by the schema compiler. DO NOT EDIT!
             #include <vector> // stays
    """
    is_generated = include.includer in facts.codebase.generated
    return reason_if(is_generated, f"{facts.shown(include.includer)} is generated")


@rule(Include, UNKNOWN)
def in_a_cycle(facts: Facts, include: Include) -> Objection:
    """What a file in a cycle sees depends on where the cycle was entered.

    a.h:     #include "b.h" // stays
             int a();
    b.h:     #include "a.h"
             int b();
    """
    is_in_cycle = facts.graph.is_in_cycle(include.includer)
    return reason_if(is_in_cycle, f"{facts.shown(include.includer)} is in a cycle")


@rule(Include, UNKNOWN)
def includer_counts_its_lines(facts: Facts, include: Include) -> Objection:
    """An edit moves the lines below it, and the code computes with their numbers.

    a.cpp:   #include <vector> // stays
             int id = __LINE__;
    """
    return line_numbers_of(facts, include.includer)


def line_numbers_of(facts: Facts, file: int) -> str | None:
    names = facts.codebase.names[file]
    words = names.of(Use.BY_VALUE) | names.of(Use.IN_BODY) | names.of(Use.TESTED)
    counting = words & facts.traits.line_number_macros
    if "__LINE__" in words and "__FILE__" not in words:
        counting.add("__LINE__")
    return f"an edit of {facts.shown(file)} would change {min(counting)}" if counting else None


@rule(Include, UNKNOWN)
def header_with_an_effect(facts: Facts, include: Include) -> Objection:
    """The header has a pragma, #undef, attribute, object or macro call that may do something.

    wire.h:  struct Tag {};
             #pragma pack(1)
    a.cpp:   #include "wire.h" // stays
             struct Frame { char kind; int size; };
    """
    effect = facts.traits.effects.get(include.included)
    return effect and effect[0].explained(effect[1], facts.shown(include.included))
