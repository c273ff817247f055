"""All that the planner and its rules know about a release."""

from functools import cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.ambiguity import Ambiguity
from doxtrend.pipeline.advice.live_graph import LiveGraph
from doxtrend.pipeline.advice.needs import Need, Needs
from doxtrend.pipeline.advice.project import Project
from doxtrend.pipeline.advice.standard_names import as_good_as
from doxtrend.pipeline.advice.traits import Traits
from doxtrend.pipeline.cpp.names import STD, Effect

_STREAMS = {
    f"{prefix}{width}{name}"
    for prefix in ("", STD)
    for width in ("", "w")
    for name in ("cin", "cout", "cerr", "clog")
}


class Facts:
    def __init__(self, project: Project, is_c: list[bool]) -> None:
        graph = project.graph(project.includes)
        self.project, self.shown = project, project.shown
        self.graph, self.traits = LiveGraph(project, graph), Traits(project)
        self.needs = Needs(project, graph, is_c)
        self.ambiguity = Ambiguity(project, graph, self.needs)

    @cached_property
    def starting_without_streams(self) -> BitMap:
        """These files run code at start-up in a unit that leaves the streams to other units."""
        project, streams = self.project, self.project.external("iostream")
        if all(_STREAMS.isdisjoint(self.needs.free_names(file)) for file in project.names):
            return BitMap()
        reaches = (self.graph.reach[f] for f in range(project.files) if self.traits.is_source(f))
        lacking = (reach.every for reach in reaches if streams not in reach.firm)
        calling = self.traits.with_effect(Effect.CALL, Effect.ATTRIBUTE)
        return BitMap.union(BitMap(), BitMap(), *lacking) & calling

    def is_same(self, provider: int, node: int) -> bool:
        """<cstdio> is the same as <stdio.h>."""
        if provider == node or min(provider, node) < self.project.files:
            return provider == node
        wanted, given = self.project.labels[provider], self.project.labels[node]
        return given in as_good_as(wanted) and given == f"c{wanted.removesuffix('.h')}"

    def can_declare(self, file: int, need: Need) -> bool:
        """Whether a forward declaration in this file would meet the need."""
        if not need.declaration or self.traits.is_source(file):
            return False
        forbidden = self.project.iwyu_pragmas.get((file, "no_forward_declare"), ())
        return all(name.rpartition("::")[2] != need.name for name in forbidden)
