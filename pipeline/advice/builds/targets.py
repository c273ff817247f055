"""The targets of a build, with what each of their sources reads."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.builds.plan import Line, Source
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.ingest.source.builds.layout import SOURCE
from doxtrend.pipeline.model.languages import has_its_own_language, is_source, is_unity_file

# These headers cannot be precompiled: they have no guard, or define macros with everyday names.
_NEVER = ("assert.h", "cassert", "complex.h", "tgmath.h", "iso646.h", "stdnoreturn.h", "stdbool.h")
_OF_X11 = "X11/"  # X11 defines macros such as `None`, which break other libraries.


class Built(NamedTuple):
    """What a build has shown about a source of a target."""

    has_ordered_initialisers: bool
    link_key: Hashable  # Sources may share a group only if they have the same value here.
    why_alone: str | None
    why_no_header: str | None
    flags: Hashable  # Targets with the same value here can share a precompiled header.
    system_folders: tuple[str, ...]  # The compiler gives no warning for the headers in these.


# The key is a target and a path in CMake's folders. The sources are in the order of the build.
Evidence = Mapping[tuple[str, str], Built]


@dataclass(eq=False)
class Target:
    """The sources of one build target that are in one language."""

    name: str
    is_cpp: bool
    language: str = ""  # This names the scale that weighs its externals.
    reads: dict[Source, BitMap] = field(default_factory=dict)
    flags: Hashable = None  # This is `Built.flags`, or None without compile commands.
    loaded: int | None = None  # The build precompiles this header already.
    built: dict[Source, Built] = field(default_factory=dict)
    alone: dict[Source, str] = field(default_factory=dict)  # These can join no group.
    skips: dict[Source, str] = field(default_factory=dict)  # These can have no header.
    unread: list[str] = field(default_factory=list)  # doxtrend has not read these of its sources.


class Lines:
    """What may be precompiled: externals and system headers, since CMake silences its warnings."""

    def __init__(self, survey: Survey) -> None:
        self._codebase = codebase = survey.facts.codebase
        self._paths = cmake_paths(survey)
        # Such an include stands in a class, a function or `extern "C"`.
        self._enclosed = {n for one in codebase.names.values() for n in one.pasted | one.linked}

    def of(self, targets: Sequence[Target]) -> list[Line]:
        """Returns the includes that these targets could precompile, the most used first."""
        codebase = self._codebase
        counts = Counter(node for one in targets for read in one.reads.values() for node in read)
        folders = {f for one in targets for b in one.built.values() for f in b.system_folders}
        silent = tuple(folders)
        lines = {}
        for one in codebase.includes:
            if one.includer not in counts or one.included not in counts:
                continue
            is_external = one.included >= codebase.files
            spelled = codebase.labels[one.included] if is_external else one.spelled
            is_silent = is_external or self._paths[one.included].startswith(silent)
            if spelled and is_silent and not self._paths[one.includer].startswith(silent):
                lines[one.included] = Line(one.included, spelled)
        allowed = (line for line in lines.values() if self._is_allowed(line.spelled))
        return sorted(allowed, key=lambda line: (-counts[line.node], line.node))

    def _is_allowed(self, spelled: str) -> bool:
        is_plain = all(sign.isalnum() or sign in "_./+-" for sign in spelled)
        is_banned = spelled in _NEVER or spelled in self._enclosed or spelled.startswith(_OF_X11)
        return is_plain and not is_banned


def targets_of(survey: Survey, evidence: Evidence | None = None) -> list[Target]:
    """Returns the targets. With `evidence`, they have only the sources that the build compiled."""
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
    """Returns each file's path as CMake sees it.

    For Doxygen output, the release's top folder stands in for CMake's.
    """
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
        yield (
            key[0],
            units[key]._replace(
                has_ordered_initialisers=bool(built and built.has_ordered_initialisers)
            ),
            built,
        )
