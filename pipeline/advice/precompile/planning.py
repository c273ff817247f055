"""The precompiled header of each target, before its history is taken into account."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.library_clashes import Clashes
from doxtrend.pipeline.advice.ordering.order import (
    HeaderOrder,
    Readings,
    Stretch,
    Units,
    as_units,
)
from doxtrend.pipeline.advice.ordering.ways import Ways
from doxtrend.pipeline.advice.precompile.choosing import (
    WRITING,
    Chooser,
    Costs,
    HeaderPlan,
)
from doxtrend.pipeline.advice.precompile.influences import Influences
from doxtrend.pipeline.advice.precompile.safety import Safety
from doxtrend.pipeline.advice.precompile.targets import Target
from doxtrend.pipeline.advice.pricing import Pricer
from doxtrend.pipeline.cpp.names import Action
from doxtrend.pipeline.cpp.standard_headers import CPP_HEADERS, ISO_C_HEADERS, STANDARD_HEADERS
from doxtrend.pipeline.figures.sizes import LOADING
from doxtrend.pipeline.store.scope import ScopedRelease

_SHARE_FOR_OWN_HEADERS = 0.4  # So many of the units must reach a header of the project.
_MOST_LINES = 200
# Each is read anew at each include, or defines macros with everyday names.
_NEVER = {"assert.h", "cassert", "complex.h", "tgmath.h", "iso646.h", "stdnoreturn.h", "stdbool.h"}
_ON_EVERY_SYSTEM = CPP_HEADERS | ISO_C_HEADERS


class Planned(NamedTuple):
    plan: HeaderPlan
    costs: Costs
    readings: Readings
    existing: list[int]  # The header that the build has now has these lines.
    existing_gain: int  # That header saves this much already.
    reasons: dict[int, str]  # The key is the position of a skipped unit in its target.


class HeaderPlanner:
    def __init__(
        self, facts: Facts, release: ScopedRelease, pricer: Pricer, targets: list[Target]
    ) -> None:
        self._facts, self._codebase, self._pricer = facts, facts.codebase, pricer
        self._targets = targets
        self._ways = Ways(facts.codebase, release)
        self.layout = self._ways.layout
        # A header that is precompiled already would make every unit seem to need all that it has.
        own = [one for one in self._codebase.includes if one.included not in self.layout.existing]
        self._every = self._codebase.graph(own).reach
        self._firm = self._codebase.graph([one for one in own if not one.is_conditional]).reach
        self._clashes = Clashes(facts)
        self._influences = cache(self._influences_for)
        self._candidates = {target.name: self._candidates_of(target) for target in targets}

    def plan(self, target: Target, language: str) -> Planned:
        layout, influences = self.layout, self._influences(target.is_cpp)
        ways = [
            self._ways.readings(target.name, target.units, layout.into_existing | layout.possible)
        ]
        if any(includer in ways[0].read for includer, _ in layout.possible):
            ways.append(self._ways.readings(target.name, target.units, layout.into_existing))
        safeties = [Safety(self._facts, influences, readings) for readings in ways]
        today = safeties[0]
        if any(includer in ways[0].read for includer, _ in layout.into_existing):
            today = Safety(
                self._facts,
                influences,
                self._ways.readings(target.name, target.units, layout.possible),
            )
        existing = self._existing_lines(today.readings.read)
        counts = {node: ways[0].readers(node).bit_count() for node in self._candidates[target.name]}
        candidates = [n for n in counts if self._may_be_a_line(n, counts[n], target, today)]
        costs = self._costs(ways[0], [*existing, *candidates], language)
        reasons = self._never_sharing(target, ways[-1], today.readings if existing else None)
        skipped = sum(1 << position for position in reasons)
        relying = self._relying(target, existing, Chooser(safeties, costs, 0, 0), today.readings)
        chooser = Chooser(safeties, costs, skipped, relying)
        plan = chooser.best(
            existing if relying else [], candidates, self._opener(ways[0], candidates)
        )
        for units, reason in (one for line in plan.lines for one in line.objections.reasons):
            for position in range(len(target.units)):
                if units >> position & 1:
                    reasons.setdefault(position, reason)
        gained = self._gain_of(existing, costs, today.readings)
        return Planned(plan, costs, ways[0], existing, gained, reasons)

    def _gain_of(self, existing: list[int], costs: Costs, today: Readings) -> int:
        if not existing:
            return 0
        without = [not reach.intersect(BitMap(self.layout.existing)) for reach in today.reach]
        content = np.logical_or.reduce([costs.of_lines[line] for line in existing])
        return costs.gain(content, as_units(np.array(without)))

    def _influences_for(self, is_cpp: bool) -> Influences:
        targets = [target for target in self._targets if target.is_cpp == is_cpp]
        lines = {node for target in targets for node in self._candidates[target.name]}
        read = self._possible_reach(unit for target in targets for unit in target.units)
        candidates = self._possible_reach(lines | self.layout.existing)
        return Influences(
            self._facts, self.layout, self._firm, read, candidates, self._clashes, is_cpp=is_cpp
        )

    def _possible_reach(self, tops: Iterable[int]) -> BitMap:
        nodes, pending = BitMap(), list(tops)
        while pending:
            nodes = nodes.union(*(self._facts.graph.reach[node].every for node in pending))
            pending = [b for a, b in self.layout.possible if a in nodes and b not in nodes]
        return nodes

    def _candidates_of(self, target: Target) -> list[int]:
        """Externals come first, the commonest first. Then each header follows what it includes."""
        files, units = self._codebase.files, target.units
        sure = BitMap.union(BitMap(), *(self._firm[unit] for unit in units))
        counts = Counter(node for unit in units for node in self._every[unit] & sure)
        overhead = WRITING + LOADING * len(units)
        least = max(overhead, _SHARE_FOR_OWN_HEADERS * len(units))
        commonest = sorted(counts, key=lambda node: (-counts[node], node))
        externals = [node for node in commonest if node >= files and counts[node] > overhead]
        headers = [node for node in commonest if node < files and counts[node] > least]
        return [*externals, *sorted(headers[:_MOST_LINES], key=self._facts.graph.level.__getitem__)]

    def _may_be_a_line(self, node: int, readers: int, target: Target, today: Safety) -> bool:
        codebase, traits = self._codebase, self._facts.traits
        name = codebase.labels[node]
        if not readers:
            return False
        if node >= codebase.files:
            is_of_posix = name in STANDARD_HEADERS and name not in _ON_EVERY_SYSTEM
            return name not in _NEVER and (not is_of_posix or readers == len(target.units))
        return (
            node not in traits.unreadable
            and codebase.names[node].is_guarded
            and not traits.is_textual(node)
            and node not in traits.private
            and not self._facts.graph.is_in_cycle(node)
            and today.stands_alone(node)
        )

    def _costs(self, readings: Readings, lines: list[int], language: str) -> Costs:
        brought = [BitMap(HeaderOrder.empty().followed_by(n, readings).nodes) for n in lines]
        files = BitMap.union(BitMap(), BitMap(), *brought) & BitMap(range(self._codebase.files))
        parts, sizes = self._pricer.parts_of([*readings.reach, *brought], language, files)
        of_lines = dict(zip(lines, parts[readings.count :], strict=True))
        return Costs(parts[: readings.count], of_lines, sizes)

    def _never_sharing(
        self, target: Target, readings: Readings, today: Readings | None
    ) -> dict[int, str]:
        """`today` has the readings with the header that the build has, if it has one."""
        influences, labels = self._influences(target.is_cpp), self._codebase.labels
        unknown = BitMap(filter(influences.is_unknown, readings.read))
        existing, found = BitMap(self.layout.existing), {}
        for position, unit in enumerate(target.units):
            if skip := target.skips.get(labels[unit]):
                found[position] = skip.reason
            elif odd := readings.reach[position] & unknown:
                found[position] = f"the code of {self._facts.shown(odd.min())} is not all known"
            elif today and not today.reach[position].intersect(existing):
                found[position] = "it does without the header that the build has"
        return found

    def _existing_lines(self, read: BitMap) -> list[int]:
        """A header with its own code or macros is one line. Any other stands for its includes."""
        layout = self.layout
        lines: list[int] = []
        for header in sorted(header for header in layout.existing if header in read):
            actions = {event.action for _, event in layout.events[header]}
            is_plain = self._facts.traits.is_umbrella(header) and Action.DEFINE not in actions
            inner = (node for node in layout.children[header] if node not in layout.existing)
            lines += inner if is_plain else [header]
        return list(dict.fromkeys(lines))

    def _relying(
        self, target: Target, existing: list[int], chooser: Chooser, today: Readings
    ) -> Units:
        """The units that would break, or mean something else, without the header that they have."""
        if not existing:
            return 0
        found = 0
        for count in range(len(existing)):
            found |= chooser.objections_to(existing[: count + 1]).odd
        needs, graph = self._facts.needs, self._facts.graph
        leaning = [
            unit in self._codebase.names
            and bool(needs.broken(unit, graph.reach[unit].every - own, own))
            for unit in target.units
            for own in [self._every[unit]]
        ]
        having = [reach.intersect(BitMap(self.layout.existing)) for reach in today.reach]
        return (found | as_units(np.array(leaning))) & as_units(np.array(having))

    def _opener(self, readings: Readings, candidates: list[int]) -> int | None:
        """The header that most units finish before they read any external, as config.h may be."""
        layout, files = self.layout, self._codebase.files
        externals = [layout.start(node) for node in readings.read if node >= files]
        headers = (node for node in candidates if node < files and externals)
        counts = {
            node: readings.in_force([Stretch(layout.start(node))], externals).bit_count()
            for node in headers
            if any(event.action == Action.DEFINE for _, event in layout.events[node])
        }
        best = max(counts, key=counts.__getitem__, default=None)
        return best if best is not None and 2 * counts[best] > readings.count else None
