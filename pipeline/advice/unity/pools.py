"""Small targets with equal flags, which can share one precompiled header."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from doxtrend.pipeline.advice.precompile.planning import HeaderPlanner
from doxtrend.pipeline.advice.precompile.step import CANDIDATES
from doxtrend.pipeline.advice.precompile.targets import Skip, Target, cmake_paths
from doxtrend.pipeline.advice.precompile.work import line_rows
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.advice.unity.batches import Batch
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.model.languages import has_its_own_language

_MOST_JOBS = 3  # A target with more runs of the compiler is not small.
_LEAST_TARGETS = 3


class Pool(NamedTuple):
    batches: list[Batch]
    lines: list[Row]
    skips: dict[str, str]


def pools_of(survey: Survey, batches: list[Batch]) -> Iterator[Pool]:
    """`batches` have their groups, and no header."""
    alike = defaultdict(list)
    for batch in batches:
        if batch.flags and len(batch.plan.jobs()) <= _MOST_JOBS:
            alike[batch.flags].append(batch)
    pools = [some for some in alike.values() if len(some) >= _LEAST_TARGETS]
    if not pools:
        return
    facts, paths = survey.facts, cmake_paths(survey.release)
    targets = [_as_one_target(survey, some) for some in pools]
    planner = HeaderPlanner(facts, survey.release, survey.pricer, targets)
    for some, target in zip(pools, targets, strict=True):
        planned = planner.plan(target, some[0].language)
        lines = CANDIDATES.frame(line_rows(facts, target, planned, paths)).to_dicts()
        labels = facts.codebase.labels
        skips = {labels[target.units[place]]: why for place, why in planned.reasons.items()}
        if lines:
            yield Pool(some, lines, skips)


def _as_one_target(survey: Survey, batches: list[Batch]) -> Target:
    labels = survey.facts.codebase.labels
    units = list(dict.fromkeys(unit for batch in batches for unit in batch.units))
    names = {batch.plan.name for batch in batches}
    target = Target(" ".join(sorted(names)), batches[0].plan.is_cpp, units)
    rows = survey.release.tables["target_sources"].filter("has_own_flags")["target", "path"].rows()
    odd = {path for name, path in rows if name in names}
    for path in (labels[unit] for unit in units):
        if path in odd or has_its_own_language(path):
            target.skips[path] = Skip(path, "", "it has flags of its own")
    return target
