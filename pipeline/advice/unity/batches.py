"""The sources of each target and language, with what keeps some of them out of any group."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pyroaring import BitMap

from doxtrend.pipeline.advice.precompile.targets import cmake_paths
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.advice.unity.plan import Source, TargetPlan
from doxtrend.pipeline.advice.unity.starting import Starting
from doxtrend.pipeline.figures.sizes import Compilation
from doxtrend.pipeline.model.languages import has_its_own_language, is_source, is_unity_file


@dataclass
class Batch:
    plan: TargetPlan
    reaches: dict[int, BitMap]  # For each source in the order of the build, what it reads.
    language: str  # This names the scale that weighs its externals.
    flags: str | None  # Batches with the same digest here have the same flags.
    loaded: int | None  # The build precompiles this header for it already.
    alone: dict[int, str] = field(default_factory=dict)  # The build or a rule gives each reason.
    apart: dict[int, dict[int, str]] = field(default_factory=dict)

    @property
    def units(self) -> list[int]:
        return list(self.reaches)


def batches_of(survey: Survey, starting: Starting) -> Iterator[Batch]:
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

    def source_of(unit: int) -> Source:
        traits = bool(starting.cause_in(unit)), starting.is_for_its_effect(unit)
        return Source(labels[unit], paths[labels[unit]], *traits)

    def node_of(sized_node: int) -> int:
        return codebase.index[sized.graph.paths[sized_node]]

    for (name, is_cpp), own in sorted(members.items()):
        units = sorted(own, key=lambda unit: places.get((name, labels[unit]), unit))
        rows = {unit: listed.get((name, labels[unit]), {}) for unit in units}
        header = Counter(one.header for one in own.values()).most_common(1)[0][0]
        batch = Batch(
            TargetPlan(name, is_cpp, list(map(source_of, units))),
            {unit: BitMap(map(node_of, sized.reach_of(unit, own[unit]))) for unit in units},
            Counter(one.language for one in own.values()).most_common(1)[0][0],
            next((row.get("flags") for row in rows.values() if not row.get("has_own_flags")), None),
            None if header is None else node_of(header),
        )
        has_unity = any(is_unity_file(labels[unit]) for unit in units)
        for unit in units:
            if not release.facts.get("has_linkage"):
                batch.alone[unit] = "an older doxtrend read it, and kept too little"
            elif has_unity:
                batch.alone[unit] = "the target has a unity build already"
            elif has_its_own_language(labels[unit]):
                batch.alone[unit] = "it has a language of its own"
            elif rows[unit].get("has_own_flags") or own[unit].times > 1:
                batch.alone[unit] = "it has flags of its own"
            elif own[unit].header != header:
                batch.alone[unit] = "it differs from its target in the precompiled header"
        yield batch
