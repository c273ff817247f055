"""What each target would gain from precompiling, as rows.

precompile_advice.sql then leaves out the headers that change too often.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.precompile.planning import HeaderPlanner, Planned
from doxtrend.pipeline.advice.precompile.spelling import Spellings
from doxtrend.pipeline.advice.precompile.step import CANDIDATES, ODD_SOURCES, TARGETS
from doxtrend.pipeline.advice.precompile.targets import Skip, Target, cmake_paths, targets_of
from doxtrend.pipeline.advice.survey import survey_for
from doxtrend.pipeline.model.limits import MANY_UNWEIGHED
from doxtrend.pipeline.model.tables import Table
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.text.wording import abridged

_LEAST_GAIN, _LEAST_BYTES = 0.1, 200_000


def plan_headers(job: Job) -> Made:
    survey = survey_for(job)
    if isinstance(survey, str):
        return Made({})
    (release, sized, facts, pricer), unit_targets = (
        survey,
        job.inputs["figures"].read("unit_targets"),
    )
    codebase, paths = facts.codebase, cmake_paths(release)
    targets = list(targets_of(codebase, release, sized, unit_targets))
    planner = HeaderPlanner(facts, release, pricer, targets)
    sizes = dict(unit_targets.group_by("target").agg(pl.col("bytes").sum()).rows())
    unweighed = BitMap(codebase.external(name) for name in sized.externals[sized.weighed :])
    rows: dict[Table, list[Any]] = {CANDIDATES: [], ODD_SOURCES: [], TARGETS: []}
    for target in targets:
        existing: list[str] = []
        gained = 0
        if not target.obstacle:
            own = (one for unit in target.units for one in sized.compilations[unit])
            languages = Counter(one.language for one in own if one.target == target.name)
            planned = planner.plan(target, languages.most_common(1)[0][0])
            gained = planned.existing_gain
            existing = sorted(_shown(facts, node) for node in planned.existing)
            target.obstacle = _why_none(facts, planned, sizes[target.name], unweighed)
            if not target.obstacle:
                rows[CANDIDATES] += line_rows(facts, target, planned, paths)
                rows[ODD_SOURCES] += _skip_rows(facts, target, planned, paths)
        units = [codebase.labels[unit] for unit in target.units]
        rows[TARGETS].append(
            (
                target.name,
                target.is_cpp,
                units,
                sizes[target.name],
                existing,
                gained,
                target.obstacle,
            )
        )
    return Made({table.stem: table.frame(rows[table]) for table in rows})


def _why_none(facts: Facts, planned: Planned, size: int, unweighed: BitMap) -> str | None:
    plan, readings = planned.plan, planned.readings
    least = max(_LEAST_GAIN * size, _LEAST_BYTES)
    if plan.lines and plan.gain >= least:
        return None
    blind = sum(reach.intersect(unweighed) for reach in readings.reach)
    if blind >= MANY_UNWEIGHED * readings.count:
        commonest = sorted(
            unweighed & readings.read, key=lambda n: -readings.readers(n).bit_count()
        )
        names = abridged(list(map(facts.shown, commonest)))
        return f"its gain cannot be told, since no weight is known for {names}"
    costs = planned.costs
    refused = [line for _, line in sorted(plan.refused, key=lambda one: -one[0])]
    lines = (costs.of_lines[line.node] for line in (*plan.lines, *refused))
    if costs.gain(np.logical_or.reduce([costs.sizes < 0, *lines]), 0) >= least:
        for line in refused:
            return line.objections.refusal or line.objections.reasons[0][1]
        if planned.reasons:
            return f"too few of its sources can share one: for one, {min(planned.reasons.values())}"
    return "it is too small to gain"


def line_rows(
    facts: Facts, target: Target, planned: Planned, paths: dict[str, str]
) -> Iterator[tuple[object, ...]]:
    """A line counts as bringing the files of each earlier one that it is safe only below."""
    codebase, costs, plan = facts.codebase, planned.costs, planned.plan
    spellings = Spellings(codebase, planned.readings.read)
    content, saved = np.zeros(len(costs.sizes), dtype=bool), 0
    brings: list[BitMap] = []
    for position, (node, _, objections) in enumerate(plan.lines, start=1):
        content |= costs.of_lines[node]
        gain = costs.gain(content, plan.skipped) - saved
        saved += gain
        earlier = zip(plan.lines, brings, strict=False)
        above = (files for line, files in earlier if line.added & objections.rests_on)
        brings.append(BitMap.union(BitMap(), facts.graph.reach[node].every, *above))
        name, is_external = codebase.labels[node], node >= codebase.files
        places = (None, None) if is_external else (spellings.of(node), paths[name])
        files = [codebase.labels[file] for file in brings[-1] if file < codebase.files]
        units = planned.readings.readers(node).bit_count()
        yield target.name, position, name, is_external, units, gain, *places, files


def _skip_rows(
    facts: Facts, target: Target, planned: Planned, paths: dict[str, str]
) -> list[tuple[str, ...]]:
    skips = dict(target.skips)
    for position, reason in planned.reasons.items():
        path = facts.codebase.labels[target.units[position]]
        skips[path] = Skip(path, paths[path], reason)
    return [(target.name, *skip) for _, skip in sorted(skips.items())]


def _shown(facts: Facts, node: int) -> str:
    return facts.codebase.labels[node] if node < facts.codebase.files else facts.shown(node)
