"""The components of one release, their dependencies, and the includes that break a rule."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from doxtrend.pipeline.architecture.ordering import best_order
from doxtrend.pipeline.architecture.public_headers import find_public_headers
from doxtrend.pipeline.architecture.rules import rules_of
from doxtrend.pipeline.architecture.step import TABLES, unknown_components
from doxtrend.pipeline.config.path_patterns import matching
from doxtrend.pipeline.figures.sizes import SizedGraph, sized_release
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.graph import IncludeGraph
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.placed import Placed
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.text.wording import abridged

Components = dict[str, str | None]  # The path of each file maps to its component.

_ENDS = ("includer", "included", "is_external")


class _Place(NamedTuple):
    level: int
    cycle_id: int | None
    within_cycle: int  # Includes within a cycle should lead from lower to higher numbers.


def find_architecture(job: Job) -> Made:
    (release, sized), settings = sized_release(job), job.placed.settings
    paths, findings = release.tables["files"]["path"].to_list(), list[Diagnostic]()
    components = _components_of(paths, job.placed, findings)
    names = sorted(set(filter(None, components.values())))
    inner = release.tables["includes"].filter(~pl.col("is_external"))["includer", "included"]
    ends = ((components[includer], components[included]) for includer, included in inner.rows())
    includes = Counter((a, b) for a, b in ends if a and b and a != b)
    places = _places(names, includes, findings)
    layers = {name: n for n, layer in enumerate(settings.architecture.layers, 1) for name in layer}
    if unknown := unknown_components(job.placed):
        message = (
            f"The layers name {abridged(unknown)}, and the components are {abridged(names, 30)}."
        )
        findings.append(Diagnostic("unknown_component", None, message))
    written = pl.concat(
        release.tables[name].select(_ENDS)
        for name in ("includes", "inactive_includes", "possible_includes")
    )
    public = find_public_headers(release, settings.public_headers)
    rebuilds = _rebuild_bytes(job, sized, components)
    tables = TABLES.frames(
        file_components=((path, components[path], path in public) for path in paths),
        component_places=((n, layers.get(n), *places[n], rebuilds[n]) for n in names),
        broken_rules=(
            (rule.name, rule.demand, *include)
            for rule in rules_of(settings, components)
            for include in written.unique(maintain_order=True).iter_rows()
            if rule.forbids(*include)
        ),
    )
    return Made(tables, findings)


def _components_of(paths: list[str], placed: Placed, findings: list[Diagnostic]) -> Components:
    if not (patterns := placed.settings.architecture.components):
        of_folder = cache(placed.layout.component_of)
        return {path: of_folder(path.rpartition("/")[0]) for path in paths}
    fits = grouped((path, name) for name, own in patterns.items() for path in matching(own, paths))
    for path in paths:
        if not fits[path]:
            message = "It fits none of `architecture.components`, so no layer applies to it."
            findings.append(Diagnostic("no_component", path, message))
        elif len(fits[path]) > 1:
            message = f"It fits the components {abridged(fits[path])}, and counts for the first."
            findings.append(Diagnostic("several_components", path, message))
    return {path: next(iter(fits[path]), None) for path in paths}


def _places(
    names: list[str], includes: Counter[tuple[str, str]], findings: list[Diagnostic]
) -> dict[str, _Place]:
    """The components of a cycle share a level, which is above all else that they depend on."""
    graph, places = IncludeGraph(names, includes), dict[str, _Place]()
    cycles = sorted(group for group in graph.components if len(group) > 1)
    for group in graph.components:
        below = (names[child] for node in group for child in graph.children[node])
        level = max((places[name].level + 1 for name in below if name in places), default=0)
        own = [names[node] for node in group]
        order = best_order(np.array([[includes[a, b] for b in own] for a in own]))
        if not order.is_best:
            message = (
                f"The cycle of {abridged(own)} is too tangled to search in full. `breaks_cycle`"
                " ends it, but fewer includes might do."
            )
            findings.append(Diagnostic("cycle_not_searched", None, message))
        cycle_id = cycles.index(group) + 1 if len(group) > 1 else None
        places |= {own[node]: _Place(level, cycle_id, n) for n, node in enumerate(order.nodes)}
    return places


def _rebuild_bytes(job: Job, sized: SizedGraph, components: Components) -> Counter[str]:
    """For each component, what the units that are or reach one of its files read."""
    members = grouped((name, path) for path, name in components.items() if name)
    files = {name: sized.graph.bitmap(paths) for name, paths in members.items()}
    rebuilt = Counter[str]()
    for path, size in job.inputs["figures"].read("unit_sizes", "path", "bytes").rows():
        reach = sized.reach[sized.graph.index[path]]
        rebuilt.update({name: size for name, own in files.items() if reach.intersect(own)})
    return rebuilt
