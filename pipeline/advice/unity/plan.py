"""A plan for a faster build: which sources are compiled together, and with which header."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Literal, NamedTuple

from doxtrend.pipeline.advice.unity.doubts import Doubts, group_name
from doxtrend.pipeline.database.connection import Row

Aim = Literal["edits", "clean"]
TargetKey = tuple[str, bool]  # It has the name, and whether the sources are C++.

USUAL_CORES = 4  # The table `unity_advice` is planned for so many.


class Source(NamedTuple):
    path: str
    cmake_path: str
    starts_up: bool = False  # It has code at start-up whose place among the others may matter.
    keeps_its_place: bool = False  # Each program must run that code as before, and in its turn.
    prepares: bool = False  # It has other code at start-up, whose objects such code may use.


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

    @property
    def key(self) -> TargetKey:
        return self.name, self.is_cpp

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

    def overtaking(self) -> list[Source]:
        """These members of groups may start up before code that ran before them.

        CMake links the groups first, in no fixed order, and then the other sources. So only one
        group can have such code, and it must have all that runs before that too.
        """
        running = [source for source in self.sources if source.starts_up or source.prepares]
        leading = self.groups.get(running[0].path, 0) if running else 0
        rest = dropwhile(lambda source: self.groups.get(source.path) == leading, running)
        return [source for source in rest if source.starts_up and source.path in self.groups]

    def undo(self, reason: str) -> None:
        """Leaves the target as the build has it."""
        self.alone |= dict.fromkeys(self.groups, reason)
        self.groups, self.skips, self.header, self.pool = {}, {}, [], None

    def has_header(self, job: list[Source]) -> bool:
        return bool(self.header) and job[0].path not in self.skips


@dataclass
class Plan:
    # A clean build weighs as much as so many mean commits. With None, only a clean build counts.
    clean: float | None
    cores: int
    targets: list[TargetPlan]
    notes: list[str] = field(default_factory=list)
    doubts: Doubts | None = None  # A plan that is made for a proof passes over these.

    @property
    def aim(self) -> Aim:
        return "clean" if self.clean is None else "edits"

    @property
    def changes(self) -> list[TargetPlan]:
        return [target for target in self.targets if target.groups or target.header]

    def name_of(self, number: int, members: list[Source]) -> str:
        if not self.doubts:
            return group_name(number)
        return group_name(number, self.doubts.settled_in([one.path for one in members]))

    def move_out(self, path: str, reason: str) -> None:
        """CMake keeps the group of a source for all targets of a folder, so it leaves them all."""
        self._take_out(path, reason)
        self._tidy()

    def split_off(self, paths: Collection[str]) -> None:
        """Gives some members of one group a group of their own."""
        number = self._free_number()
        for target in self.targets:
            target.groups |= {path: number for path in paths if path in target.groups}
        self._tidy()

    def put_together(self, paths: list[str]) -> None:
        """The others join the group of the first, which gets one if it has none."""
        homes = [t for t in self.targets if any(s.path == paths[0] for s in t.sources)]
        number = homes[0].groups.get(paths[0]) or self._free_number()
        for target in homes:
            target.groups |= dict.fromkeys(paths, number)
            target.alone = {path: why for path, why in target.alone.items() if path not in paths}
        self._tidy()

    def skip_header(self, path: str, reason: str) -> None:
        """That too holds in all targets. A source without the header can be in no group with it."""
        having = [t for t in self.targets if t.header and any(s.path == path for s in t.sources)]
        for target in having:
            target.skips.setdefault(path, reason)
        if having:
            self.move_out(path, f"it does without the precompiled header: {reason}")

    def _free_number(self) -> int:
        return 1 + max((n for one in self.targets for n in one.groups.values()), default=0)

    def _take_out(self, path: str, reason: str) -> None:
        for target in self.targets:
            if target.groups.pop(path, None) is not None:
                target.alone[path] = reason

    def _tidy(self) -> None:
        while leaving := dict(self._misplaced()):
            for path, reason in leaving.items():
                self._take_out(path, reason)

    def _misplaced(self) -> Iterator[tuple[str, str]]:
        for target in self.targets:
            for source in target.overtaking():
                yield source.path, "in a group, its code at start-up would run too early"
            for first, *others in target.members().values():
                if not others:
                    yield first.path, "no other source is left in its group"
