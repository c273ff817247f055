"""Planning the groups and the precompiled headers together, since their savings overlap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from doxtrend.pipeline.advice.builds.costs import STARTING, Commits, Costs, Job
from doxtrend.pipeline.advice.builds.grouping import Grouper
from doxtrend.pipeline.advice.builds.plan import Aim, Line, Plan, TargetPlan
from doxtrend.pipeline.advice.builds.targets import Evidence, Lines, Target, targets_of
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.model.graph import Flags

# For edits, a clean build first weighs as much as one mean commit, then less, until commits
# cost at most a tenth more than with the plan that suits them best.
_WEIGHTS_OF_A_CLEAN_BUILD = (1.0, 0.3, 0.1, 0.03)
_MOST_OVER_THE_CHEAPEST = 1.1
_UNEVEN = 1.1  # A group may have this many times the share of one core in the code of the build.
_LEAST_COMMITS = 5  # With fewer commits, the plan is for clean builds.
_LEAST_GAIN_OF_A_HEADER = 0.03
_NO_HISTORY = (
    "There are too few recent commits to tell what changes, so this plan is for clean builds."
)


class Estimate(NamedTuple):
    clean: float
    commit: float | None  # This is the cost of the mean recent commit.
    read: float  # These are the bytes that the compiler reads in a clean build.


class _Pool(NamedTuple):
    """Targets with the same flags and libraries, which can share a precompiled header."""

    number: int
    lines: list[Line]
    costs: Costs
    groupers: list[Grouper]


class Planner:
    def __init__(
        self,
        survey: Survey,
        commits: Sequence[Sequence[str]],
        aim: Aim,
        evidence: Evidence | None = None,
    ) -> None:
        """Each of the recent commits has the paths that it touches."""
        has_history = sum(map(bool, commits)) >= _LEAST_COMMITS
        index, lines = survey.facts.codebase.index, Lines(survey)
        touched = [[index[path] for path in paths] for paths in commits] if has_history else []
        self._commits, self._wanted = len(touched), aim
        self._aim: Aim = aim if has_history else "clean"
        alike: dict[object, list[Target]] = defaultdict(list)
        for target in targets_of(survey, evidence):
            if target.flags and target.loaded is None:
                libraries = {_library_of(line) for line in lines.of([target])} - {None}
                alike[target.flags, frozenset(libraries)].append(target)
            else:
                alike[target].append(target)
        self._pools: list[_Pool] = []
        self._pool_of: dict[tuple[str, bool], _Pool] = {}
        self._own_bytes = 0
        for number, targets in enumerate(alike.values(), start=1):
            possible = lines.of(targets) if targets[0].loaded is None else []
            costs = Costs(survey, targets, possible, touched, self._aim)
            groupers = [Grouper(survey.facts, target, costs) for target in targets]
            self._pools.append(pool := _Pool(number, possible, costs, groupers))
            self._pool_of |= {(target.name, target.is_cpp): pool for target in targets}
            self._own_bytes += sum(costs.job(one.name, one.reads).own_bytes for one in targets)

    def plan(self, cores: int) -> Plan:
        if self._aim == "clean":
            plan = self._weighed(None, cores)
            plan.notes = [_NO_HISTORY] if self._wanted == "edits" else []
            return plan
        cheapest = self._weighed(0, cores)
        limit = _MOST_OVER_THE_CHEAPEST * self._weight_of(cheapest.targets, 0)
        plans = (self._weighed(clean, cores) for clean in _WEIGHTS_OF_A_CLEAN_BUILD)
        return next((one for one in plans if self._weight_of(one.targets, 0) <= limit), cheapest)

    def estimate(self, plan: Plan | None) -> Estimate:
        """Estimates the build's costs with a plan, or with None as it is today."""
        plain = (grouper.ungrouped() for pool in self._pools for grouper in pool.groupers)
        targets = plan.targets if plan else list(plain)
        commit = self._weight_of(targets, 0) / self._commits if self._commits else None
        read = sum(read for _, read, _ in self._works(targets))
        return Estimate(self._weight_of(targets, None), commit, read)

    def add_headers(self, plan: Plan) -> None:
        """Chooses headers again after the proof, for the targets that lost their groups."""
        for pool in self._pools:
            targets = self._targets_in(pool, plan)
            if not any(target.header for target in targets):
                self._choose_header(pool, targets, plan.clean)

    def give_up_header(self, plan: Plan, target: TargetPlan) -> None:
        """Drops the libraries from a header that failed its proof, or else the whole header."""
        pool = self._pool_of[target.name, target.is_cpp]
        has_libraries = any(map(_library_of, target.header))
        pool.lines[:] = [line for line in pool.lines if has_libraries and not _library_of(line)]
        for one in self._targets_in(pool, plan):
            one.header = []

    def _targets_in(self, pool: _Pool, plan: Plan) -> list[TargetPlan]:
        return [one for one in plan.targets if self._pool_of[one.name, one.is_cpp] is pool]

    def _weighed(self, clean: float | None, cores: int) -> Plan:
        """Returns the cheapest plan for this weight of a clean build. See `Plan.clean`."""
        weight = partial(self._weight_of, clean=clean)
        best = (min(self._choices(pool, clean, cores), key=weight) for pool in self._pools)
        targets = [target for some in best for target in some]
        return Plan(clean, cores, sorted(targets, key=lambda one: (one.name, one.is_cpp)))

    def _choices(self, pool: _Pool, clean: float | None, cores: int) -> Iterator[list[TargetPlan]]:
        """Yields the candidate plans: grouped without a header, and for edits also with one."""
        plain = [grouper.ungrouped() for grouper in pool.groupers]
        headers = [pool.costs.nothing]
        if clean is not None and self._choose_header(pool, plain, clean):
            headers.append(pool.costs.header(next(one.header for one in plain if one.header)))
        for header in headers:
            weigh = partial(self._weight_of_job, pool.costs, header, clean)
            targets = [
                one.grouped(weigh, _UNEVEN * self._own_bytes / cores) for one in pool.groupers
            ]
            self._choose_header(pool, targets, clean)
            yield targets

    def _choose_header(self, pool: _Pool, targets: list[TargetPlan], clean: float | None) -> bool:
        users = [(t, job) for t in targets for job in t.jobs() if t.skips.keys().isdisjoint(job)]
        jobs = [pool.costs.job(target.name, job) for target, job in users]
        weights = [self._times(job.commits, clean) for job in jobs]
        # Even a plan for edits alone takes no line that only one compilation gains by.
        writing = max(self._times(0, clean), max(weights, default=0) / 3)
        lines = list(pool.costs.savings(pool.lines, pool.costs.gains(jobs, weights, writing)))
        without, having = self._weight_of(targets, clean), {target for target, _ in users}
        for target in having:
            target.header, target.pool = lines, pool.number if len(having) > 1 else None
        header = pool.costs.header(lines)
        losing = [
            (target, job.sources[0])
            for (target, _), job in zip(users, jobs, strict=True)
            if len(job.sources) == 1
            and pool.costs.read_by(job, header) > pool.costs.read_by(job, pool.costs.nothing)
        ]
        for target, source in losing:
            target.skips[source] = "it reads too little of it to gain"
        if self._weight_of(targets, clean) < (1 - _LEAST_GAIN_OF_A_HEADER) * without:
            for target in (one for one in having if one.skips.keys() >= set(one.sources)):
                target.header = []
            return True
        for target in having:
            target.header, target.pool = [], None
        for target, source in losing:
            del target.skips[source]
        return False

    def _times(self, commits: Commits, clean: float | None) -> float:
        """How often a job runs, in the recent commits and the clean builds that count."""
        return 1 if clean is None else commits.bit_count() + clean * self._commits

    def _weight_of_job(self, costs: Costs, header: Flags, clean: float | None, job: Job) -> float:
        return costs.of_job(job, header) * self._times(job.commits, clean)

    def _weight_of(self, targets: list[TargetPlan], clean: float | None) -> float:
        return sum(cost * self._times(commits, clean) for cost, _, commits in self._works(targets))

    def _works(self, targets: list[TargetPlan]) -> Iterator[tuple[float, float, Commits]]:
        """For each run of the compiler: its cost, the bytes that it reads, and its commits."""
        written = set()
        for target in targets:
            pool = self._pool_of[target.name, target.is_cpp]
            costs, header = pool.costs, pool.costs.header(target.header)
            if target.header and pool.number not in written:
                written.add(pool.number)
                writing = costs.of_writing(header)
                yield STARTING + writing, writing, 0
            for sources in target.jobs():
                job = costs.job(target.name, sources)
                own = header if target.has_header(sources) else costs.nothing
                yield costs.of_job(job, own), costs.read_by(job, own), job.commits


def _library_of(line: Line) -> str | None:
    """Names a line's library by its folder, or else by its first letter, as Q for Qt."""
    if line.spelled in STANDARD_HEADERS:
        return None
    return line.spelled.partition("/")[0] if "/" in line.spelled else line.spelled[0]
