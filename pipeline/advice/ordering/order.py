"""The order in which the units of a target read their files, and that of a precompiled header."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from doxtrend.pipeline.advice.ordering.layout import Layout, NodePair, Place
from doxtrend.pipeline.model.graph import Flags, Integers

Units = int  # A set of the target's units, with a bit for each.

_NEVER = np.iinfo(np.int64).max


class Stretch(NamedTuple):
    """A stretch of a unit in which a macro, a pragma or a declaration is in force."""

    start: Place
    end: Place | None = None  # Without one, it lasts to the end of the unit.


def as_units(flags: Flags) -> Units:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def as_flags(units: Units, count: int) -> Flags:
    packed = np.frombuffer(units.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").astype(bool)


class Readings:
    """How each unit reads its files today."""

    def __init__(
        self, layout: Layout, units: Sequence[int], untaken: Sequence[set[NodePair]]
    ) -> None:
        self.layout, self.count = layout, len(units)
        self.reach: list[BitMap] = []
        orders = []
        for unit, skipped in zip(units, untaken, strict=True):
            seen: set[int] = set()
            orders.append(np.array(layout.read(unit, seen, skipped), dtype=np.int32))
            self.reach.append(BitMap(seen))
        self.read = BitMap.union(BitMap(), *self.reach)
        slots = np.concatenate(orders)
        self._by_slot = np.argsort(slots, kind="stable")
        self._slots = slots[self._by_slot]
        self._unit_starts = np.cumsum([len(order) for order in orders])
        self._times, self.readers = cache(self._times_of), cache(self._readers_of)
        skippers = Counter(
            edge for reach, own in zip(self.reach, untaken, strict=True) for edge in own
            if edge[0] in reach
        )  # fmt: skip
        self.untaken_by_all = {
            edge for edge, count in skippers.items() if count == self.readers(edge[0]).bit_count()
        }

    def in_force(self, spans: Sequence[Stretch], places: Sequence[Place]) -> Units:
        """The units that come to the first of the places while one of the spans is in force."""
        arrival = np.minimum.reduce([self._times(place.slot) for place in places])
        found = np.zeros(self.count, dtype=bool)
        for start, end in spans:
            if start.node in self.read:
                has_begun = self._times(start.slot) < arrival
                found |= has_begun & (arrival < self._times(end.slot)) if end else has_begun
        return as_units(found & (arrival != _NEVER))

    def readers_of_any(self, nodes: Iterable[int]) -> Units:
        found = 0
        for node in nodes:
            found |= self.readers(node)
        return found

    def _readers_of(self, node: int) -> Units:
        if node not in self.read:
            return 0
        return as_units(self._times(self.layout.start(node).slot) != _NEVER)

    def _times_of(self, slot: int) -> Integers:
        first, last = np.searchsorted(self._slots, np.array([slot, slot + 1], dtype=np.int32))
        steps = self._by_slot[first:last]
        times = np.full(self.count, _NEVER)
        times[np.searchsorted(self._unit_starts, steps, side="right")] = steps
        return times


class HeaderOrder(NamedTuple):
    """How a compiler reads the lines of a precompiled header."""

    times: dict[int, int]  # The key is a slot.
    nodes: set[int]
    added: set[int]  # The last line has brought these.

    @classmethod
    def empty(cls) -> "HeaderOrder":
        return cls({}, set(), set())

    def followed_by(self, line: int, readings: Readings) -> "HeaderOrder":
        nodes = set(self.nodes)
        slots = readings.layout.read(line, nodes, readings.untaken_by_all)
        times = self.times | {slot: time for time, slot in enumerate(slots, len(self.times))}
        return HeaderOrder(times, nodes, nodes - self.nodes)

    def is_in_force(self, spans: Sequence[Stretch], places: Sequence[Place]) -> bool:
        """A place that the header lacks comes after all of it."""
        times, after_all = self.times, len(self.times)
        arrival = min(times.get(place.slot, after_all) for place in places)
        return any(
            times.get(start.slot, after_all) < arrival and (not end or arrival < times[end.slot])
            for start, end in spans
        )
