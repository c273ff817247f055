"""Putting sources into groups, for a clean build or for the recent commits."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from doxtrend.pipeline.advice.unity.costs import Costs, Header, Job

# These bound the memory that a compiler takes for a group.
MOST_SOURCES, MOST_OWN_BYTES = 40, 600_000
_LEAST_MEAN_SOURCES = 3  # More and smaller groups would read their headers too often.


class Grouper(NamedTuple):
    costs: Costs
    header: Header | None
    apart: Mapping[int, Collection[int]]  # Each source has those that it must not be with.

    def for_clean(self, units: list[int], longest: float) -> list[Job]:
        """Few groups of about equal cost, of which none should cost more than `longest`."""
        # Those with most rivals choose first, and then the largest.
        jobs = sorted(
            map(self.costs.jobs.__getitem__, units),
            key=lambda job: (-8 * len(self.apart[job.units[0]]) // len(units), -job.own_bytes),
        )
        if not jobs:
            return []
        count = max(
            math.ceil(len(jobs) / MOST_SOURCES),
            math.ceil(sum(job.own_bytes for job in jobs) / MOST_OWN_BYTES),
        )
        groups = self._spread(jobs, count)
        while max(self._cost(one) for one in groups) > longest:
            count = max(count + 1, int(count * 1.2))
            if count > len(jobs) / _LEAST_MEAN_SOURCES:
                break
            groups = self._spread(jobs, count)
        return groups

    def for_edits(self, units: list[int], longest: float, clean: float) -> list[Job]:
        """A clean build weighs as much as `clean` of the recent commits.

        A source joins the group in which it saves most, if it saves anything. So those that seldom
        change come together, as do those that change in the same commits.
        """

        def weighed(job: Job) -> float:
            commits = job.commits | self.header.commits if self.header else job.commits
            return self._cost(job) * (commits.bit_count() + clean)

        jobs = map(self.costs.jobs.__getitem__, units)
        groups: list[Job] = []
        weights: list[float] = []
        for job in sorted(jobs, key=lambda job: (job.commits.bit_count(), job.commits)):
            best, most, own = None, 0.0, weighed(job)
            for place, group in enumerate(groups):
                if self._fits(job, group):
                    both = group.joined(job)
                    saving = weights[place] + own - weighed(both)
                    if saving > most and self._cost(both) <= longest:
                        best, most = place, saving
            if best is None:
                groups.append(job)
                weights.append(own)
            else:
                groups[best] = groups[best].joined(job)
                weights[best] = weighed(groups[best])
        return groups

    def _spread(self, jobs: list[Job], count: int) -> list[Job]:
        """Each source joins the group that is then cheapest, which shares most of its headers.

        Only a source that fits none of the first `count` groups goes to a further one.
        """
        groups: list[Job] = []
        for job in jobs:
            fitting = [place for place, group in enumerate(groups) if self._fits(job, group)]
            if len(groups) < count or not fitting:
                groups.append(job)
            else:
                first = [place for place in fitting if place < count] or fitting[:1]
                best = min(first, key=lambda place: self._cost(groups[place].joined(job)))
                groups[best] = groups[best].joined(job)
        return groups

    def _fits(self, job: Job, group: Job) -> bool:
        rivals = self.apart[job.units[0]]
        return (
            len(group.units) < MOST_SOURCES
            and group.own_bytes + job.own_bytes <= MOST_OWN_BYTES
            and not any(unit in rivals for unit in group.units)
        )

    def _cost(self, job: Job) -> float:
        return self.costs.of_job(job, self.header)
