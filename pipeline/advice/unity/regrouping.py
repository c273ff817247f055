"""Finding other groups for the sources that are alone, once the proof has moved some out."""

from collections.abc import Collection, Mapping
from functools import reduce

from doxtrend.pipeline.advice.unity.batches import Batch, merged, with_the_same_targets
from doxtrend.pipeline.advice.unity.costs import Job
from doxtrend.pipeline.advice.unity.grouping import Grouper
from doxtrend.pipeline.advice.unity.plan import Plan
from doxtrend.pipeline.advice.unity.weighing import PlanWeigher

# Each source that has failed the proof has those that it has failed with. Both are paths.
FailedWith = Mapping[str, Collection[str]]


def regroup(
    plan: Plan, batches: list[Batch], weigher: PlanWeigher, failed_with: FailedWith
) -> None:
    """The groups of the plan keep their members, so their proofs hold if a newcomer fails."""
    longest, clean = weigher.longest_job(plan.targets, plan.cores), weigher.in_commits(plan.clean)
    for (first, *others), units in with_the_same_targets(batches):
        batch, target, sources = merged(first, others, units), first.plan, first.sources
        unit_at = {sources[unit].path: unit for unit in units}
        if unit_at.keys().isdisjoint(failed_with):
            continue
        costs = weigher.costs[target.key]
        apart = {unit: set(batch.apart[unit]) for unit in units}
        for path in unit_at.keys() & failed_with.keys():
            for other in failed_with[path]:
                apart[unit_at[path]].add(unit_at[other])
                apart[unit_at[other]].add(unit_at[path])
        groups = [
            reduce(Job.joined, (costs.jobs[unit_at[source.path]] for source in members))
            for members in target.members().values()
            if members[0].path in unit_at
        ]
        alone = [
            costs.jobs[unit]
            for path, unit in unit_at.items()
            if path not in target.groups and path not in target.skips
            if unit not in batch.alone and not sources[unit].starts_up
        ]
        grouper = Grouper(costs, weigher.header_of(target), apart)
        for job in grouper.by_saving(alone, longest, clean, groups):
            if len(job.units) > 1:
                plan.put_together([sources[unit].path for unit in job.units])
