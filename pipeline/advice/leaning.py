"""Headers that only declare a class, and work with it since their includers have defined it."""

from collections.abc import Callable

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.advice.uses import Uses
from doxtrend.pipeline.cpp.names import Kind, Use
from doxtrend.pipeline.model.graph import IncludeGraph
from doxtrend.pipeline.model.languages import is_source


def classes_leaned_on(
    codebase: Codebase, graph: IncludeGraph, uses: Callable[[int], Uses], included: set[int]
) -> dict[int, set[str]]:
    """For each included file, the classes that it or one below it needs, and does not reach.

    Names cannot tell whether a body needs the whole class. One source that compiles the header
    without it shows that it does not.
    """
    declared, sources = codebase.declarations, _sources_above(codebase, graph)
    definers = {
        name: BitMap(file for file, one in declared.of_name.get(name, ()) if one.kind == Kind.CLASS)
        for name in declared.classes
    }
    defining = {
        name: BitMap.union(BitMap(), BitMap(), *(sources[file] for file in files))
        for name, files in definers.items()
    }
    found: dict[int, set[str]] = {}
    wanted = included & codebase.names.keys()
    for file in (file for files in graph.components for file in files if file in wanted):
        used = (uses(file).whole | codebase.names[file].of(Use.HANDLED)) & declared.classes
        own = {name for name in used if sources[file] and sources[file] <= defining[name]}
        below = own.union(*(found.get(child, ()) for child in graph.children[file]))
        found[file] = {name for name in below if not definers[name].intersect(graph.reach[file])}
    return found


def _sources_above(codebase: Codebase, graph: IncludeGraph) -> list[BitMap]:
    above = [BitMap() for _ in graph.paths]
    for files in reversed(graph.components):
        own = BitMap(file for file in files if is_source(codebase.labels[file]))
        shared = BitMap.union(own, *(above[file] for file in files))
        for node in {child for file in files for child in graph.children[file]}:
            above[node] |= shared
        for file in files:
            above[file] = shared
    return above
