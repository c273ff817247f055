"""What a rule of unity builds is asked about. Each rule has an example that the tests run."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.ordering.order import Readings, Units
from doxtrend.pipeline.advice.unity.knowledge import Knowledge


class Source(NamedTuple):
    node: int
    read: BitMap  # It has the source itself, and all that it may read.


class Company(NamedTuple):
    """The sources of one target, as each reads its files today."""

    units: list[int]
    readings: Readings


class Conflict(NamedTuple):
    """No source of the one set may share a group with a source of the other."""

    one: Units
    other: Units
    reason: str


SourceRule = Callable[[Knowledge, Source], str | None]
PairRule = Callable[[Knowledge, Company], Iterable[Conflict]]
