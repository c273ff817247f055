"""The objections of the rules that a proof has settled, and the names that groups get for that."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum

from doxtrend.pipeline.advice.unity.evidence import Evidence
from doxtrend.pipeline.model.languages import file_name, is_unity_file


class Settled(Enum):
    """The name of a group ends in the value, by which the gate knows what to expect of it."""

    NOTHING = ""
    DOUBTS = "_proved"
    START_UP = "_proved_start"  # The doubts are settled too.


_FILE_OF_A_GROUP = re.compile(r"unity_doxtrend_[\d_]*\d(_proved|_proved_start|)_c(?:xx)?\.c(?:xx)?")


def group_name(number: int | str, settled: Settled = Settled.NOTHING) -> str:
    return f"doxtrend_{number}{settled.value}"


def group_file_name(name: str, *, is_cpp: bool) -> str:
    """CMake gives the file of a group this name."""
    return f"unity_{name}_{'cxx.cxx' if is_cpp else 'c.c'}"


def settled_for(path: str) -> Settled | None:
    """Returns None unless CMake has written this file for a group of a plan."""
    found = _FILE_OF_A_GROUP.fullmatch(file_name(path)) if is_unity_file(path) else None
    return Settled(found[1]) if found else None


@dataclass
class Doubts:
    """What the rules alone say of the sources, by their paths."""

    evidence: Evidence
    alone: set[str] = field(default_factory=set)
    starting: set[str] = field(default_factory=set)  # These are alone for their start-up.
    apart: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def settled_in(self, members: list[str]) -> Settled:
        if not self.starting.isdisjoint(members):
            return Settled.START_UP
        return Settled.NOTHING if self.sure_parts(members) == [members] else Settled.DOUBTS

    def sure_parts(self, members: list[str]) -> list[list[str]]:
        """The smaller groups within a group, against which no rule has anything."""
        parts: list[list[str]] = []
        for path in (one for one in members if one not in self.alone):
            if home := next((part for part in parts if self.apart[path].isdisjoint(part)), None):
                home.append(path)
            else:
                parts.append([path])
        return [part for part in parts if len(part) > 1]
