"""What a rule of unity builds is asked about. Each rule has an example that the tests run."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.ordering.order import Readings, Units
from doxtrend.pipeline.advice.unity.knowledge import Knowledge


class Source(NamedTuple):
    node: int
    read: BitMap  # It has the source itself, and all that it may read.


class Company(NamedTuple):
    """The sources of one target, in the order of the build, as each reads its files today."""

    units: list[int]
    readings: Readings
    is_linked_whole: bool = False
    quiet: BitMap | None = None  # A build has shown that the start-up of these does not matter.


class Conflict(NamedTuple):
    """No source of the one set may share a group with a source of the other."""

    one: Units
    other: Units
    reason: str
    # Any new #include has such a risk, and a proof can settle it. What the names, macros and
    # pragmas of a source do to its neighbours is no mere doubt, since only a group has that risk.
    is_doubt: bool = False


SourceRule = Callable[[Knowledge, Source], Iterator[str]]
PairRule = Callable[[Knowledge, Company], Iterable[Conflict]]
