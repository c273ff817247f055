"""What the targets of a plan cost, in a clean build and in the recent commits."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.advice.unity.batches import Batch
from doxtrend.pipeline.advice.unity.costs import (
    UNEVEN,
    WRITING_WITH_CLANG,
    WRITING_WITH_GCC,
    Commits,
    Costs,
    Estimate,
    Header,
    Job,
    Work,
)
from doxtrend.pipeline.advice.unity.plan import Aim, TargetKey, TargetPlan
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.store.recent_commits import RecentCommit

_LEAST_COMMITS = 5  # Fewer are no history.


class PlanWeigher:
    def __init__(self, survey: Survey, commits: list[RecentCommit], *, has_clang: bool) -> None:
        self._writing = WRITING_WITH_CLANG if has_clang else WRITING_WITH_GCC
        self._survey, self._codebase = survey, survey.facts.codebase
        self.commits = len(commits) if sum(bool(c.paths) for c in commits) >= _LEAST_COMMITS else 0
        self.commits_of: dict[int, Commits] = defaultdict(int)
        for number, commit in enumerate(commits[: self.commits]):
            for path in commit.paths:
                self.commits_of[self._codebase.index[path]] |= 1 << number
        self.costs: dict[TargetKey, Costs] = {}
        self._loaded: dict[TargetKey, int | None] = {}

    def price(self, batch: Batch, lines: list[Row], aim: Aim) -> None:
        """Its plans can then be weighed, with a header of any of these lines."""
        self._loaded[batch.plan.key] = batch.loaded
        nodes = self._nodes_of(lines, batch.loaded)
        self.costs[batch.plan.key] = Costs(
            self._survey, batch.reaches, nodes, batch.language, self.commits_of, aim
        )

    def weight_of(self, targets: list[TargetPlan], clean: float | None) -> float:
        """`clean` is as in `Plan`."""
        works = self._works(targets)
        if clean is None:
            return sum(work.cost for work in works)
        return sum(w.cost * (w.commits.bit_count() + clean * self.commits) for w in works)

    def in_commits(self, clean: float | None) -> float | None:
        """The weight of a clean build beside all recent commits, from that beside the mean one."""
        return None if clean is None else clean * self.commits

    def longest_job(self, targets: list[TargetPlan], cores: int) -> float:
        """A run of the compiler that costs more would keep the other cores waiting."""
        return UNEVEN * self.weight_of(targets, None) / cores

    def estimate(self, targets: list[TargetPlan], cores: int) -> Estimate:
        return Estimate.of(list(self._works(targets)), self.commits, cores)

    def header_of(self, plan: TargetPlan) -> Header | None:
        return self.costs[plan.key].header(self._nodes_of(plan.header, self._loaded[plan.key]))

    def _works(self, targets: list[TargetPlan]) -> Iterator[Work]:
        written: set[int] = set()  # These pools have their header.
        for plan in targets:
            costs, header = self.costs[plan.key], self.header_of(plan)
            if header and plan.pool not in written:
                yield Work(costs.of_header(header, self._writing), header.commits)
                written.update([plan.pool] if plan.pool else [])
            for sources in plan.jobs():
                jobs = (costs.jobs[self._codebase.index[source.path]] for source in sources)
                job = reduce(Job.joined, jobs)
                own = None if sources[0].path in plan.skips else header
                yield Work(costs.of_job(job, own), job.commits | (own.commits if own else 0))

    def _nodes_of(self, lines: list[Row], loaded: int | None) -> list[int]:
        """A header that the build precompiles already takes the place of all lines."""
        return list(map(self._node_of, lines)) if loaded is None else [loaded]

    def _node_of(self, line: Row) -> int:
        name = line["included"]
        return self._codebase.external(name) if line["is_external"] else self._codebase.index[name]
