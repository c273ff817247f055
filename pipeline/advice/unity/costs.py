"""What a run of the compiler costs, in bytes of headers that take as long to read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.advice.unity.plan import Aim
from doxtrend.pipeline.model.graph import Flags

# A byte of a source takes this many times as long as a byte of a header, since it becomes code.
# Projects differ in that. A plan for edits takes a high figure, since a group that is dearer than
# was thought makes most commits slower.
_OWN_CODE: dict[Aim, int] = {"clean": 20, "edits": 70}
# A precompiled header leaves this share of its cost, as each unit makes code of its templates.
_LEFT_OF_A_HEADER = 0.3
# To write a precompiled header takes each compiler this many times as long as to parse it.
WRITING_WITH_GCC, WRITING_WITH_CLANG = 3.0, 1.2
UNEVEN = 1.1  # The dearest of groups that are meant to be even costs so many times their mean.
_STARTING = 30_000  # To start a compiler costs this much.

Commits = int  # A set of the recent commits, with a bit for each.


class Job(NamedTuple):
    """Sources that one run of the compiler gets."""

    units: tuple[int, ...]
    parts: Flags  # These are the files and the pieces of system code that they read.
    own_bytes: int
    commits: Commits  # Each of these makes it run again.

    def joined(self, other: "Job") -> "Job":
        return Job(
            self.units + other.units,
            self.parts | other.parts,
            self.own_bytes + other.own_bytes,
            self.commits | other.commits,
        )


class Header(NamedTuple):
    parts: Flags
    commits: Commits


class Costs:
    """Those of the sources of one target, or of several that share a header."""

    def __init__(
        self,
        survey: Survey,
        reaches: dict[int, BitMap],
        lines: Sequence[int],
        language: str,
        commits_of: dict[int, Commits],
        aim: Aim,
    ) -> None:
        """`lines` may come into a header. `commits_of` has the commits that touched each file."""
        self._own_code = _OWN_CODE[aim]
        codebase, reach = survey.facts.codebase, survey.facts.graph.reach
        every = [*reaches.values(), *(reach[line].every for line in lines)]
        files = BitMap.union(BitMap(), BitMap(), *every) & BitMap(range(codebase.files))
        parts, sizes = survey.pricer.parts_of(every, language, files)
        self._sizes, changed = sizes.astype(np.float64), BitMap(commits_of)

        def commits(read: BitMap) -> Commits:
            found = 0
            for file in read & changed:
                found |= commits_of[file]
            return found

        self.jobs = {
            unit: Job((unit,), own, int(survey.sized.code_bytes[unit]), commits(read))
            for (unit, read), own in zip(reaches.items(), parts, strict=False)
        }
        self._lines = {
            line: Header(own, commits(reach[line].every))
            for line, own in zip(lines, parts[len(reaches) :], strict=True)
        }

    def header(self, lines: Sequence[int]) -> Header | None:
        if not lines:
            return None
        commits = 0
        for line in lines:
            commits |= self._lines[line].commits
        return Header(np.logical_or.reduce([self._lines[line].parts for line in lines]), commits)

    def of_job(self, job: Job, header: Header | None) -> float:
        own = _STARTING + self._own_code * job.own_bytes
        if header is None:
            return own + float(self._sizes @ job.parts)
        return own + float(self._sizes @ np.where(header.parts, _LEFT_OF_A_HEADER, job.parts))

    def of_header(self, header: Header, writing: float) -> float:
        return _STARTING + writing * float(self._sizes @ header.parts)


class Work(NamedTuple):
    cost: float
    commits: Commits


class Estimate(NamedTuple):
    """What a build costs in all, and what its cores take on the clock."""

    clean: float
    clean_clock: float
    commit: float | None  # It is that of the mean recent commit.
    commit_clock: float | None
    read: float  # This is the clean build without the cost of starting its compilers.

    @classmethod
    def of(cls, works: list[Work], commits: int, cores: int) -> "Estimate":
        def clock(costs: list[float]) -> float:
            return max(sum(costs) / cores, *costs) if costs else 0

        every = [work.cost for work in works]
        read = sum(every) - _STARTING * len(every)
        if not commits:
            return cls(sum(every), clock(every), None, None, read)
        due = [[w.cost for w in works if w.commits >> n & 1] for n in range(commits)]
        means = sum(map(sum, due)) / commits, sum(map(clock, due)) / commits
        return cls(sum(every), clock(every), *means, read)
