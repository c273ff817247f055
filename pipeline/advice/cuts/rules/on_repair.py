"""The rules that look at a repair, before it is made."""

from doxtrend.pipeline.advice.cuts.rules.on_include import line_numbers_of
from doxtrend.pipeline.advice.cuts.rules.rule import (
    NEEDED,
    UNKNOWN,
    Addition,
    Breakage,
    Objection,
    reason_if,
    rule,
)
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.cpp.words import AFTER_CPP_11, C_HEADERS, ISO_C_HEADERS

_OF_POSIX = C_HEADERS - ISO_C_HEADERS


@rule(Breakage, NEEDED)
def place_matters(facts: Facts, breakage: Breakage) -> Objection:
    """A macro that an #if tests cannot come from a new include, whose place is not known.

    log.h:   #define HAS_LOG 1
             int log_level();
    app.h:   #include "log.h"
             int app();
    a.cpp:   #include "app.h" // stays
             #if HAS_LOG
             #endif
    """
    fixed = [need for need in breakage.needs if not need.can_move]
    if not fixed or breakage.file == breakage.cut.include.includer:
        return fixed
    return f"for {facts.shown(breakage.file)}: {fixed[0].explained(fixed[0].name)}"


@rule(Breakage, UNKNOWN)
def no_safe_place(facts: Facts, breakage: Breakage) -> Objection:
    """The file is in a cycle, is pasted into another, or has includes only under an #if.

    a.h:     #include <vector> // stays
             int a();
    b.cpp:   #ifndef SMALL
             #include "a.h"
             #endif
             std::vector<int> all;
    """
    file, graph = breakage.file, facts.graph
    is_pasted = facts.traits.is_textual(file) and bool(graph.parents[file])
    return reason_if(
        graph.is_in_cycle(file) or is_pasted or not any(graph.children[file].values()),
        f"{facts.shown(file)} uses {breakage.needs[0].name}, and has no safe place for an include",
    )


@rule(Breakage, UNKNOWN)
def repair_of_a_generated_file(facts: Facts, breakage: Breakage) -> Objection:
    """A generated file depends on the include, and cannot be given one of its own.

    a.h:     #include <vector> // stays
             int a();
    b.pb.cc: #include "a.h"
             std::vector<int> all;
    """
    file, name = breakage.file, breakage.needs[0].name
    is_generated = file in facts.codebase.generated
    return reason_if(is_generated, f"{facts.shown(file)} uses {name}, and is generated")


@rule(Breakage, UNKNOWN)
def repair_moves_counted_lines(facts: Facts, breakage: Breakage) -> Objection:
    """A new include would move lines whose numbers the code computes with.

    a.h:     #include <vector> // stays
             int a();
    b.cpp:   #include "a.h"
             std::vector<int> ids{__LINE__};
    """
    return line_numbers_of(facts, breakage.file)


@rule(Addition, NEEDED)
def same_header_again(facts: Facts, addition: Addition) -> Objection:
    """The repair would put the include back, since no other header provides the name.

    key.inl: struct Key {};
    api.h:   #include "key.inl"
             int api();
    a.cpp:   #include "api.h" // stays
             Key key;
    """
    includer, included = addition.cut.include[:2]
    is_again = addition.file == includer and facts.is_same(addition.node, included)
    return [addition.need] if is_again else None


@rule(Addition, UNKNOWN)
def does_not_stand_alone(facts: Facts, addition: Addition) -> Objection:
    """The header to add is not self-contained: it needs what its includers bring.

    word.h:  typedef int word;
    twice.h: word twice(word n);
    all.h:   #include "word.h"
             #include "twice.h" // stays
             word start(void);
    a.c:     #include "all.h"
             word start(void) { return twice(1); }
    """
    file, node = addition[:2]
    return reason_if(
        node < facts.codebase.files and not facts.needs.is_self_contained(node),
        f"{facts.shown(file)} would need {facts.shown(node)}, which does not stand alone",
    )


@rule(Addition, UNKNOWN)
def only_in_some_builds(facts: Facts, addition: Addition) -> Objection:
    """Older standards lack the header to add, or it is of POSIX and came only under an #if.

    a.h:     #include <memory> // stays
             int a();
    b.cpp:   #include "a.h"
             #if __cplusplus >= 202002L
             int bits = std::bit_cast<int>(1.0f);
             #endif
    """
    file, node = addition[:2]
    codebase, before = facts.codebase, facts.graph.reach[file]
    if node < codebase.files or node in before.firm:
        return None
    hidden = (facts.ambiguity.hidden[f] for f in before.every & facts.ambiguity.hiding)
    is_newer = codebase.labels[node] in AFTER_CPP_11
    is_in_a_branch = node in before.every or any(node in nodes for nodes in hidden)
    is_in_a_branch |= before.every.intersect(facts.library.externals)  # A library may branch too.
    firm = (codebase.labels[n] for n, is_firm in facts.graph.children[file].items() if is_firm)
    # A file that includes one header of POSIX outright can have any.
    needs_new_system = codebase.labels[node] in _OF_POSIX and _OF_POSIX.isdisjoint(firm)
    return reason_if(
        is_newer or (is_in_a_branch and needs_new_system),
        f"{facts.shown(file)} would need {facts.shown(node)}, which only some builds may have",
    )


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


@rule(Addition, UNKNOWN)
def iwyu_forbids_it(facts: Facts, addition: Addition) -> Objection:
    """The file does not want the header that it would get.

    a.h:     #include <vector> // stays
             int a();
    b.cpp:   // IWYU pragma: no_include <vector>
             #include "a.h"
             std::vector<int> all;
    """
    file, node = addition[:2]
    path = facts.codebase.labels[node]
    unwanted = facts.codebase.iwyu_pragmas.get((file, "no_include"))
    return reason_if(
        any(f"/{path}".endswith(f"/{name}") for name in unwanted or ()),
        f"{facts.shown(file)} would need {facts.shown(node)}, and an IWYU pragma says no_include",
    )
