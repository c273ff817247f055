"""Planning the groups and the precompiled headers together, since their savings overlap."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import count, takewhile
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.advice.unity.batches import Batch, batches_of, merged, with_the_same_targets
from doxtrend.pipeline.advice.unity.costs import Estimate, Job
from doxtrend.pipeline.advice.unity.evidence import Evidence
from doxtrend.pipeline.advice.unity.grouping import Grouper
from doxtrend.pipeline.advice.unity.judging import Judge
from doxtrend.pipeline.advice.unity.plan import Aim, Plan, TargetKey, TargetPlan
from doxtrend.pipeline.advice.unity.pools import Pool, pools_of
from doxtrend.pipeline.advice.unity.regrouping import FailedWith, regroup
from doxtrend.pipeline.advice.unity.rulings import rule_on
from doxtrend.pipeline.advice.unity.weighing import PlanWeigher
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.store.recent_commits import RecentCommit

# For edits, a clean build first counts as so many mean commits. It counts less until the commits
# cost no more than with the precompiled headers alone.
_WEIGHTS_OF_A_CLEAN_BUILD = (1.0, 0.3, 0.1, 0.03, 0.0)
# The commits may also cost only so many times the least that any plan makes them cost. That leaves
# room for the errors of the model, and for later commits that touch other files.
_MOST_OVER_THE_CHEAPEST = 1.1
_NO_HISTORY = (
    "There are too few recent commits to tell what changes, so this plan is for clean builds."
)


class Offered(NamedTuple):
    """What `precompile` has found for each target, as the rows of its step."""

    lines: list[Row]
    skips: list[Row]
    targets: list[Row]


class Planner:
    def __init__(
        self,
        survey: Survey,
        offered: Offered,
        commits: list[RecentCommit],
        evidence: Evidence | None = None,
    ) -> None:
        """With the evidence of a build, it plans for a proof, which is to settle the doubts."""
        self._survey, self._codebase = survey, survey.facts.codebase
        judge = Judge(survey.facts, survey.release, BitMap(survey.sized.compilations))
        self._batches = list(batches_of(survey, judge.starting, evidence))
        self._weigher = PlanWeigher(
            survey, commits, has_clang=bool(evidence and evidence.has_clang)
        )
        is_cpp = {row["target"]: row["is_cpp"] for row in offered.targets}
        self._lines: dict[TargetKey, list[Row]] = defaultdict(list)
        self._skips: dict[TargetKey, dict[str, str]] = defaultdict(dict)
        for row in sorted(offered.lines, key=lambda row: row["position"]):
            self._lines[row["target"], is_cpp[row["target"]]].append(row)
        for row in offered.skips:
            self._skips[row["target"], is_cpp[row["target"]]][row["path"]] = row["reason"]
        self._doubts = rule_on(self._batches, judge, evidence)
        # These two are those of the latest plan.
        self._jobs_planned: dict[TargetKey, int] = {}
        self._cores = 1

    def plan(self, aim: Aim, cores: int) -> Plan:
        possible: Aim = aim if self._weigher.commits else "clean"
        for batch in self._batches:
            self._weigher.price(batch, self._lines[batch.plan.key], possible)
        self._cores = cores
        longest = self._longest_job()
        if possible == "clean":
            plan = self._for(longest, None)
            plan.notes = [_NO_HISTORY] if aim == "edits" else []
            return plan
        cheapest = self._for(longest, 0)
        limit = min(
            sum(map(self._least_without_groups, self._batches)),
            _MOST_OVER_THE_CHEAPEST * self._weigher.weight_of(cheapest.targets, 0),
        )
        for weight in _WEIGHTS_OF_A_CLEAN_BUILD:
            plan = self._for(longest, weight)
            if self._weigher.weight_of(plan.targets, 0) <= limit:
                break
        return plan

    def estimate(self, plan: Plan | None, cores: int) -> Estimate:
        """Without a plan, it is that of the build as it is."""
        targets = plan.targets if plan else [_fresh(batch.plan) for batch in self._batches]
        return self._weigher.estimate(targets, cores)

    def saved_bytes(self, plan: Plan) -> int:
        """What the compiler no longer reads with the plan."""
        return round(self.estimate(None, plan.cores).read - self.estimate(plan, plan.cores).read)

    def regroup(self, plan: Plan, failed_with: FailedWith) -> None:
        """The sources that are alone after the proof may now gain by another group."""
        regroup(plan, self._batches, self._weigher, failed_with)

    def add_headers(self, plan: Plan) -> None:
        """A target whose groups have fallen apart in the proof may now gain by a header."""
        for batch, target in zip(self._batches, plan.targets, strict=True):
            if target.header or self._jobs_planned[target.key] >= len(target.jobs()):
                continue
            skips = self._skips[target.key]
            choices = [target]
            for lines in filter(None, self._headers(batch)):
                groups = {path: n for path, n in target.groups.items() if path not in skips}
                choices.append(replace(target, groups=groups, header=lines, skips=skips))
            best = min(choices, key=lambda one: self._weigher.weight_of([one], plan.clean))
            target.header = best.header
            for path, reason in best.skips.items():
                plan.skip_header(path, reason)

    def _longest_job(self) -> float:
        unlimited = [self._grouped(b, [], float("inf"), None) for b in self._batches]
        return self._weigher.longest_job(unlimited, self._cores)

    def _for(self, longest: float, clean: float | None) -> Plan:
        """`clean` is as in `Plan`."""
        for batch in self._batches:
            choices = (
                self._grouped(batch, lines, longest, clean) for lines in self._headers(batch)
            )
            batch.plan = min(choices, key=lambda one: self._weigher.weight_of([one], clean))
        self._group_shared_sources(longest, clean)
        bare = [
            batch for batch in self._batches if not batch.plan.header and self._may_share(batch)
        ]
        plan = Plan(
            clean, self._cores, [batch.plan for batch in self._batches], doubts=self._doubts
        )
        for number, pool in enumerate(pools_of(self._survey, bare), start=1):
            self._share_header(pool, number, plan)
        for target in plan.targets:
            for path, reason in list(target.skips.items()):
                plan.skip_header(path, reason)
        self._jobs_planned = {target.key: len(target.jobs()) for target in plan.targets}
        return plan

    def _may_share(self, batch: Batch) -> bool:
        """Only programs share a header, since a library must not wait for its own users."""
        kind = self._doubts and self._doubts.evidence.types.get(batch.plan.name)
        return batch.loaded is None and kind in (None, "EXECUTABLE")

    def _headers(self, batch: Batch) -> list[list[Row]]:
        """A header may have no line, the externals alone, or all lines."""
        lines = [] if batch.loaded is not None else self._lines[batch.plan.key]
        return _choices_among(lines)

    def _grouped(
        self, batch: Batch, lines: list[Row], longest: float, clean: float | None
    ) -> TargetPlan:
        plan = _fresh(batch.plan)
        plan.header = lines
        plan.skips = dict(self._skips[plan.key]) if lines else {}
        self._fill(plan, batch, batch.units, longest, clean, count(1))
        return plan

    def _group_shared_sources(self, longest: float, clean: float | None) -> None:
        """The numbers of the groups hold for the whole build."""
        for batch in self._batches:
            batch.plan.groups, batch.plan.alone = {}, {}
        numbers = count(1)
        for (first, *others), units in with_the_same_targets(self._batches):
            self._fill(first.plan, merged(first, others, units), units, longest, clean, numbers)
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
        labels, costs, free = self._codebase.labels, self._weigher.costs[plan.key], []
        for unit in units:
            if unit in batch.alone:
                plan.alone[labels[unit]] = batch.alone[unit]
            elif reason := plan.skips.get(labels[unit]):
                plan.alone[labels[unit]] = f"it does without the precompiled header: {reason}"
            else:
                free.append(unit)
        grouper = Grouper(costs, self._weigher.header_of(plan), batch.apart)
        weight = self._weigher.in_commits(clean)
        running = list(takewhile(set(free).__contains__, batch.running))
        leading = grouper.leading(running, batch.in_order, longest, weight)
        jobs = [reduce(Job.joined, map(costs.jobs.__getitem__, leading))] if leading else []
        for unit in (one for one in free if one not in leading):
            if unit in batch.in_order:
                plan.alone[labels[unit]] = batch.in_order[unit]
            else:
                jobs.append(costs.jobs[unit])
        if weight is None:
            jobs = grouper.for_clean(jobs, longest, self._cores)
        else:
            jobs = grouper.by_saving(jobs, longest, weight)
        for job in jobs:
            if len(job.units) > 1:
                plan.groups |= dict.fromkeys((labels[unit] for unit in job.units), next(numbers))
            else:
                plan.alone[labels[job.units[0]]] = self._why_single(job, batch, free, clean)

    def _why_single(self, job: Job, batch: Batch, free: list[int], clean: float | None) -> str:
        (unit,) = job.units
        rivals = [other for other in free if other in batch.apart[unit]]
        own = self._weigher.commits_of.get(unit, 0).bit_count()
        if clean is not None and own > 1 and 2 * len(rivals) < len(free):
            return f"{own:,} recent commits change it, and each would rebuild its group"
        if rivals:
            shown = self._codebase.shown(rivals[0])
            return f"it cannot be with {shown}: {batch.apart[unit][rivals[0]]}"
        return "no group gains by it"

    def _share_header(self, pool: Pool, number: int, whole: Plan) -> None:
        plans = [batch.plan for batch in pool.batches]
        for batch in pool.batches:
            self._weigher.price(batch, [*self._lines[batch.plan.key], *pool.lines], whole.aim)

        def taking(lines: list[Row]) -> float:
            for plan in plans:
                own = {source.path for source in plan.sources}
                plan.header, plan.pool = lines, number if lines else None
                plan.skips = {p: why for p, why in pool.skips.items() if lines and p in own}
            return self._weigher.weight_of(plans, whole.clean)

        taking(min(_choices_among(pool.lines), key=taking))

    def _least_without_groups(self, batch: Batch) -> float:
        """What the commits cost with the best precompiled header alone."""
        plans = [_fresh(batch.plan) for _ in self._headers(batch)]
        for plan, lines in zip(plans, self._headers(batch), strict=True):
            plan.header, plan.skips = lines, self._skips[plan.key]
        return min(self._weigher.weight_of([plan], 0) for plan in plans)


def _fresh(plan: TargetPlan) -> TargetPlan:
    return TargetPlan(plan.name, plan.is_cpp, plan.sources)


def _choices_among(lines: list[Row]) -> list[list[Row]]:
    """A line that brings no file of the project is safe without those that do."""
    externals = [line for line in lines if not line["brings"]]
    return [[], *([externals] if externals else []), *([lines] if lines != externals else [])]
