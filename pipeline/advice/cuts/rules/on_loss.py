"""The rules that look at what each file would no longer get, or get later than before."""

from pyroaring import BitMap

from doxtrend.pipeline.advice.cuts.rules.on_repair import place_matters
from doxtrend.pipeline.advice.cuts.rules.rule import (
    NEEDED,
    UNKNOWN,
    Breakage,
    Loss,
    Objection,
    Visit,
    WholeCut,
    reason_if,
    rule,
)
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.need import Route, met_too_late
from doxtrend.pipeline.cpp.names import Use


@rule(Visit, UNKNOWN)
def unknown_file_above(facts: Facts, visit: Visit) -> Objection:
    """Without a file's code, even the order of its includes is unknown, and may matter.

    a.h:     #include <vector> // stays
             int a();
    b.cpp:   #include "a.h"
             #include CHOSEN_BY_THE_BUILD
    """
    codebase, file = facts.codebase, visit.file
    is_losing = not codebase.is_certain[file] and visit.after != facts.graph.reach[file]
    if file not in codebase.names or is_losing:
        return f"{facts.shown(file)} reaches it, and its code or includes are not known"
    return None


@rule(Loss, UNKNOWN)
def unknown_header_below(facts: Facts, loss: Loss) -> Objection:
    """Any name may come from a header whose names are not known.

    zip.h:   #include <zlib.h>
             int zip();
    a.cpp:   #include "zip.h" // stays
    """
    if unreadable := loss.gone & facts.traits.unreadable:
        return f"it also brings {facts.shown(unreadable.min())}, whose names are not known"
    return None


@rule(Loss, NEEDED)
def feature_macros_below(facts: Facts, loss: Loss) -> Objection:
    """A macro that changes what system headers declare would go.

    setup.h: #define _GNU_SOURCE
    app.h:   #include "setup.h"
             int app(void);
    a.c:     #include "app.h" // stays
    """
    if features := loss.lost & facts.traits.feature_headers:
        return f"it brings the configuration header {facts.shown(features.min())}"
    return None


@rule(Loss, UNKNOWN)
def effect_below(facts: Facts, loss: Loss) -> Objection:
    """A header further down may do something without a name.

    png.h:   struct Png {};
             REGISTER(Png);
    image.h: #include "png.h"
             int image();
    a.cpp:   #include "image.h" // stays
    """
    for node in loss.lost & facts.traits.with_effects:
        effect, name = facts.traits.effects[node]
        if effect.is_on_later_code or facts.traits.is_source(loss.file):
            return effect.explained(name, facts.shown(node))
    return None


@rule(Loss, UNKNOWN)
def library_with_an_effect(facts: Facts, loss: Loss) -> Objection:
    """A library's header may have a static initialiser, define a symbol, or leave a pragma.

    installed/png.h: int add_format(const char* name);
                     static int png = add_format("png");
    a.cpp:   #include <png.h> // stays
    """
    if not facts.traits.is_source(loss.file):
        return None
    effects = facts.library_effects
    return next((effects[file] for file in _files_lost(facts, loss) if file in effects), None)


@rule(Loss, UNKNOWN)
def library_tested_by_another(facts: Facts, loss: Loss) -> Objection:
    """A library's header looks for the macro of another, to see if that has been included.

    installed/wide.hpp: #define WIDE_H
    installed/text.hpp: #ifdef WIDE_H
                        typedef long letter;
                        #else
                        typedef char letter;
                        #endif
    a.cpp:   #include <wide.hpp> // stays
             #include <text.hpp>
             letter first;
    """
    library, lost = facts.library, _files_lost(facts, loss)
    for node in loss.after.every & library.externals if lost else ():
        if tested := library.tested_files[node] & lost:
            return f"{facts.shown(node)} tests a macro of {library.shown(tested.min())}"
    return None


