"""What each target would gain from precompiling, before its history is taken into account.

sql/tables/precompile_advice.sql then leaves out the headers that change too often.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.precompilable import Precompilable, existing_precompiled
from doxtrend.pipeline.advice.pricing import Pricer
from doxtrend.pipeline.analysis.sizes import SizedGraph
from doxtrend.pipeline.cpp.dialects import CPP

# These costs are shares of parsing a header once. docs/faster-builds.md has the model.
_WRITING, _LOADING = 2.0, 0.12
_SHARE_FOR_OWN_HEADERS = 0.4  # So many of the units must reach a header of the project.
_LEAST_GAIN, _LEAST_BYTES = 0.1, 200_000
_MOST_LINES = 200

_CANDIDATES = pl.Schema(
    {
        "target": pl.String(),
        "position": pl.Int64(),
        "included": pl.String(),
        "is_external": pl.Boolean(),
        "units": pl.Int64(),
        "saved_bytes": pl.Int64(),
        "spelled": pl.String(),
        "brings": pl.List(pl.String),
    }
)
_TARGETS = pl.Schema(
    {
        "target": pl.String(),
        "is_cpp": pl.Boolean(),
        "units": pl.List(pl.String),
        "bytes": pl.Int64(),
        "existing": pl.List(pl.String),
        "obstacle": pl.String(),
    }
)


class _Line(NamedTuple):
    node: int
    units: int
    saved_bytes: int


def no_precompile_tables() -> dict[str, pl.DataFrame]:
    return {
        "precompile_candidates": _CANDIDATES.to_frame(),
        "precompile_targets": _TARGETS.to_frame(),
    }


def precompile_tables(
    facts: Facts, sized: SizedGraph, pricer: Pricer, unit_targets: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    project, members = facts.project, defaultdict(list)
    for path, target in unit_targets.select("path", "target").sort("target", "path").rows():
        if facts.traits.is_source(project.index[path]):
            members[target].append(project.index[path])
    # A header that is precompiled already would make every unit seem to need all that it has.
    existing = existing_precompiled(project)
    own = [one for one in project.includes if one.included not in existing]
    every = project.graph(own).reach
    firm = project.graph([one for one in own if not one.is_conditional]).reach
    candidates, targets = [], []
    for target, units in members.items():
        # C and C++ cannot share a precompiled header, so the language that reads more gets it.
        sizes = Counter[bool]()
        for unit in units:
            sizes[not sized.is_c[unit]] += pricer.weigh([every[unit]], sized.languages[unit])[0]
        is_cpp = max(sizes, key=sizes.__getitem__)
        units = [unit for unit in units if is_cpp != bool(sized.is_c[unit])]
        reach = {unit: every[unit] - pricer.unread_by(unit) for unit in units}
        fit = Precompilable(facts, reach, is_cpp=is_cpp)
        sure = BitMap.union(BitMap(), *(firm[unit] for unit in units))
        language = CPP if is_cpp else sized.languages[units[0]]
        lines = [] if fit.obstacle else _chosen(facts, pricer, language, reach, sure, fit)
        gain = sum(line.saved_bytes for line in lines)
        is_worth_it = gain >= max(_LEAST_GAIN * sizes[is_cpp], _LEAST_BYTES)
        for position, (node, count, saved) in enumerate(lines * is_worth_it, start=1):
            brings = [project.labels[n] for n in every[node] if n < project.files]
            is_external = node >= project.files
            spelled = None if is_external else fit.spelling(node)
            row = position, project.labels[node], is_external, count, saved, spelled, brings
            candidates.append((target, *row))
        has = BitMap.union(BitMap(), *(facts.graph.reach[unit].every for unit in units))
        listed = (n for header in existing if header in has for n in facts.graph.children[header])
        now = [
            facts.shown(n) if n >= project.files else project.labels[n]
            for n in listed
            if n not in existing
        ]
        obstacle = fit.obstacle or (None if is_worth_it else "it is too small to gain")
        paths = [project.labels[unit] for unit in units]
        targets.append((target, is_cpp, paths, sizes[is_cpp], sorted(set(now)), obstacle))
    return {
        "precompile_candidates": pl.DataFrame(candidates, _CANDIDATES, orient="row"),
        "precompile_targets": pl.DataFrame(targets, _TARGETS, orient="row"),
    }


def _chosen(
    facts: Facts,
    pricer: Pricer,
    language: str,
    reach: dict[int, BitMap],
    sure: BitMap,
    fit: Precompilable,
) -> list[_Line]:
    """Externals come first, the commonest first. Then each header follows what it includes.

    Some unit reaches each node in `sure` through no #if.
    """
    files, graph = facts.project.files, facts.graph
    counts = Counter(node for nodes in reach.values() for node in nodes & sure)
    overhead = _WRITING + _LOADING * len(reach)
    externals = [node for node, count in counts.items() if node >= files and count > overhead]
    least = max(overhead, _SHARE_FOR_OWN_HEADERS * len(reach))
    headers = [node for node, count in counts.items() if node < files and count > least]
    externals.sort(key=lambda node: (-counts[node], node))
    headers = sorted(
        sorted(headers, key=lambda n: (-counts[n], n))[:_MOST_LINES], key=graph.level.__getitem__
    )
    sizes = sum(pricer.weigh(list(reach.values()), language))
    lines, content, saved = [], BitMap(), 0
    for node in filter(fit.allows, (*externals, *headers)):
        trial = content | graph.reach[node].every
        size, *with_units = pricer.weigh(
            [trial, *(trial | one for one in reach.values())], language
        )
        gain = int(sizes - sum(with_units) + (len(reach) - overhead) * size) - saved
        if gain > 0:
            lines.append(_Line(node, counts[node], gain))
            content, saved = trial, saved + gain
    return lines
