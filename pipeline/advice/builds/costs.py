"""The one model of what a run of the compiler costs, in bytes of headers that take as long."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from doxtrend.pipeline.advice.builds.plan import Aim, Line, Source
from doxtrend.pipeline.advice.builds.targets import Target
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.figures.sizes import LOADING
from doxtrend.pipeline.model.graph import Flags, union

# A byte of a source takes this many times as long as a byte of a header, since it becomes machine
# code. A plan for edits assumes a high figure, since an underrated group would slow down most
# commits.
_OWN_CODE: dict[Aim, int] = {"clean": 20, "edits": 70}
WRITING = 3.0  # To write a precompiled header takes this many times as long as to parse it.
STARTING = 30_000  # To start a compiler costs this much.

Commits = int  # A set of the recent commits, with a bit for each.


class Job(NamedTuple):
    """Sources that one run of the compiler gets."""

    sources: tuple[Source, ...]
    parts: Flags  # These are the files and the pieces of system code that they read.
    own_bytes: int
    commits: Commits  # The job runs again after each of these commits.

    def joined(self, other: "Job") -> "Job":
        return Job(
            self.sources + other.sources,
            self.parts | other.parts,
            self.own_bytes + other.own_bytes,
            self.commits | other.commits,
        )


class Costs:
    """The compile costs of targets that have the same flags, and so could share a header."""

    def __init__(
        self,
        survey: Survey,
        targets: Sequence[Target],
        lines: Sequence[Line],
        commits: Sequence[Iterable[int]] = (),
        aim: Aim = "clean",
    ) -> None:
        """`lines` may come into a header. Each of the `commits` has the files that it touches."""
        self._own_code, reach = _OWN_CODE[aim], survey.facts.graph.reach
        units = [(target, source) for target in targets for source in target.reads]
        tops = [
            *(line.node for line in lines),
            *(t.loaded for t in targets if t.loaded is not None),
        ]
        every = [*(t.reads[source] for t, source in units), *(reach[top].every for top in tops)]
        files = union(every) & BitMap(range(survey.facts.codebase.files))
        parts, sizes = survey.pricer.parts_of(every, targets[0].language, files)
        self.sizes, self.nothing = sizes.astype(np.float64), np.zeros(len(sizes), dtype=bool)
        self.of_header = dict(zip(tops, parts[len(units) :], strict=True))
        touching: dict[int, Commits] = defaultdict(int)
        for number, touched in enumerate(commits):
            for file in touched:
                touching[file] |= 1 << number
        changed = BitMap(touching)
        self._jobs = {
            (target.name, source): Job(
                (source,),
                own if target.loaded is None else own & ~self.of_header[target.loaded],
                int(survey.sized.code_bytes[source.node]),
                reduce(or_, map(touching.__getitem__, target.reads[source] & changed), 0),
            )
            for (target, source), own in zip(units, parts, strict=False)
        }

    def job(self, target: str, sources: Iterable[Source]) -> Job:
        return reduce(Job.joined, (self._jobs[target, source] for source in sources))

    def header(self, lines: Iterable[Line]) -> Flags:
        return reduce(or_, (self.of_header[line.node] for line in lines), self.nothing)

    def of_job(self, job: Job, header: Flags) -> float:
        return STARTING + self._own_code * job.own_bytes + self.read_by(job, header)

    def read_by(self, job: Job, header: Flags) -> float:
        return float(self.sizes @ np.where(header, LOADING, job.parts))

    def of_writing(self, header: Flags) -> float:
        return WRITING * float(self.sizes @ header)

    def gains(
        self, jobs: list[Job], weights: Sequence[float], writing: float
    ) -> NDArray[np.float64]:
        """Returns what precompiling each part would save.

        `weights` count how often each job runs, and `writing` how often the header is compiled.
        """
        readers = sum((w * job.parts for job, w in zip(jobs, weights, strict=True)), 0.0)
        return self.sizes * (readers - LOADING * sum(weights) - WRITING * writing)

    def savings(self, lines: Iterable[Line], gains: NDArray[np.float64]) -> dict[Line, int]:
        """Returns each line that saves something beyond the lines before it, with that saving."""
        chosen, content = {}, self.nothing
        for line in lines:
            if (saved := round(gains @ (self.of_header[line.node] & ~content))) > 0:
                chosen[line] = saved
                content = content | self.of_header[line.node]
        return chosen
