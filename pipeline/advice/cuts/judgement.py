"""The verdict on one include, with the repairs that a cut of it takes."""

from dataclasses import dataclass, field

from doxtrend.pipeline.advice.codebase import Include
from doxtrend.pipeline.advice.need import Need, Reach
from doxtrend.pipeline.cpp.names import Declaration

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
    reason: str = ""  # It is empty where it follows from the needs or the repairs.
    needs: list[Need] = field(default_factory=list)
    rule: str | None = None  # This rule has refused the cut.
    repairs: dict[int, Repair] = field(default_factory=dict)
    reach: dict[int, Reach] = field(default_factory=dict)  # It has only those that the cut changes.

    @property
    def is_cut(self) -> bool:
        return self.verdict not in (NEEDED, UNKNOWN)
