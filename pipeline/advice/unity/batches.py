"""The sources of each target and language, with what keeps some of them out of any group."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pyroaring import BitMap

from doxtrend.pipeline.advice.precompile.targets import cmake_paths
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.advice.unity.evidence import Evidence, StartUp
from doxtrend.pipeline.advice.unity.plan import Source, TargetKey, TargetPlan
from doxtrend.pipeline.advice.unity.starting import Starting
from doxtrend.pipeline.figures.sizes import Compilation
from doxtrend.pipeline.model.languages import has_its_own_language, is_source, is_unity_file

KEPT_OUT = "CMake keeps it out of unity builds"
_MADE_FOR_QT = re.compile(r"_autogen/(?:.*/)?(?:mocs_compilation|qrc_)[^/]*$")


@dataclass
class Batch:
    plan: TargetPlan
    reaches: dict[int, BitMap]  # For each source in the order of the build, what it reads.
    language: str  # This names the scale that weighs its externals.
    flags: str | None  # Batches with the same digest here have the same flags.
    loaded: int | None  # The build precompiles this header for it already.
    alone: dict[int, str] = field(default_factory=dict)  # The build or a rule gives each reason.
    apart: dict[int, dict[int, str]] = field(default_factory=dict)
    # These may join only the group that starts first. Each has the reason why it is else alone.
    in_order: dict[int, str] = field(default_factory=dict)
    running: list[int] = field(default_factory=list)  # That group takes the first few of these.

    @property
    def units(self) -> list[int]:
        return list(self.reaches)

    @property
    def sources(self) -> dict[int, Source]:
        return dict(zip(self.reaches, self.plan.sources, strict=True))


def batches_of(survey: Survey, starting: Starting, evidence: Evidence | None) -> Iterator[Batch]:
    release, sized, codebase = survey.release, survey.sized, survey.facts.codebase
    listed = {
        (r["target"], r["path"]): r for r in release.tables["target_sources"].rows(named=True)
    }
    places = {key: place for place, key in enumerate(listed)}
    members: dict[tuple[str, bool], dict[int, Compilation]] = defaultdict(dict)
    for unit, compilations in sized.compilations.items():
        for one in compilations if is_source(codebase.labels[unit]) else ():
            members[one.target, not sized.is_c[unit]][unit] = one
    paths, labels = cmake_paths(release), codebase.labels

    streams = codebase.externals(["iostream"])

    def sources_of(target: str, reaches: dict[int, BitMap]) -> Iterator[Source]:
        has_streams = False
        for unit, read in reaches.items():
            path, cmake_path = labels[unit], paths[labels[unit]]
            made = evidence.start_up.get(cmake_path) if evidence else None
            is_whole = bool(evidence and target in evidence.linked_whole - evidence.reordered)
            starts_up = (made is None or made.matters) and read.intersect(starting.with_causes)
            keeps_its_place = starts_up and (is_whole or starting.is_for_its_effect(unit))
            # The first source with <iostream> sets up the streams for all that follow.
            opens_streams = bool(made) and not has_streams and read.intersect(streams)
            has_streams |= opens_streams
            prepares = opens_streams or bool(made and made.matters)
            yield Source(path, cmake_path, starts_up, keeps_its_place, prepares)

    def node_of(sized_node: int) -> int:
        return codebase.index[sized.graph.paths[sized_node]]

    for (name, is_cpp), own in sorted(members.items()):
        units = sorted(own, key=lambda unit: places.get((name, labels[unit]), unit))
        rows = {unit: listed.get((name, labels[unit]), {}) for unit in units}
        header = Counter(one.header for one in own.values()).most_common(1)[0][0]
        reaches = {unit: BitMap(map(node_of, sized.reach_of(unit, own[unit]))) for unit in units}
        batch = Batch(
            TargetPlan(name, is_cpp, list(sources_of(name, reaches))),
            reaches,
            Counter(one.language for one in own.values()).most_common(1)[0][0],
            next((row.get("flags") for row in rows.values() if not row.get("has_own_flags")), None),
            None if header is None else node_of(header),
        )
        is_reordered = evidence and name in evidence.reordered
        has_unity = any(is_unity_file(labels[unit]) for unit in units)
        for unit in units:
            if not release.facts.get("has_linkage"):
                batch.alone[unit] = "an older doxtrend read it, and kept too little"
            elif has_unity:
                batch.alone[unit] = "the target has a unity build already"
            elif _MADE_FOR_QT.search(labels[unit]):
                batch.alone[unit] = KEPT_OUT
            elif has_its_own_language(labels[unit]):
                batch.alone[unit] = "it has a language of its own"
            elif rows[unit].get("has_own_flags") or own[unit].times > 1:
                batch.alone[unit] = "it has flags of its own"
            elif own[unit].header != header:
                batch.alone[unit] = "it differs from its target in the precompiled header"
            elif (
                is_reordered
                and evidence
                and evidence.start_up.get(paths[labels[unit]]) == StartUp.USED
            ):
                batch.alone[unit] = "others use it at start-up, in an order that the linker sets"
        yield batch


def with_the_same_targets(batches: list[Batch]) -> list[tuple[list[Batch], list[int]]]:
    """CMake gives a source one group in all targets, so only each of these sets can share one."""
    homes: dict[int, list[Batch]] = defaultdict(list)
    for batch in batches:
        for unit in batch.units:
            homes[unit].append(batch)
    alike: dict[tuple[TargetKey, ...], list[int]] = defaultdict(list)
    for unit, own in homes.items():
        alike[tuple(batch.plan.key for batch in own)].append(unit)
    return [(homes[units[0]], units) for units in alike.values()]


def merged(first: Batch, others: list[Batch], units: list[int]) -> Batch:
    """What holds for sources that all of these targets compile."""
    alone, apart = dict(first.alone), {u: dict(first.apart.get(u, {})) for u in units}
    in_order, sources = dict(first.in_order), first.sources
    for other in others:
        in_order |= other.in_order
        for unit in units:
            if reason := other.alone.get(unit) or other.plan.skips.get(sources[unit].path):
                alone.setdefault(unit, reason)
            apart[unit] |= other.apart.get(unit, {})
    running = first.running if all(one.running == first.running for one in others) else []
    return replace(first, alone=alone, apart=apart, in_order=in_order, running=running)
