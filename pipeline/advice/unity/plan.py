"""A plan for a faster build: which sources are compiled together, and with which header."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.model.languages import file_name, is_unity_file

Aim = Literal["edits", "clean"]

USUAL_CORES = 4  # The table `unity_advice` is planned for so many.
GROUP_PREFIX = "doxtrend_"


def group_file_name(number: int, *, is_cpp: bool) -> str:
    """CMake gives the file of a group this name."""
    return f"unity_{GROUP_PREFIX}{number}_{'cxx.cxx' if is_cpp else 'c.c'}"


def is_planned_group(path: str) -> bool:
    """Whether CMake has written this file for a group of such a plan."""
    return is_unity_file(path) and file_name(path).startswith(f"unity_{GROUP_PREFIX}")


class Source(NamedTuple):
    path: str
    cmake_path: str
    starts_up: bool = False  # It has code at start-up whose place among the others may matter.
    enrols_itself: bool = False  # That code is there only for its effect.


@dataclass
class TargetPlan:
    """It is about the sources of one language."""

    name: str
    is_cpp: bool
    sources: list[Source]  # They are in the order of the build.
    groups: dict[str, int] = field(default_factory=dict)  # The key is a path, as in the next two.
    alone: dict[str, str] = field(default_factory=dict)  # Each has its reason.
    skips: dict[str, str] = field(default_factory=dict)  # These do without the header.
    header: list[Row] = field(default_factory=list)  # They are lines, as `precompile` has them.
    pool: int | None = None  # The targets with one number here share their header.

    def members(self) -> dict[int, list[Source]]:
        found: dict[int, list[Source]] = {}
        for source in self.sources:
            if source.path in self.groups:
                found.setdefault(self.groups[source.path], []).append(source)
        return dict(sorted(found.items()))

    def jobs(self) -> list[list[Source]]:
        """What each run of the compiler gets."""
        single = ([source] for source in self.sources if source.path not in self.groups)
        return [*self.members().values(), *single]

    def undo(self, reason: str) -> None:
        """Leaves the target as the build has it."""
        self.alone |= dict.fromkeys(self.groups, reason)
        self.groups, self.skips, self.header, self.pool = {}, {}, [], None

    def has_header(self, job: list[Source]) -> bool:
        return bool(self.header) and job[0].path not in self.skips


@dataclass
class Plan:
    aim: Aim
    cores: int
    targets: list[TargetPlan]
    notes: list[str] = field(default_factory=list)

    @property
    def changes(self) -> list[TargetPlan]:
        return [target for target in self.targets if target.groups or target.header]

    def move_out(self, path: str, reason: str) -> None:
        """CMake keeps the group of a source for all targets of a folder, so it leaves them all."""
        for target in self.targets:
            if target.groups.pop(path, None) is not None:
                target.alone[path] = reason
                for first, *others in target.members().values():
                    if not others:
                        del target.groups[first.path]
                        target.alone[first.path] = "no other source is left in its group"

    def skip_header(self, path: str, reason: str) -> None:
        """That too holds in all targets. A source without the header can be in no group with it."""
        having = [t for t in self.targets if t.header and any(s.path == path for s in t.sources)]
        for target in having:
            target.skips.setdefault(path, reason)
        if having:
            self.move_out(path, f"it does without the precompiled header: {reason}")
