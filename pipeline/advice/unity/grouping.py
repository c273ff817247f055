"""Putting sources into groups, for a clean build or for the recent commits."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from doxtrend.pipeline.advice.unity.costs import UNEVEN, Costs, Header, Job

# These bound the memory that a compiler takes for a group.
MOST_SOURCES, MOST_OWN_BYTES = 40, 600_000
_LEAST_MEAN_SOURCES = 3  # More and smaller groups would read their headers too often.


class Grouper(NamedTuple):
    costs: Costs
    header: Header | None
    apart: Mapping[int, Collection[int]]  # Each source has those that it must not be with.

    def leading(
        self, running: list[int], in_order: Collection[int], longest: float, clean: float | None
    ) -> list[int]:
        """The first few of the sources that have code at start-up, as far as they gain together.

        The last of them is one of `in_order`, since the others may as well join any group.
        """
        jobs = map(self.costs.jobs.__getitem__, running)
        if not (group := next(jobs, None)):
            return []
        for job in jobs:
            both = group.joined(job)
            apart = self._weighed(group, clean) + self._weighed(job, clean)
            is_too_long = self._cost(both) > longest
            if not self._fits(job, group) or is_too_long or self._weighed(both, clean) >= apart:
                break
            group = both
        units = list(group.units)
        while units and units[-1] not in in_order:
            units.pop()
        return units

    def for_clean(self, jobs: list[Job], longest: float, cores: int) -> list[Job]:
        """Few groups of about equal cost, of which none should cost more than `longest`.

        Each further group reads its headers again. That makes the build longer, and so the limit.
        """
        # Those with most rivals choose first, and then the largest.
        sources = sum(len(job.units) for job in jobs)
        jobs = sorted(jobs, key=lambda job: (-self._rivals_of(job), -job.own_bytes))
        if not jobs:
            return []
        count = max(
            math.ceil(sources / MOST_SOURCES),
            math.ceil(sum(job.own_bytes for job in jobs) / MOST_OWN_BYTES),
        )
        groups = self._spread(jobs, count)
        least, limit = sum(map(self._cost, groups)), longest
        while max(map(self._cost, groups)) > limit:
            count = max(count + 1, int(count * 1.2))
            if count > sources / _LEAST_MEAN_SOURCES:
                break
            groups = self._spread(jobs, count)
            limit = longest + (sum(map(self._cost, groups)) - least) * UNEVEN / cores
        return self._gathered(groups, jobs, limit)

    def by_saving(
        self, jobs: list[Job], longest: float, clean: float | None, given: Sequence[Job] = ()
    ) -> list[Job]:
        """Each source joins the group in which it saves most, if it saves anything.

        For edits, a clean build weighs as much as `clean` of the recent commits. So those that
        seldom change come together, as do those that change in the same commits. The result starts
        with the `given` groups.
        """
        weighed = partial(self._weighed, clean=clean)
        groups, weights = list(given), list(map(weighed, given))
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

    def _gathered(self, groups: list[Job], jobs: list[Job], longest: float) -> list[Job]:
        """Empties each small group into the others, if all its sources find room there."""
        for small in sorted(groups, key=self._cost):
            others = [one for one in groups if one is not small]
            if len(others) == len(groups):  # It has taken in others since.
                continue
            for job in (one for one in jobs if one.units[0] in small.units):
                costs = {
                    place: self._cost(group.joined(job))
                    for place, group in enumerate(others)
                    if self._fits(job, group)
                }
                if not costs or min(costs.values()) > longest:
                    break
                best = min(costs, key=costs.__getitem__)
                others[best] = others[best].joined(job)
            else:
                groups = others
        return groups

    def _fits(self, job: Job, group: Job) -> bool:
        return (
            len(group.units) + len(job.units) <= MOST_SOURCES
            and group.own_bytes + job.own_bytes <= MOST_OWN_BYTES
            and not any(other in self.apart[unit] for unit in job.units for other in group.units)
        )

    def _rivals_of(self, job: Job) -> int:
        return sum(len(self.apart[unit]) for unit in job.units)

    def _weighed(self, job: Job, clean: float | None) -> float:
        if clean is None:
            return self._cost(job)
        commits = job.commits | self.header.commits if self.header else job.commits
        return self._cost(job) * (commits.bit_count() + clean)

    def _cost(self, job: Job) -> float:
        return self.costs.of_job(job, self.header)
