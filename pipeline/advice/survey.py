"""What every kind of advice must know of a release. The kinds that run in one process share it."""

from typing import NamedTuple

from doxtrend.pipeline.advice.effort import PAST_THE_LIMIT
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.pricing import Pricer
from doxtrend.pipeline.figures.sizes import SizedGraph
from doxtrend.pipeline.model.graph import EXTERNAL
from doxtrend.pipeline.steps.step import Job
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.weights.profile import Profile, load_profile

MAX_INCLUDES = 150_000  # The names of more would take gigabytes.
_TOO_FEW_LISTINGS = "the release has too few listings of its code"

Prices = dict[tuple[str, str], int]  # The bytes that each include adds, by the names of its nodes.


class Survey(NamedTuple):
    release: ScopedRelease
    sized: SizedGraph
    facts: Facts
    pricer: Pricer

    @classmethod
    def of(cls, release: ScopedRelease, profile: Profile) -> "Survey":
        sized = SizedGraph(release, profile)
        facts = Facts(release, sized.is_c.tolist())
        return cls(release, sized, facts, Pricer(facts, sized))


def survey_for(job: Job) -> Survey | str:
    """Returns the release's survey with a fresh effort limit, or why it can get no advice."""
    if __name__ not in job.loaded:
        release = job.placed.load()
        has_bytes = job.inputs["figures"].facts["build_bytes"] is not None
        obstacle = obstacle_in(release) if has_bytes else _TOO_FEW_LISTINGS
        job.loaded[__name__] = obstacle or Survey.of(release, load_profile(job.placed.profile))
    found: Survey | str = job.loaded[__name__]
    if isinstance(found, Survey):
        found.facts.effort.renew()
    return found


def obstacle_in(release: ScopedRelease) -> str | None:
    if release.tables["names"].is_empty():
        return _TOO_FEW_LISTINGS
    return PAST_THE_LIMIT if len(release.tables["includes"]) > MAX_INCLUDES else None


def prices_for(job: Job) -> Prices:
    columns = ("includer", "included", "added_bytes")
    return {
        (includer, mark + included): price or 0
        for name, mark in (("include_costs", ""), ("external_costs", EXTERNAL))
        for includer, included, price in job.inputs["figures"].read(name, *columns).rows()
    }