@rule(Loss, UNKNOWN)
def name_that_no_library_declares(facts: Facts, loss: Loss) -> Objection:
    """On another platform or in another version, a lost library may declare the name.

    installed/gui.h: int gui_open();
    a.cpp:   #include <gui.h> // stays
             #ifdef _WIN32
             int handle = gui_native_handle();
             #endif
    """
    lost = _files_lost(facts, loss)
    if lost and (name := facts.needs.of_libraries.undeclared_name(loss.file, lost)):
        user = facts.shown(loss.file)
        header = facts.shown((loss.lost & facts.library.externals).min())
        return f"{user} uses {name}, which nothing declares, and {header} may bring"
    return None


@rule(Loss, UNKNOWN)
def iostream_for_initialisers(facts: Facts, loss: Loss) -> Objection:
    """<iostream> sets up the standard streams for static initialisers.

    log.h:   int say(const char* text);
    a.cpp:   #include <iostream> // stays
             #include "log.h"
             static int status = say("starting");
    """
    if facts.codebase.external("iostream") not in loss.lost:
        return None
    starting = loss.after.every & facts.traits.with_static_initialisers
    if not starting and facts.traits.is_source(loss.file):
        starting = facts.initialisers_without_iostream
    if starting:
        return f"{facts.shown(starting.min())} may use the standard streams in a static initialiser"
    return None


@rule(Loss, UNKNOWN)
def found_by_lookup(facts: Facts, loss: Loss) -> Objection:
    """A loop or a template may call a free function that the file never names.

    bag.h:   struct Bag { int items[2]; };
    walk.h:  #include "bag.h"
             int* begin(Bag& bag);
             int* end(Bag& bag);
    a.cpp:   #include "bag.h"
             #include "walk.h" // stays
             void run(Bag bag) { for (int n : bag) {} }
    """
    left = loss.after.every
    for node in loss.lost & facts.ambiguity.with_overloads:
        for name, definers, callers in facts.ambiguity.overloads[node]:
            if left.intersect(definers) and (callers is None or left.intersect(callers)):
                return f"{name} in {facts.shown(node)} may be found by lookup"
    return None


@rule(Loss, UNKNOWN)
def hidden_in_a_skipped_branch(facts: Facts, loss: Loss) -> Objection:
    """The file uses a name that a lost header brings in another build.

    posix.h: constexpr bool is_big = false;
    port.h:  #ifdef _AIX
             #include "posix.h"
             #endif
             int port();
    a.cpp:   #include "port.h" // stays
             bool big = is_big;
    """
    for node in loss.lost & facts.ambiguity.hiding:
        for declarer, name in facts.ambiguity.out_of_reach(loss.file).items():
            if declarer in facts.ambiguity.hidden[node]:
                user, header = facts.shown(loss.file), facts.shown(node)
                return f"{user} uses {name}, which {header} may bring under an #if"
    return None


@rule(Loss, UNKNOWN)
def name_that_nothing_declares(facts: Facts, loss: Loss) -> Objection:
    """The name may come from a file that a lost header includes in another build.

    port.h:  #ifdef _WIN32
             #include <windows.h>
             #endif
             int port();
    a.cpp:   #include "port.h" // stays
             HANDLE handle;
    """
    opaque = loss.lost & facts.ambiguity.opaque
    if opaque and (name := facts.ambiguity.undeclared_name(loss.file)):
        user, header = facts.shown(loss.file), facts.shown(opaque.min())
        return f"{user} uses {name}, which nothing declares, and {header} may bring"
    return None


@rule(Loss, UNKNOWN)
def unknown_standard_name(facts: Facts, loss: Loss) -> Objection:
    """Any standard header may have a name in std that doxtrend does not know.

    a.cpp:   #include <vector> // stays
             std::hive<int> all;
    """
    loses_one = loss.lost and loss.lost.max() >= facts.codebase.files
    if loses_one and (name := facts.ambiguity.unknown_standard_name(loss.file)):
        return f"{facts.shown(loss.file)} uses {name}, whose header is not known"
    return None


