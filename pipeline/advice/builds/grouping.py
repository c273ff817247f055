"""Putting the sources of one target into groups, in the order in which they are linked."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from math import ceil

from doxtrend.pipeline.advice.builds.costs import Costs, Job
from doxtrend.pipeline.advice.builds.plan import Source, TargetPlan
from doxtrend.pipeline.advice.builds.rules import clashes, settings_of
from doxtrend.pipeline.advice.builds.targets import Target
from doxtrend.pipeline.advice.facts import Facts

MOST_SOURCES, MOST_BYTES = 40, 600_000  # These bound the memory that the compiler needs.
_MOST_OPEN = 16  # A source is tried in this number of the latest groups.


class Grouper:
    def __init__(self, facts: Facts, target: Target, costs: Costs) -> None:
        self._facts, self._target, self._costs = facts, target, costs
        self._alone, self._skips = dict(target.alone), dict(target.skips)
        self._link_keys: dict[Source, tuple[frozenset[str], Hashable]] = {}
        for source in target.reads:
            settings = settings_of(facts, source.node)
            self._link_keys[source] = (
                settings,
                target.built[source].link_key if target.built else None,
            )
            if settings:
                self._skips.setdefault(source, f"it sets {min(settings)} above an include")
            if source.node not in facts.codebase.names:
                self._alone.setdefault(source, "its code is not known")
        self._clashes = defaultdict(list)
        free = {s.node: read for s, read in target.reads.items() if s not in self._alone}
        for one, other, reason in clashes(facts, free):
            for some, clashing in ((one, other), (other, one)):
                for node in some:
                    self._clashes[node].append((clashing, reason))

    def ungrouped(self) -> TargetPlan:
        target = self._target
        return TargetPlan(target.name, target.is_cpp, list(target.reads), skips=dict(self._skips))

    def grouped(self, weigh: Callable[[Job], float], enough_bytes: float) -> TargetPlan:
        """Puts each source into the group under `enough_bytes` that gains most by it."""
        plan, jobs = self.ungrouped(), list[Job]()
        most = ceil(len(plan.sources) / ceil(len(plan.sources) / MOST_SOURCES))
        # Only this job can take the next source whose initialisers must keep their order.
        last_ordered = None
        for source in plan.sources:
            own = self._costs.job(plan.name, [source])
            gains = {len(jobs): 0.0}
            for place in range(max(len(jobs) - _MOST_OPEN, 0), len(jobs)):
                job = jobs[place]
                is_full = (
                    len(job.sources) >= most or job.own_bytes + own.own_bytes / 2 > enough_bytes
                )
                is_full |= job.own_bytes + own.own_bytes > MOST_BYTES
                is_closed = place != last_ordered and any(
                    s.has_ordered_initialisers for s in job.sources
                )
                if is_full or (source.has_ordered_initialisers and is_closed):
                    continue
                if job.sources[0] not in self._alone and not self._objection(source, job):
                    gains[place] = weigh(job) + weigh(own) - weigh(job.joined(own))
            best = max(gains, key=gains.__getitem__)
            jobs[best : best + 1] = [jobs[best].joined(own) if best < len(jobs) else own]
            last_ordered = best if source.has_ordered_initialisers else last_ordered
        groups = (job.sources for job in jobs if len(job.sources) > 1)
        plan.groups = {source: n for n, members in enumerate(groups, start=1) for source in members}
        largest = sorted(jobs, key=lambda job: -len(job.sources))[:_MOST_OPEN]
        joinable = [job for job in largest if job.sources[0] not in self._alone]
        for source in (one for one in plan.sources if one not in plan.groups):
            others = (job for job in joinable if job.sources[0] != source)
            objections = filter(None, (self._objection(source, job) for job in others))
            plan.alone[source] = self._alone.get(source) or next(objections, "no group gains by it")
        return plan

    def _objection(self, source: Source, job: Job) -> str | None:
        if source in self._alone:
            return self._alone[source]
        first = job.sources[0]
        (settings, link_key), (other_settings, other_key) = (
            self._link_keys[source],
            self._link_keys[first],
        )
        if settings != other_settings or link_key != other_key:
            why = "a program would link more than it does, and could notice that"
            if settings != other_settings:
                why = f"only one of them sets {min(settings ^ other_settings)} above an include"
            return f"it cannot be with {self._facts.shown(first.node)}: {why}"
        for clashing, reason in self._clashes[source.node]:
            for member in (one for one in job.sources if one.node in clashing):
                return f"it cannot be with {self._facts.shown(member.node)}: {reason}"
        return None
