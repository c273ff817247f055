"""What a rule is, and what it is asked about at each stage."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from pyroaring import BitMap

from doxtrend.pipeline.advice.cuts.judgement import Judgement
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.need import Need, Reach

Subject = TypeVar("Subject")
Objection = str | list[Need] | None  # A reason in words, or the includer's needs that are one.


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
    lost: BitMap  # It no longer reaches these in every build in which it did.
    gone: BitMap  # It no longer reaches these at all.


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
