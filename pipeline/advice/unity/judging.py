"""Asking the rules which sources of a target mean the same together as apart."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.ordering.order import Readings, Units, as_flags
from doxtrend.pipeline.advice.ordering.ways import Ways
from doxtrend.pipeline.advice.unity.knowledge import Knowledge
from doxtrend.pipeline.advice.unity.rules import PAIR_RULES, SOURCE_RULES, on_source
from doxtrend.pipeline.advice.unity.rules.rule import Company, Source
from doxtrend.pipeline.advice.unity.starting import Starting
from doxtrend.pipeline.store.scope import ScopedRelease


class Objection(NamedTuple):
    rule: str
    reason: str
    is_doubt: bool  # The comparison of the compiled code can settle it.

    @property
    def is_of_start_up(self) -> bool:
        return self.rule == on_source.runs_at_start_up.__name__


class Verdicts(NamedTuple):
    alone: dict[int, Objection]
    apart: dict[int, dict[int, Objection]]  # Each source has those that it must not be with.
    in_order: dict[int, Objection]  # These may join only a group that keeps the order of start-up.


class Shown(NamedTuple):
    """What a build has shown about a target, which a proof will then be asked about."""

    quiet: BitMap  # These sources, of any target, run nothing at start-up whose turn matters.
    is_linked_whole: bool
    is_compared_whole: Callable[[str], bool]  # It is as in `Evidence`.


class Judge:
    def __init__(self, facts: Facts, release: ScopedRelease, units: BitMap) -> None:
        """`units` are the sources of all targets."""
        self._facts, self._ways = facts, Ways(facts.codebase, release)
        self.starting = Starting(facts)
        self._known = cache(
            lambda is_cpp: Knowledge(facts, self._ways.layout, self.starting, units, is_cpp=is_cpp)
        )

    def verdicts(
        self, target: str, units: list[int], shown: Shown | None = None, *, is_cpp: bool
    ) -> Verdicts:
        """With `shown`, the doubts are left to the proof."""
        widest, verdicts = self._ways.readings(target, units, set()), Verdicts({}, {}, {})
        with_own_start = self._with_own_start_up(units, widest, shown) if shown else set()
        for unit, read in zip(units, widest.reach, strict=True):
            for objection in self._against(Source(unit, read), is_cpp):
                is_cleared = shown and objection.is_of_start_up and unit in shown.quiet
                if is_cleared or (shown and objection.is_doubt):
                    continue
                if objection.is_of_start_up and unit in with_own_start:
                    verdicts.in_order.setdefault(unit, objection)
                else:
                    verdicts.alone[unit] = objection
                    break
        free = [unit for unit in units if unit not in verdicts.alone]
        verdicts.apart.update({unit: {} for unit in free})
        conflicts = self.conflicts(target, free, shown, is_cpp=is_cpp)
        if shown:
            unseen = self._partly_unseen(free, dict(zip(units, widest.reach, strict=True)), shown)
            conflicts = (
                (one, other & unseen if objection.is_doubt else other, objection)
                for one, other, objection in conflicts
            )
        _add_conflicts(free, conflicts, verdicts)
        return verdicts

    def against_sources(
        self, target: str, units: list[int], *, is_cpp: bool
    ) -> Iterator[tuple[int, Objection]]:
        """Yields every objection to a source in a group, and not only its first."""
        if not units:
            return
        for unit, read in zip(units, self._ways.readings(target, units, set()).reach, strict=True):
            yield from ((unit, one) for one in self._against(Source(unit, read), is_cpp))

    def conflicts(
        self, target: str, units: list[int], shown: Shown | None = None, *, is_cpp: bool
    ) -> Iterator[tuple[Units, Units, Objection]]:
        """No source of the one set may be with one of the other. Each has a bit by its place."""
        if len(units) < 2:
            return
        possible = self._ways.layout.possible
        widest = self._ways.readings(target, units, set())
        ways = [self._ways.readings(target, units, possible)] if possible else [widest]
        # Where includes are in doubt, the sources must agree both with and without them.
        if any(includer in widest.read for includer, _ in possible):
            ways.append(widest)
        for readings in ways:
            company = Company(units, readings)
            if shown:
                company = Company(units, readings, shown.is_linked_whole, shown.quiet)
            for rule in PAIR_RULES:
                for one, other, reason, is_doubt in rule(self._known(is_cpp), company):
                    if one and other:
                        yield one, other, Objection(rule.__name__, reason, is_doubt)

    def _against(self, source: Source, is_cpp: bool) -> Iterator[Objection]:
        for rule in SOURCE_RULES:
            for reason in rule(self._known(is_cpp), source):
                yield Objection(rule.__name__, reason, is_doubt=rule is on_source.knows_its_unit)

    def _partly_unseen(self, units: list[int], read: dict[int, BitMap], shown: Shown) -> Units:
        """These sources read code that the proof cannot compare, so it settles no doubt there."""
        codebase = self._facts.codebase
        files = BitMap.union(BitMap(), BitMap(), *read.values()) & BitMap(range(codebase.files))
        unseen = BitMap(f for f in files if not shown.is_compared_whole(codebase.labels[f]))
        return sum(1 << place for place, unit in enumerate(units) if read[unit].intersect(unseen))

    def _with_own_start_up(self, units: list[int], readings: Readings, shown: Shown) -> set[int]:
        """What a header runs for each of its readers, a group would run only once."""
        if not shown.is_linked_whole:
            return set()
        reach = self._facts.graph.reach
        cleared = BitMap.union(BitMap(), BitMap(), *(reach[unit].firm for unit in shown.quiet))
        suspects = (readings.read & self.starting.with_causes) - cleared
        shared = BitMap(file for file in suspects if readings.readers(file).bit_count() > 1)
        return {u for u, read in zip(units, readings.reach, strict=True) if not read & shared}


def among(units: list[int], chosen: Units) -> list[int]:
    return [units[place] for place in as_flags(chosen, len(units)).nonzero()[0].tolist()]


def _add_conflicts(
    units: list[int], conflicts: Iterator[tuple[Units, Units, Objection]], verdicts: Verdicts
) -> None:
    seen, bits = set(), {unit: 1 << place for place, unit in enumerate(units)}
    rivals = dict(bits)
    for one, other, objection in conflicts:
        if not other or (one, other) in seen:
            continue
        seen.add((one, other))
        for a in among(units, one):
            for b in among(units, other & ~rivals[a]) if other & ~rivals[a] else ():
                rivals[a] |= bits[b]
                rivals[b] |= bits[a]
                verdicts.apart[a][b] = verdicts.apart[b][a] = objection