@rule(Visit, NEEDED)
def needed_before_an_include(facts: Facts, visit: Visit) -> Objection:
    """Another route still brings it, but after an #if or a header that depends on it.

    word.h:  typedef int word;
    early.h: #include "word.h"
             int early(void);
    twice.h: word twice(word n);
    a.c:     #include "early.h" // stays
             #include "twice.h"
             #include "word.h"
    """
    needs = facts.needs.placed(visit.file)
    if late := needs and met_too_late(needs, *_routes(facts, visit)):
        return place_matters.check(facts, Breakage(visit.file, late, visit.cut))
    return None


@rule(Visit, UNKNOWN)
def used_above_an_include(facts: Facts, visit: Visit) -> Objection:
    """Another route still brings it, but below the code that uses it.

    late.h:  #include <vector>
             std::vector<int> late();
    a.cpp:   #include <queue> // stays
             std::vector<int> early;
             #include "late.h"
    """
    file, codebase = visit.file, facts.codebase
    if not (late := codebase.late_includes.get(file)):
        return None
    early, by_provider = codebase.names[file].of(Use.EARLY), facts.needs.by_provider(file)
    repair = visit.cut.repairs.get(file)
    added = (facts.graph.reach[node].every for node in (repair.includes if repair else ()))
    had, has = BitMap([file]), BitMap.union(BitMap([file]), *added)
    for was, now in zip(*_routes(facts, visit), strict=True):
        lost = had - has if was.included in late else BitMap()
        for need in (need for node in lost for need in by_provider.get(node, ())):
            is_declared = repair and need.declaration in repair.declarations
            if need.is_in_code(early) and need.is_broken(lost, has) and not is_declared:
                return f"{facts.shown(file)} uses {need.name} above the include that would bring it"
        had |= was.reach.every
        has |= now.reach.every if now else BitMap()
    return None


@rule(WholeCut, UNKNOWN)
def includer_in_another_build(facts: Facts, plan: WholeCut) -> Objection:
    """A file includes the changed header only under an #if that was not taken.

    a.h:     #include <vector> // stays
             int a();
    b.cpp:   #ifdef _WIN32
             #include "a.h"
             std::vector<int> all;
             #endif
    """
    codebase, before, changed = facts.codebase, facts.graph.reach, plan.cut.reach
    for file, after in changed.items():
        for other in codebase.inactive_includers.get(file, ()):
            left = changed.get(other, before[other]).every | after.every
            lost = before[file].every - left
            if lost and (other not in codebase.names or facts.needs.would_miss(other, lost, left)):
                return f"{facts.shown(other)} may depend on it in another build"
    return None


def _routes(facts: Facts, visit: Visit) -> tuple[list[Route], list[Route | None]]:
    """The file's includes in order, before and after the cut."""
    graph, file, cut = facts.graph, visit.file, visit.cut
    before = [Route(n, is_firm, graph.reach[n]) for n, is_firm in graph.children[file].items()]
    after = [
        None
        if (file, route.included) == cut.include[:2]
        else Route(route.included, route.is_firm, changed)
        if (changed := cut.reach.get(route.included))
        else route
        for route in before
    ]
    return before, after


@rule(WholeCut, NEEDED)
def source_without_code(facts: Facts, plan: WholeCut) -> Objection:
    """The source has only directives, and so is there to compile what it includes.

    run.h:   int run();
    a.cpp:   #define NAME "suite"
             #include "run.h" // stays
    """
    include = plan.cut.include
    names = facts.codebase.names[include.includer]
    is_source = facts.traits.is_source(include.includer)
    is_empty = names.is_understood and not names.has_code and not names.effects
    is_standard = include.included >= facts.codebase.files and (
        include.included not in facts.codebase.foreign
    )
    return reason_if(
        is_source and is_empty and not is_standard,
        f"{facts.shown(include.includer)} has no code but what it includes",
    )


def _files_lost(facts: Facts, loss: Loss) -> BitMap:
    library = facts.library
    if not loss.lost.intersect(library.externals):
        return BitMap()
    return library.files_behind(loss.lost) - library.files_behind(loss.after.every - loss.lost)
