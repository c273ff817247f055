"""Planning the groups and the precompiled headers together, since their savings overlap."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import count
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.advice.unity.batches import Batch, batches_of
from doxtrend.pipeline.advice.unity.costs import Commits, Costs, Estimate, Header, Job, Work
from doxtrend.pipeline.advice.unity.grouping import Grouper
from doxtrend.pipeline.advice.unity.judging import Judge
from doxtrend.pipeline.advice.unity.plan import Aim, Plan, TargetPlan
from doxtrend.pipeline.advice.unity.pools import Pool, pools_of
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.store.recent_commits import RecentCommit

_LEAST_COMMITS = 5  # Fewer are no history.
# For edits, a clean build first counts as so many mean commits. It counts less until the commits
# cost no more than with the precompiled headers alone.
_WEIGHTS_OF_A_CLEAN_BUILD = (1.0, 0.3, 0.1, 0.03, 0.0)
_NO_HISTORY = (
    "There are too few recent commits to tell what changes, so this plan is for clean builds."
)


class Offered(NamedTuple):
    """What `precompile` has found for each target, as the rows of its step."""

    lines: list[Row]
    skips: list[Row]
    targets: list[Row]


class Planner:
    def __init__(self, survey: Survey, offered: Offered, commits: list[RecentCommit]) -> None:
        self._survey, self._codebase = survey, survey.facts.codebase
        judge = Judge(survey.facts, survey.release, BitMap(survey.sized.compilations))
        self._batches = list(batches_of(survey, judge.starting))
        self._commits = len(commits) if sum(bool(c.paths) for c in commits) >= _LEAST_COMMITS else 0
        self._commits_of: dict[int, Commits] = defaultdict(int)
        for number, commit in enumerate(commits[: self._commits]):
            for path in commit.paths:
                self._commits_of[self._codebase.index[path]] |= 1 << number
        is_cpp = {row["target"]: row["is_cpp"] for row in offered.targets}
        self._lines: dict[tuple[str, bool], list[Row]] = defaultdict(list)
        self._skips: dict[tuple[str, bool], dict[str, str]] = defaultdict(dict)
        for row in sorted(offered.lines, key=lambda row: row["position"]):
            self._lines[row["target"], is_cpp[row["target"]]].append(row)
        for row in offered.skips:
            self._skips[row["target"], is_cpp[row["target"]]][row["path"]] = row["reason"]
        self._judge_all(judge)
        self._costs = {
            _key(b.plan): self._costs_of(b, self._lines[_key(b.plan)]) for b in self._batches
        }

    def plan(self, aim: Aim, cores: int) -> Plan:
        if aim == "clean" or not self._commits:
            plan = self._for(cores, None)
            return Plan("clean", cores, plan, [_NO_HISTORY] if aim == "edits" else [])
        limit = sum(map(self._least_without_groups, self._batches))
        for weight in _WEIGHTS_OF_A_CLEAN_BUILD:
            targets = self._for(cores, weight)
            if self._weighed(list(self._works(targets)), 0) <= limit:
                break
        return Plan(aim, cores, targets)

    def estimate(self, plan: Plan | None, cores: int) -> Estimate:
        """Without a plan, it is that of the build as it is."""
        targets = plan.targets if plan else [_fresh(batch.plan) for batch in self._batches]
        return Estimate.of(list(self._works(targets)), self._commits, cores)

    def saved_bytes(self, plan: Plan) -> int:
        """What the compiler no longer reads with the plan."""
        return round(self.estimate(None, plan.cores).read - self.estimate(plan, plan.cores).read)

    def _judge_all(self, judge: Judge) -> None:
        for batch in self._batches:
            free = [unit for unit in batch.units if unit not in batch.alone]
            if len(free) < 2:
                batch.alone |= dict.fromkeys(free, "its target has no other source to join")
                continue
            verdicts = judge.verdicts(batch.plan.name, free, is_cpp=batch.plan.is_cpp)
            batch.alone |= {unit: one.reason for unit, one in verdicts.alone.items()}
            batch.apart = {
                unit: {other: one.reason for other, one in rivals.items()}
                for unit, rivals in verdicts.apart.items()
            }

    def _for(self, cores: int, clean: float | None) -> list[TargetPlan]:
        """`clean` is the weight of a clean build beside the commits. With None, only it counts."""
        unlimited = [self._grouped(b, [], float("inf"), None) for b in self._batches]
        longest = sum(work.cost for work in self._works(unlimited)) / cores
        longest *= 1.1  # Groups are never quite even.
        for batch in self._batches:
            choices = (
                self._grouped(batch, lines, longest, clean) for lines in self._headers(batch)
            )
            batch.plan = min(
                choices, key=lambda one: self._weighed(list(self._works([one])), clean)
            )
        self._group_shared_sources(longest, clean)
        bare = [batch for batch in self._batches if not batch.plan.header and batch.loaded is None]
        plan = Plan("clean", cores, [batch.plan for batch in self._batches])
        for number, pool in enumerate(pools_of(self._survey, bare), start=1):
            self._share_header(pool, number, clean)
        for target in plan.targets:
            for path, reason in list(target.skips.items()):
                plan.skip_header(path, reason)
        return plan.targets

    def _headers(self, batch: Batch) -> list[list[Row]]:
        """A header may have no line, the externals alone, or all lines."""
        lines = [] if batch.loaded is not None else self._lines[_key(batch.plan)]
        return _choices_among(lines)

    def _grouped(
        self, batch: Batch, lines: list[Row], longest: float, clean: float | None
    ) -> TargetPlan:
        plan = _fresh(batch.plan)
        plan.header = lines
        plan.skips = dict(self._skips[_key(plan)]) if lines else {}
        self._fill(plan, batch, batch.units, longest, clean, count(1))
        return plan

    def _group_shared_sources(self, longest: float, clean: float | None) -> None:
        """CMake gives a source one group in all targets, so the numbers hold for the build."""
        homes: dict[int, list[Batch]] = defaultdict(list)
        for batch in self._batches:
            batch.plan.groups, batch.plan.alone = {}, {}
            for unit in batch.units:
                homes[unit].append(batch)
        alike: dict[tuple[tuple[str, bool], ...], list[int]] = defaultdict(list)
        for unit, batches in homes.items():
            alike[tuple(_key(batch.plan) for batch in batches)].append(unit)
        numbers = count(1)
        for units in alike.values():
            first, *others = homes[units[0]]
            merged = _merged(first, others, units, self._codebase.labels)
            self._fill(first.plan, merged, units, longest, clean, numbers)
            for other in others:
                for path in (self._codebase.labels[unit] for unit in units):
                    if path in first.plan.groups:
                        other.plan.groups[path] = first.plan.groups[path]
                    else:
                        other.plan.alone[path] = first.plan.alone[path]

    def _fill(
        self,
        plan: TargetPlan,
        batch: Batch,
        units: list[int],
        longest: float,
        clean: float | None,
        numbers: Iterator[int],
    ) -> None:
        """Puts each of the units into a group of the plan, or gives the reason why it is alone."""
        labels, costs, free = self._codebase.labels, self._costs[_key(plan)], []
        for unit in units:
            if unit in batch.alone:
                plan.alone[labels[unit]] = batch.alone[unit]
            elif reason := plan.skips.get(labels[unit]):
                plan.alone[labels[unit]] = f"it does without the precompiled header: {reason}"
            else:
                free.append(unit)
        grouper = Grouper(costs, self._header_of(plan, batch.loaded), batch.apart)
        if clean is None:
            jobs = grouper.for_clean(free, longest)
        else:
            jobs = grouper.for_edits(free, longest, clean * self._commits)
        for job in jobs:
            if len(job.units) > 1:
                plan.groups |= dict.fromkeys((labels[unit] for unit in job.units), next(numbers))
            else:
                plan.alone[labels[job.units[0]]] = self._why_single(job, batch, free, clean)

    def _why_single(self, job: Job, batch: Batch, free: list[int], clean: float | None) -> str:
        (unit,) = job.units
        rivals = [other for other in free if other in batch.apart[unit]]
        own = self._commits_of.get(unit, 0).bit_count()
        if clean is not None and own > 1 and 2 * len(rivals) < len(free):
            return f"{own:,} recent commits change it, and each would rebuild its group"
        if rivals:
            shown = self._codebase.shown(rivals[0])
            return f"it cannot be with {shown}: {batch.apart[unit][rivals[0]]}"
        return "no group gains by it"

    def _share_header(self, pool: Pool, number: int, clean: float | None) -> None:
        plans = [batch.plan for batch in pool.batches]
        for batch in pool.batches:
            self._costs[_key(batch.plan)] = self._costs_of(
                batch, [*self._lines[_key(batch.plan)], *pool.lines]
            )

        def taking(lines: list[Row]) -> float:
            for plan in plans:
                own = {source.path for source in plan.sources}
                plan.header, plan.pool = lines, number if lines else None
                plan.skips = {p: why for p, why in pool.skips.items() if lines and p in own}
            return self._weighed(list(self._works(plans)), clean)

        taking(min(_choices_among(pool.lines), key=taking))

    def _least_without_groups(self, batch: Batch) -> float:
        """What the commits cost with the best precompiled header alone."""
        plans = [_fresh(batch.plan) for _ in self._headers(batch)]
        for plan, lines in zip(plans, self._headers(batch), strict=True):
            plan.header, plan.skips = lines, self._skips[_key(plan)]
        return min(self._weighed(list(self._works([plan])), 0) for plan in plans)

    def _weighed(self, works: list[Work], clean: float | None) -> float:
        if clean is None:
            return sum(work.cost for work in works)
        return sum(w.cost * (w.commits.bit_count() + clean * self._commits) for w in works)

    def _works(self, targets: list[TargetPlan]) -> Iterator[Work]:
        loaded = {_key(batch.plan): batch.loaded for batch in self._batches}
        written: set[int] = set()  # These pools have their header.
        for plan in targets:
            costs, header = self._costs[_key(plan)], self._header_of(plan, loaded[_key(plan)])
            if header and plan.pool not in written:
                yield Work(costs.of_header(header), header.commits)
                written.update([plan.pool] if plan.pool else [])
            for sources in plan.jobs():
                jobs = (costs.jobs[self._codebase.index[source.path]] for source in sources)
                job = reduce(Job.joined, jobs)
                own = None if sources[0].path in plan.skips else header
                yield Work(costs.of_job(job, own), job.commits | (own.commits if own else 0))

    def _header_of(self, plan: TargetPlan, loaded: int | None) -> Header | None:
        lines = list(map(self._node_of, plan.header)) if loaded is None else [loaded]
        return self._costs[_key(plan)].header(lines)

    def _costs_of(self, batch: Batch, lines: list[Row]) -> Costs:
        nodes = list(map(self._node_of, lines)) if batch.loaded is None else [batch.loaded]
        return Costs(self._survey, batch.reaches, nodes, batch.language, self._commits_of)

    def _node_of(self, line: Row) -> int:
        name = line["included"]
        return self._codebase.external(name) if line["is_external"] else self._codebase.index[name]


def _key(plan: TargetPlan) -> tuple[str, bool]:
    return plan.name, plan.is_cpp


def _fresh(plan: TargetPlan) -> TargetPlan:
    return TargetPlan(plan.name, plan.is_cpp, plan.sources)


def _choices_among(lines: list[Row]) -> list[list[Row]]:
    """A line that brings no file of the project is safe without those that do."""
    externals = [line for line in lines if not line["brings"]]
    return [[], *([externals] if externals else []), *([lines] if lines != externals else [])]


def _merged(first: Batch, others: list[Batch], units: list[int], labels: list[str]) -> Batch:
    """What holds for sources that all of these targets compile."""
    alone, apart = dict(first.alone), {u: dict(first.apart.get(u, {})) for u in units}
    for other in others:
        for unit in units:
            if reason := other.alone.get(unit) or other.plan.skips.get(labels[unit]):
                alone.setdefault(unit, reason)
            apart[unit] |= other.apart.get(unit, {})
    return Batch(first.plan, first.reaches, first.language, first.flags, first.loaded, alone, apart)
