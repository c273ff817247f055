"""The targets of a build, with what each of their sources reads."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.builds.plan import Source
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.ingest.source.builds.cmake import SOURCE
from doxtrend.pipeline.model.languages import has_its_own_language, is_source, is_unity_file


class Built(NamedTuple):
    """What a build has shown about a source of a target."""

    has_a_turn: bool
    kin: Hashable  # It may share a group only with sources that have the same value here.
    why_alone: str | None
    why_no_header: str | None
    flags: Hashable  # Targets with the same value here can share a precompiled header.
    system_folders: tuple[str, ...]  # The compiler gives no warning for the headers in these.


# The key is a target and a path in CMake's folders. The sources are in the order of the build.
Evidence = Mapping[tuple[str, str], Built]


@dataclass(eq=False)
class Target:
    """It has the sources of one language."""

    name: str
    is_cpp: bool
    language: str = ""  # This names the scale that weighs its externals.
    reads: dict[Source, BitMap] = field(default_factory=dict)
    flags: Hashable = None  # It is as in `Built`, and None without compile commands.
    loaded: int | None = None  # The build precompiles this header already.
    built: dict[Source, Built] = field(default_factory=dict)
    alone: dict[Source, str] = field(default_factory=dict)  # These can join no group.
    skips: dict[Source, str] = field(default_factory=dict)  # These can have no header.
    unread: list[str] = field(default_factory=list)  # doxtrend has not read these of its sources.


def targets_of(survey: Survey, evidence: Evidence | None = None) -> list[Target]:
    """With evidence, they have only the sources that the build has compiled."""
    tables, found = survey.release.tables, dict[tuple[str, bool], Target]()
    rows = {(row["target"], row["cmake_path"]): row for row in tables["target_sources"].to_dicts()}
    for name, source, built in _sources(survey, evidence):
        is_cpp = not survey.sized.is_c[source.node]
        target = found.setdefault((name, is_cpp), Target(name, is_cpp))
        target.reads[source], target.language, loaded = survey.pricer.reading(source.node, name)
        if loaded is not None:
            target.loaded = loaded
        row = rows.get((name, source.cmake_path), {})
        if has_its_own_language(source.path):
            target.alone[source] = target.skips[source] = "it has a language of its own"
        elif row.get("has_own_flags"):
            target.alone[source] = target.skips[source] = "it has flags of its own"
        else:
            target.flags = built.flags if built else row.get("flags")
        if is_unity_file(source.path):
            target.alone[source] = "the target has a unity build already"
        if built:
            target.built[source] = built
            target.alone |= {source: built.why_alone} if built.why_alone else {}
            target.skips |= {source: built.why_no_header} if built.why_no_header else {}
    known = {(t.name, source.cmake_path) for t in found.values() for source in t.reads}
    for (name, path), row in rows.items():
        if (name, path) not in known and (name, row["is_cpp"]) in found:
            found[name, row["is_cpp"]].unread.append(path)
    return [found[key] for key in sorted(found)]


def cmake_paths(survey: Survey) -> list[str]:
    """Doxygen's output does not tell where CMake's top folder is, so its own top stands in."""
    rows = survey.release.tables["files"].select("path", "cmake_path").rows()
    return [in_cmake or SOURCE + path for path, in_cmake in rows]


def _sources(
    survey: Survey, evidence: Evidence | None
) -> Iterator[tuple[str, Source, Built | None]]:
    labels, paths, units = survey.facts.codebase.labels, cmake_paths(survey), {}
    for unit, compilations in survey.sized.compilations.items():
        for one in compilations if is_source(labels[unit]) else ():
            units[one.target, paths[unit]] = Source(unit, labels[unit], paths[unit])
    for key in filter(units.__contains__, units if evidence is None else evidence):
        built = evidence[key] if evidence else None
        yield key[0], units[key]._replace(has_a_turn=bool(built and built.has_a_turn)), built
