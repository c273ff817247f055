"""The rules that look at the include itself, before anything is planned."""

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.judgement import NEEDED, UNKNOWN
from doxtrend.pipeline.advice.project import Include
from doxtrend.pipeline.advice.rules.rule import Objection, reason_if, rule
from doxtrend.pipeline.cpp.names import Kind, Use
from doxtrend.pipeline.cpp.standard_headers import C_HEADERS
from doxtrend.pipeline.model.languages import is_own_header, is_precompiled_header

_FOR_THE_LANGUAGE = {"initializer_list", "compare", "coroutine", "version", "ciso646", "iso646.h"}


@rule(Include, UNKNOWN)
def includer_without_listing(facts: Facts, include: Include) -> Objection:
    """Doxygen has listed no code of the includer, or that code is not C or C++.

    a.h:     #include <vector> // stays
             these words are no code
    """
    has_names = include.includer in facts.project.names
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
    pragmas, (includer, included) = facts.project.iwyu_pragmas, include[:2]
    path = f"/{facts.project.labels[includer]}"
    is_facade = any(path.endswith(f"/{name}") for name in pragmas.get((included, "private"), ()))
    word = "always_keep" if (included, "always_keep") in pragmas else is_facade and "private"
    return reason_if(include.pragma or word, f"an IWYU pragma says {include.pragma or word}")


@rule(Include, NEEDED)
def own_header(facts: Facts, include: Include) -> Objection:
    """A source checks its definitions against its header.

    a.h:     int a();
    a.cpp:   #include "a.h" // stays
    """
    labels, (includer, included) = facts.project.labels, include[:2]
    is_own = included < facts.project.files and is_own_header(labels[includer], labels[included])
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
    is_inside = include.spelled in facts.project.names[include.includer].pasted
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
    """It is a library's header, or one that could not be scanned.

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
    project, node = facts.project, include.included
    is_asked_for = node >= project.files and project.labels[node] in _FOR_THE_LANGUAGE
    return reason_if(is_asked_for, "the language can use it without a name")


@rule(Include, UNKNOWN)
def before_a_c_library(facts: Facts, include: Include) -> Objection:
    """A C library's header may expect a standard header before it.

    a.c:     #include <stdio.h> // stays
             #include <jpeglib.h>
    """
    project, last = facts.project, facts.traits.last_c_library.get(include.includer)
    is_of_c = include.included >= project.files and project.labels[include.included] in C_HEADERS
    if is_of_c and last and (include.line or 0) < (last.line or 0):
        return f"{facts.shown(last.included)} may rely on it"
    return None


@rule(Include, NEEDED)
def precompiled_header(facts: Facts, include: Include) -> Objection:
    """A compiler may demand this include.

    pch.h:   int common();
    a.cpp:   #include "pch.h" // stays
    """
    is_one = is_precompiled_header(facts.project.labels[include.included])
    return reason_if(is_one, "it is a precompiled header")


@rule(Include, NEEDED)
def configuration_header(facts: Facts, include: Include) -> Objection:
    """Its macros choose branches, in the project or in system headers.

    setup.h: #define _GNU_SOURCE
    a.c:     #include "setup.h" // stays
    """
    traits, header = facts.traits, include.included
    is_one = header in traits.feature_headers or header in traits.configurations
    return reason_if(is_one, "it is a configuration header, which an #if depends on")


@rule(Include, NEEDED)
def only_extensions(facts: Facts, include: Include) -> Objection:
    """Nothing in it has a name, so it is included for what has none.

    equal.h: bool operator==(Key, Key);
    a.cpp:   #include "equal.h" // stays
    """
    names = facts.project.names.get(include.included)
    kinds = {declared.kind for declared in names.declarations} if names else set()
    return reason_if(
        kinds - {Kind.NAMESPACE, Kind.FORWARD} == {Kind.EXTENSION},
        "it gives only operators, specialisations or definitions of members",
    )


@rule(Include, NEEDED)
def implementation(facts: Facts, include: Include) -> Objection:
    """Without it all still compiles, and then fails to link.

    api.h:   extern int calls;
    data.h:  int calls = 0;
    a.cpp:   #include "data.h" // stays
    """
    traits, names = facts.traits, facts.project.names.get(include.included)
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
    own, names = facts.project.names[include.includer], facts.project.names.get(include.included)
    if not names:
        return None
    switches = {d.name for d in own.declarations if d.kind == Kind.MACRO} & names.of(Use.TESTED)
    if switches and (switches := switches - {d.name for d in names.declarations}):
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
def header_with_an_effect(facts: Facts, include: Include) -> Objection:
    """It has a pragma, an #undef, an attribute, an object or a macro call that may do something.

    wire.h:  struct Tag {};
             #pragma pack(1)
    a.cpp:   #include "wire.h" // stays
             struct Frame { char kind; int size; };
    """
    effect = facts.traits.effects.get(include.included)
    return effect and effect[0].explained(effect[1], facts.shown(include.included))
