"""Asking the rules which sources of a target mean the same together as apart."""

from functools import cache
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.ordering.order import as_flags
from doxtrend.pipeline.advice.ordering.ways import Ways
from doxtrend.pipeline.advice.unity.knowledge import Knowledge
from doxtrend.pipeline.advice.unity.rules import PAIR_RULES, SOURCE_RULES
from doxtrend.pipeline.advice.unity.rules.rule import Company, Source
from doxtrend.pipeline.advice.unity.starting import Starting
from doxtrend.pipeline.store.scope import ScopedRelease


class Objection(NamedTuple):
    rule: str
    reason: str


class Verdicts(NamedTuple):
    alone: dict[int, Objection]
    apart: dict[int, dict[int, Objection]]  # Each source has those that it must not be with.


class Judge:
    def __init__(self, facts: Facts, release: ScopedRelease, units: BitMap) -> None:
        """`units` are the sources of all targets."""
        self.ways = ways = Ways(facts.codebase, release)
        self.starting = Starting(facts)
        self._known = cache(
            lambda is_cpp: Knowledge(facts, ways.layout, self.starting, units, is_cpp=is_cpp)
        )

    def verdicts(self, target: str, units: list[int], *, is_cpp: bool) -> Verdicts:
        known, layout = self._known(is_cpp), self.ways.layout
        widest = self.ways.readings(target, units, set())
        alone = {}
        for unit, read in zip(units, widest.reach, strict=True):
            reasons = ((rule, rule(known, Source(unit, read))) for rule in SOURCE_RULES)
            if found := next((Objection(r.__name__, why) for r, why in reasons if why), None):
                alone[unit] = found
        free = [unit for unit in units if unit not in alone]
        verdicts = Verdicts(alone, {unit: {} for unit in free})
        if len(free) > 1:
            # Where includes are in doubt, the sources must agree both with and without them.
            is_in_doubt = any(includer in widest.read for includer, _ in layout.possible)
            for untaken in [layout.possible, set()] if is_in_doubt else [layout.possible]:
                readings = self.ways.readings(target, free, untaken)
                _add_conflicts(known, Company(free, readings), verdicts)
        return verdicts


def _add_conflicts(known: Knowledge, company: Company, verdicts: Verdicts) -> None:
    units, seen = company.units, set()
    rivals = [1 << place for place in range(len(units))]

    def places(bits: int) -> list[int]:
        found: list[int] = as_flags(bits, len(units)).nonzero()[0].tolist()
        return found

    for rule in PAIR_RULES:
        for one, other, reason in rule(known, company):
            if not (one and other) or (one, other) in seen:
                continue
            seen.add((one, other))
            objection = Objection(rule.__name__, reason)
            for a in places(one):
                for b in places(other & ~rivals[a]) if other & ~rivals[a] else ():
                    rivals[a] |= 1 << b
                    rivals[b] |= 1 << a
                    verdicts.apart[units[a]].setdefault(units[b], objection)
                    verdicts.apart[units[b]].setdefault(units[a], objection)
