"""All that the planner and its rules know about a release, and its graph as cuts change it."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.ambiguity import Ambiguity
from doxtrend.pipeline.advice.codebase import Codebase, Include
from doxtrend.pipeline.advice.effort import Effort
from doxtrend.pipeline.advice.libraries.library import Library, effects_of
from doxtrend.pipeline.advice.need import Need, Reach
from doxtrend.pipeline.advice.needs import Needs
from doxtrend.pipeline.advice.standard_names import as_good_as
from doxtrend.pipeline.advice.traits import Traits
from doxtrend.pipeline.cpp.names import STD, Effect
from doxtrend.pipeline.model.graph import IncludeGraph, union
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.system.collecting import closure

_STREAMS = {
    f"{prefix}{width}{name}"
    for prefix in ("", STD)
    for width in ("", "w")
    for name in ("cin", "cout", "cerr", "clog")
}


class LiveGraph:
    def __init__(self, codebase: Codebase, graph: IncludeGraph) -> None:
        firm = codebase.graph([one for one in codebase.includes if not one.is_conditional])
        self.reach = list(map(Reach, graph.reach, firm.reach))
        # Each file's includes in order. The value is false for one under an #if.
        self.children: dict[int, dict[int, bool]] = defaultdict(dict)
        self.parents: dict[int, set[int]] = defaultdict(set)
        self._under_if: dict[int, list[int]] = defaultdict(list)
        for include in sorted(codebase.includes, key=lambda include: include.line or 0):
            if include.is_conditional:
                self._under_if[include.includer].append(include.included)
            self.link(include.includer, include.included, is_firm=not include.is_conditional)
        self._branching = BitMap(self._under_if)
        self._component = {node: nodes for nodes in graph.components for node in nodes}
        # A file has a higher level than all that it includes, cycles aside.
        self.level = {node: n for n, nodes in enumerate(graph.components) for node in nodes}

    def link(self, includer: int, included: int, *, is_firm: bool) -> None:
        self.children[includer][included] = is_firm
        self.parents[included].add(includer)

    def unlink(self, include: Include) -> None:
        del self.children[include.includer][include.included]
        self.parents[include.included].remove(include.includer)

    def is_in_cycle(self, file: int) -> bool:
        return len(self._component[file]) > 1

    def above(self, *files: int) -> set[int]:
        """The files, and all that reach them."""
        return closure(files, self.parents.__getitem__)

    def walk_up(self, starts: Collection[int], visit: Callable[[int], bool]) -> None:
        """Visits the files and those above them, each after all that it includes.

        The walk goes on to the includers of a file only if `visit` returns true for it.
        """
        pending, seen = sorted((self.level[file], file) for file in starts), set(starts)
        while pending:
            _, file = heapq.heappop(pending)
            for parent in self.parents[file] - seen if visit(file) else ():
                seen.add(parent)
                heapq.heappush(pending, (self.level[parent], parent))

    def reach_without(self, file: int, include: Include, changed: dict[int, Reach]) -> Reach:
        """Returns a file's reach after a cut. `changed` has that of the files below it."""
        cycle, cut, reach = self._component[file], include[:2], self.reach
        every, firm = [BitMap(cycle)], [BitMap(cycle)]
        for member in cycle:
            for child, is_firm in self.children[member].items():
                if child not in cycle and (member, child) != cut:
                    below = changed.get(child) or reach[child]
                    every.append(below.every)
                    if is_firm:
                        firm.append(below.firm)
        return Reach(BitMap.union(*every), BitMap.union(*firm))

    def lost(self, file: int, after: Reach) -> BitMap:
        lost = self.reach[file].missing_from(after)
        # What a lost file brought under an #if goes too: another route may have another condition.
        for branching in lost & self._branching:
            for child in self._under_if[branching]:
                lost |= self.reach[child].every - after.firm
        return lost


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
