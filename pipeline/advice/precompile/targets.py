"""The targets that could have a precompiled header, with the sources that cannot share it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.figures.sizes import SizedGraph
from doxtrend.pipeline.ingest.source.builds.cmake import SOURCE, shown_path
from doxtrend.pipeline.model.languages import has_its_own_language, is_source
from doxtrend.pipeline.store.scope import ScopedRelease


class Skip(NamedTuple):
    path: str
    cmake_path: str
    reason: str


@dataclass
class Target:
    name: str
    is_cpp: bool
    units: list[int]  # These are in the language of the header.
    skips: dict[str, Skip] = field(default_factory=dict)  # The key is the path.
    obstacle: str | None = None


def targets_of(
    codebase: Codebase, release: ScopedRelease, sized: SizedGraph, unit_targets: pl.DataFrame
) -> Iterator[Target]:
    """`unit_targets` has the `path`, `target` and `bytes` of each unit."""
    members, sources = defaultdict(list), defaultdict(list)
    for path, name, size in unit_targets.sort("target", "path")["path", "target", "bytes"].rows():
        if is_source(path):
            members[name].append((codebase.index[path], size or 0))
    for row in release.tables["target_sources"].rows(named=True):
        sources[row["target"]].append(row)
    reused = {
        (row["target"], row["header_of"])
        for rows in sources.values()
        for row in rows
        if row["header_of"] not in (None, row["target"])
    }
    paths = cmake_paths(release)
    for name, units in members.items():
        # C and C++ cannot share a precompiled header, so the language that reads more gets it.
        sizes = Counter[bool]()
        for unit, size in units:
            sizes[not sized.is_c[unit]] += size
        is_cpp = max(sizes, key=sizes.__getitem__)
        target = Target(name, is_cpp, [unit for unit, _ in units if is_cpp != sized.is_c[unit]])
        if not release.facts.get("has_events"):
            target.obstacle = "an older doxtrend read it, and kept too little to tell what is safe"
        for user, owner in sorted(pair for pair in reused if name in pair):
            target.obstacle = f"{user} has the header of {owner} by REUSE_FROM"
        read = {codebase.labels[unit] for unit, _ in units}
        for path in sorted(filter(has_its_own_language, read)):
            target.skips[path] = Skip(path, paths[path], "it has a language of its own")
        for row in (row for row in sources[name] if row["is_cpp"] == is_cpp):
            path = row["path"] or shown_path(row["cmake_path"])
            if row["path"] not in read:
                target.skips[path] = Skip(path, row["cmake_path"], "doxtrend has not read it")
            elif row["has_own_flags"] and path not in target.skips:
                target.skips[path] = Skip(path, row["cmake_path"], "it has flags of its own")
        yield target


def cmake_paths(release: ScopedRelease) -> dict[str, str]:
    """Doxygen's output does not tell where CMake's top folder is, so its own top stands in."""
    rows = release.tables["files"].select("path", "cmake_path").rows()
    return {path: in_cmake or SOURCE + path for path, in_cmake in rows}
