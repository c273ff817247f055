"""Which units would mean something else, if they read a further line before all else."""

from dataclasses import dataclass, field
from functools import cache

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.ordering.influence import Influence
from doxtrend.pipeline.advice.ordering.order import HeaderOrder, Readings, Stretch, Units
from doxtrend.pipeline.advice.precompile.influences import Influences


@dataclass
class Objections:
    """What speaks against one line."""

    refusal: str | None = None  # No unit can have it.
    odd: Units = 0
    reasons: list[tuple[Units, str]] = field(default_factory=list)
    # The judgement rests on where these nodes stand in the header.
    rests_on: set[int] = field(default_factory=set)

    def add(self, units: Units, reason: str) -> None:
        if units & ~self.odd:
            self.reasons.append((units & ~self.odd, reason))
            self.odd |= units


class Safety:
    def __init__(self, facts: Facts, influences: Influences, readings: Readings) -> None:
        self._facts, self._influences, self.readings = facts, influences, readings
        self._everyone = (1 << readings.count) - 1
        self._today: dict[int, tuple[Units, Units]] = {}  # The key is the id of an influence.
        self._changed_by = cache(self._units_changed_by)

    def object_to(self, order: HeaderOrder, found: Objections) -> None:
        """Adds the objections to the last line of the order."""
        influences, readers = self._influences, self.readings.readers
        for node in sorted(order.added):
            found.refusal = found.refusal or influences.why_never(node)
            if reason := influences.why_only_for_its_readers(node):
                found.add(self._everyone & ~readers(node), reason)
            for file in self._facts.library.files_of.get(node, ()):
                for units, reason in self._changed_by(file):
                    found.add(units, reason)
            if twice := self._reading_twice(node, order):
                found.add(
                    twice, f"it would read {self._facts.shown(node)} twice, which has no guard"
                )
            for influence in influences.of(node):
                self._judge(influence, order, found)

    def stands_alone(self, header: int) -> bool:
        """It may seem to lean on a name, but a unit that reads it without that disproves it."""
        layout, readers = self.readings.layout, self.readings.readers(header)
        for name in self._facts.needs.leaned_on(header):
            spans = [Stretch(layout.start(node)) for node in self._providers(name, header)]
            if self.readings.in_force(spans, [layout.start(header)]) == readers:
                return False
        return True

    def _units_changed_by(self, file: int) -> list[tuple[Units, str]]:
        """Those that do not read a library's file today, and would mean something else with it."""
        clashes, read = self._influences.clashes_of(file), self.readings.read
        if not clashes:
            return []
        lacking = self._everyone & ~self.readings.readers_of_any(
            self._facts.library.bringers(file) & read
        )
        return [
            (units, clause)
            for nodes, clause in clashes
            if (
                units := lacking
                if nodes is None
                else lacking & self.readings.readers_of_any(nodes & read)
            )
        ]

    def _providers(self, name: str, header: int) -> BitMap:
        """A header that declares a class itself can lean only on its definition."""
        declared = self._facts.codebase.declarations
        if declared.declarers(name).intersect(self._facts.graph.reach[header].every):
            return BitMap(declared.definers(name))
        return declared.declarers(name) | self._facts.needs.standard_providers(header, name)

    def _judge(self, influence: Influence, order: HeaderOrder, found: Objections) -> None:
        concerned, in_force = self._as_it_is(influence)
        if not concerned:
            return
        spans, places = influence.spans, influence.places
        is_inside = any(place.node in order.nodes for place in places)
        will_be = influence.is_at_instantiation or order.is_in_force(spans, places)
        odd = concerned & ~in_force if will_be else in_force
        if is_inside:
            found.rests_on.update(span.start.node for span in spans)
            found.rests_on.update(place.node for place in places)
        if odd & ~found.odd or (odd == concerned and is_inside):
            reason = self._explained(influence, order, odd)
            found.add(odd, reason)
            # No unit shows that the header itself would compile so.
            if odd == concerned and is_inside and not influence.is_at_instantiation:
                found.refusal = found.refusal or reason

    def _as_it_is(self, influence: Influence) -> tuple[Units, Units]:
        """The units that the influence concerns, and those of them for which it is in force."""
        if id(influence) not in self._today:
            concerned = self.readings.readers_of_any(place.node for place in influence.places)
            if influence.only_with:
                concerned &= self.readings.readers_of_any(influence.only_with)
            givers = self.readings.readers_of_any(span.start.node for span in influence.spans)
            if influence.is_at_instantiation or not givers & concerned:
                in_force = givers
            else:
                in_force = self.readings.in_force(influence.spans, influence.places)
            self._today[id(influence)] = concerned, in_force & concerned
        return self._today[id(influence)]

    def _explained(self, influence: Influence, order: HeaderOrder, odd: Units) -> str:
        def shown(nodes: list[int]) -> str:
            read = [node for node in nodes if self.readings.readers(node) & odd]
            return self._facts.shown(([n for n in nodes if n in order.added] or read or nodes)[0])

        givers = [span.start.node for span in influence.spans]
        return influence.explained(shown(givers), shown([place.node for place in influence.places]))

    def _reading_twice(self, node: int, order: HeaderOrder) -> Units:
        names = self._facts.codebase.names.get(node)
        if not names or names.may_be_read_twice:
            return 0
        outside = self._facts.graph.parents[node] - order.nodes - self.readings.layout.existing
        return self.readings.readers_of_any(outside)
