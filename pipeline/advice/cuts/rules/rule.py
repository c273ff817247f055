"""What a rule is, and what it is asked about at each stage."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Include
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.need import Need, Reach
from doxtrend.pipeline.cpp.names import Declaration

Subject = TypeVar("Subject")
Objection = str | list[Need] | None  # A reason in words, or the includer's needs that are one.

UNUSED, DECLARE, NARROW, NEEDED, UNKNOWN = "unused", "declare", "narrow", "needed", "unknown"


@dataclass
class Repair:
    """What one file must add."""

    includes: list[int] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)


@dataclass
class Judgement:
    include: Include
    verdict: str
    reason: str = ""  # The reason is empty where the needs or the repairs give it.
    needs: list[Need] = field(default_factory=list)
    rule: str | None = None  # This rule has refused the cut.
    repairs: dict[int, Repair] = field(default_factory=dict)
    reach: dict[int, Reach] = field(default_factory=dict)  # Only a changed reach is here.

    @property
    def is_cut(self) -> bool:
        return self.verdict not in (NEEDED, UNKNOWN)


class Visit(NamedTuple):
    """A file that reaches the include, with its reach after the cut and after its own repair."""

    file: int
    after: Reach
    cut: Judgement


class Loss(NamedTuple):
    """A visited file whose reach shrinks."""

    file: int
    after: Reach
    cut: Judgement
    lost: BitMap  # In some build, the file no longer reaches these headers.
    gone: BitMap  # The file no longer reaches these headers in any build.


class Breakage(NamedTuple):
    """A file has lost what it needs, and is about to be repaired."""

    file: int
    needs: list[Need]
    cut: Judgement


class Addition(NamedTuple):
    """A repair is about to add an include."""

    file: int
    node: int
    need: Need
    cut: Judgement


class WholeCut(NamedTuple):
    """Every file that reaches the include has been visited."""

    cut: Judgement


class Rule(NamedTuple):
    stage: type
    verdict: str
    check: Callable[[Facts, Any], Objection]

    @property
    def name(self) -> str:
        return self.check.__name__


def rule(
    stage: type[Subject], verdict: str
) -> Callable[[Callable[[Facts, Subject], Objection]], Rule]:
    return lambda check: Rule(stage, verdict, check)


def reason_if(is_so: object, reason: str) -> str | None:
    return reason if is_so else None
