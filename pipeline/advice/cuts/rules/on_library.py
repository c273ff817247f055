"""The rules that look at the files of libraries that a cut takes away, or that a repair adds.

In their examples, a file below `installed/` is a library's.
"""

from pyroaring import BitMap

from doxtrend.pipeline.advice.cuts.judgement import UNKNOWN
from doxtrend.pipeline.advice.cuts.rules.rule import Addition, Loss, Objection, reason_if, rule
from doxtrend.pipeline.advice.facts import Facts


@rule(Loss, UNKNOWN)
def library_with_an_effect(facts: Facts, loss: Loss) -> Objection:
    """A library's header may run code at start-up, define a symbol, or leave a pragma.

    installed/png.h: int enrol(const char* name);
                     static int png = enrol("png");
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
        if leaned_on := library.leans_on[node] & lost:
            return f"{facts.shown(node)} tests a macro of {library.shown(leaned_on.min())}"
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
        user, header = (
            facts.shown(loss.file),
            facts.shown((loss.lost & facts.library.externals).min()),
        )
        return f"{user} uses {name}, which nothing declares, and {header} may bring"
    return None


@rule(Addition, UNKNOWN)
def library_of_some_builds(facts: Facts, addition: Addition) -> Objection:
    """The header to add is of a library that the file has only under an #if.

    installed/zip.h: int zip();
    a.h:     #ifndef SMALL
             #include <zip.h>
             #endif
             int a();
    b.cpp:   #include "a.h" // stays
             #ifndef SMALL
             int b = zip();
             #endif
    """
    library, (file, node) = facts.library, addition[:2]
    sure = library.files_behind(facts.graph.reach[file].firm)
    return reason_if(
        node in library.externals and library.tops[node] not in sure,
        f"{facts.shown(file)} would need {facts.shown(node)}, which only some builds may have",
    )


def _files_lost(facts: Facts, loss: Loss) -> BitMap:
    library = facts.library
    if not loss.lost.intersect(library.externals):
        return BitMap()
    return library.files_behind(loss.lost) - library.files_behind(loss.after.every - loss.lost)
