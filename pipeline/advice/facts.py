"""All that the planner and its rules know about a release."""

from functools import cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.ambiguity import Ambiguity
from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.advice.effort import Effort
from doxtrend.pipeline.advice.libraries.library import Library, effects_of
from doxtrend.pipeline.advice.live_graph import LiveGraph
from doxtrend.pipeline.advice.need import Need
from doxtrend.pipeline.advice.needs import Needs
from doxtrend.pipeline.advice.standard_names import as_good_as
from doxtrend.pipeline.advice.traits import Traits
from doxtrend.pipeline.cpp.names import STD, Effect
from doxtrend.pipeline.model.graph import union
from doxtrend.pipeline.store.scope import ScopedRelease

_STREAMS = {
    f"{prefix}{width}{name}"
    for prefix in ("", STD)
    for width in ("", "w")
    for name in ("cin", "cout", "cerr", "clog")
}


class Facts:
    def __init__(self, release: ScopedRelease, is_c: list[bool]) -> None:
        codebase, self.effort = Codebase(release), Effort()
        self.library = Library(codebase, release)
        graph = codebase.graph(codebase.includes)
        self.codebase, self.shown = codebase, codebase.shown
        self.graph, self.traits = LiveGraph(codebase, graph), Traits(codebase, self.library)
        self.needs = Needs(codebase, graph, self.library, is_c, self.effort)
        self.ambiguity = Ambiguity(codebase, graph, self.needs)

    @cached_property
    def initialisers_without_iostream(self) -> BitMap:
        """The files with static initialisers in a unit that relies on another unit's <iostream>."""
        codebase, streams = self.codebase, self.codebase.external("iostream")
        if all(_STREAMS.isdisjoint(self.needs.free_names(file)) for file in codebase.names):
            return BitMap()
        reaches = (self.graph.reach[f] for f in range(codebase.files) if self.traits.is_source(f))
        lacking = (reach.every for reach in reaches if streams not in reach.firm)
        calling = self.traits.with_effect(Effect.CALL, Effect.ATTRIBUTE)
        return union(lacking) & calling

    @cached_property
    def library_effects(self) -> dict[int, str]:
        return effects_of(self.library)

    def is_same(self, provider: int, node: int) -> bool:
        """Tells whether two headers are equivalent, as <cstdio> and <stdio.h> are."""
        if provider == node or min(provider, node) < self.codebase.files:
            return provider == node
        if provider in self.library.tops:  # <QPoint> is the same as <QPointF>, too.
            return self.library.tops[provider] == self.library.tops.get(node)
        wanted, given = self.codebase.labels[provider], self.codebase.labels[node]
        return given in as_good_as(wanted) and given == f"c{wanted.removesuffix('.h')}"

    def can_declare(self, file: int, need: Need) -> bool:
        """Whether a forward declaration in this file would meet the need."""
        if not need.declaration or self.traits.is_source(file):
            return False
        forbidden = self.codebase.iwyu_pragmas.get((file, "no_forward_declare"), ())
        return all(name.rpartition("::")[2] != need.name for name in forbidden)
