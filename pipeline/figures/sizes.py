"""What each file brings into a unit, in lines and in bytes. docs/metrics.md has the model."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.cpp.words import CPP, CPP_HEADERS, DIALECT_FLAGS, C, dialect_of
from doxtrend.pipeline.figures.dominators import Edge, Trees
from doxtrend.pipeline.model.graph import EXTERNAL, IncludeGraph, Integers, members
from doxtrend.pipeline.model.languages import is_cpp_only, is_source
from doxtrend.pipeline.model.release import SCHEMAS
from doxtrend.pipeline.steps.step import Job
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.store.table_folder import NAME_TABLES
from doxtrend.pipeline.weights.profile import Profile, Scale, load_profile, with_own_weights

LOADING = 0.12  # To load a precompiled header costs this share of reading it.


class UnitGraph(NamedTuple):
    """The part of the graph that one unit reads, where its macros make that differ."""

    reach: BitMap
    untaken: list[Edge]


class Compilation(NamedTuple):
    """A unit in one of its targets."""

    target: str
    times: int
    language: str  # This names the scale that weighs its externals.
    graph: UnitGraph | None  # The graph is None if the unit takes every include of what it reads.
    header: int | None  # The unit loads this header precompiled.
    sharers: int  # This counts the compilations that share the precompiled header.

    @property
    def share_of_header(self) -> float:
        return LOADING + 1 / self.sharers


class SizedGraph:
    """The include graph with sizes. Its nodes are the files, known externals, then unknown ones."""

    def __init__(self, release: ScopedRelease, profile: Profile) -> None:
        files, includes = release.tables["files"], release.tables["includes"]
        self.profile = profile = with_own_weights(profile, release.tables["weights"].rows())
        paths = files["path"].to_list()
        names = set(includes.filter("is_external")["included"])
        weighed = sorted(filter(profile.knows, names))
        self.files, self.weighed = len(paths), len(weighed)
        self.externals = [*weighed, *sorted(names.difference(weighed))]
        target = pl.when("is_external").then(pl.lit(EXTERNAL)).otherwise(pl.lit("")) + pl.col(
            "included"
        )
        self.graph = IncludeGraph(
            [*paths, *(EXTERNAL + name for name in self.externals)],
            includes.select("includer", target.alias("node")).iter_rows(),
        )
        self.code_bytes = self.padded(files["code_bytes"].fill_null(0).to_numpy())
        self.units = self.padded(files["is_unit"].to_numpy())
        has_cpp = any(map(is_cpp_only, paths)) or not CPP_HEADERS.isdisjoint(names)
        is_c = [not has_cpp or (is_source(path) and not is_cpp_only(path)) for path in paths]
        self.is_c = self.padded(np.array(is_c)).astype(bool)
        self.is_c[self.files :] = not has_cpp
        self.languages = np.where(self.is_c, _dialects(release, self.graph), CPP).astype(object)
        for file, language in enumerate(files["language"]):
            if language:  # The flags of the unit tell its language.
                self.languages[file], self.is_c[file] = language, language != CPP
        for file, scale in enumerate(files["weights"]):
            if scale in profile.languages:
                self.languages[file] = scale
        has_weights = files["weights"].is_not_null().to_list()
        for includer, node in self.graph.edges if len(release.tables["weights"]) else ():
            # An external weighs what it does for a file that includes it.
            is_unset = node >= self.files and self.languages[node] in (CPP, *DIALECT_FLAGS)
            if is_unset and has_weights[includer]:
                self.languages[node] = self.languages[includer]
        self.trees = Trees(self.graph, marked=range(self.files, self.files + self.weighed))
        own = _unit_graphs(self.graph, self.trees, release.tables["untaken_includes"])
        # The graphs of the units that do not take every include of the files that they read.
        self.unit_graphs = {unit: one for (unit, target), one in own.items() if target is None}
        self.compilations = self._compilations(release, own)
        self.reach = list(self.graph.reach)
        for unit, one in self.unit_graphs.items():
            self.reach[unit] = one.reach
        used = {*self.languages, *(c.language for some in self.compilations.values() for c in some)}
        self.scales = {name: Scale(profile, name, weighed) for name in used}

    def _compilations(
        self, release: ScopedRelease, graphs: dict[tuple[int, str | None], UnitGraph]
    ) -> dict[int, list[Compilation]]:
        index, tables = self.graph.index, release.tables
        headers = {
            (index[path], target): index[EXTERNAL + name if is_external else name]
            for path, target, name, is_external in tables["precompiled_headers"].rows()
        }
        users = Counter(header for (unit, _), header in headers.items() if self.units[unit])
        named = defaultdict(list)
        for path, target, times, scale, _ in tables["unit_targets"].rows():
            named[index[path]].append((target, times or 1, scale))
        found: dict[int, list[Compilation]] = {}
        for unit in np.flatnonzero(self.units).tolist():
            # A unit that no build names has its language for a target.
            rows = named[unit] or [(C if self.is_c[unit] else CPP, 1, None)]
            found[unit] = [
                Compilation(
                    target,
                    times,
                    scale if scale in self.profile.languages else self.languages[unit],
                    graphs.get((unit, target), graphs.get((unit, None))),
                    header := headers.get((unit, target)),
                    1 if header is None else users[header],
                )
                for target, times, scale in rows
            ]
        return found

    @cached_property
    def uneven_units(self) -> list[int]:
        """The units that are compiled several times, or that load a precompiled header."""
        return [
            unit
            for unit, (first, *others) in self.compilations.items()
            if others or first.times > 1 or first.header is not None
        ]

    def reach_of(self, unit: int, compilation: Compilation) -> BitMap:
        return compilation.graph.reach if compilation.graph else self.graph.reach[unit]

    def padded(self, of_files: "np.typing.ArrayLike") -> Integers:
        """Extends an array over the files to all nodes, with 0 for each external."""
        return np.concatenate([of_files, np.zeros(len(self.externals))]).astype(np.int64)

    def bit(self, node: int) -> int:
        """Returns the bit of a known external in the sets that a scale weighs, or else 0."""
        return 1 << node - self.files if self.files <= node < self.files + self.weighed else 0

    @cached_property
    def external_sets(self) -> list[int]:
        """For each node, the externals with a weight that it is or reaches."""
        return self.graph.reached_bits([self.bit(node) for node in range(len(self.graph))])

    def system_bytes(self, language: str) -> Integers:
        return self.scales[language].weigh(self.external_sets)

    @cached_property
    def own_system_bytes(self) -> Integers:
        """The system bytes of each node, in the language that it is compiled as."""
        sizes = np.zeros(len(self.graph), dtype=np.int64)
        for language in self.scales:
            sizes = np.where(self.languages == language, self.system_bytes(language), sizes)
        for language, scale in self.scales.items():
            units = [unit for unit in self.unit_graphs if self.languages[unit] == language]
            sizes[units] = scale.weigh([self._externals_in(self.reach[unit]) for unit in units])
        return sizes

    def system_bytes_of(self, reach: BitMap, language: str) -> int:
        return int(self.scales[language].weigh([self._externals_in(reach)])[0])

    def _externals_in(self, reach: BitMap) -> int:
        externals = reach & BitMap(range(self.files, self.files + self.weighed))
        return sum(1 << node - self.files for node in externals)

    def units_by_language(self) -> dict[str, Integers]:
        found = {
            language: np.where(self.languages == language, self.units, 0)
            for language in self.scales
        }
        return {language: units for language, units in found.items() if units.any()}


def _unit_graphs(
    graph: IncludeGraph, trees: Trees, untaken: pl.DataFrame
) -> dict[tuple[int, str | None], UnitGraph]:
    """Reads the table `untaken_includes`, and groups its edges by unit and target."""
    edges, index = defaultdict(list), graph.index
    for path, target, includer, included, is_external in untaken.iter_rows():
        edges[index[path], target].append(
            (index[includer], index[EXTERNAL + included if is_external else included])
        )
    return {
        key: UnitGraph(BitMap(trees.of(key[0], skipped)[1].tolist()), skipped)
        for key, skipped in edges.items()
    }


def _dialects(release: ScopedRelease, graph: IncludeGraph) -> list[str]:
    """Returns each node's dialect of C, by the feature test macros that apply to it."""
    definers: dict[str, BitMap] = defaultdict(BitMap)
    for path, macro in release.tables["feature_macros"].rows():
        definers[macro].add(graph.index[path])
    of_build = release.facts.get("feature_macros", [])
    return [
        dialect_of([*of_build, *(m for m, files in definers.items() if reach.intersect(files))])
        for reach in graph.reach
    ]


def sized_release(job: Job) -> tuple[ScopedRelease, SizedGraph]:
    """The release without its names, and its graph. The steps of one lane share them."""
    if __name__ not in job.loaded:
        release = job.placed.load(*SCHEMAS.keys() - NAME_TABLES)
        job.loaded[__name__] = release, SizedGraph(release, load_profile(job.placed.profile))
    found: tuple[ScopedRelease, SizedGraph] = job.loaded[__name__]
    return found


def expanded(reach: list[BitMap], sizes: Integers) -> Integers:
    """For each file, the sizes of all that it reaches, summed. `sizes` has a row for each kind."""
    sums = np.zeros((len(reach), len(sizes)), dtype=np.int64)
    for file, reached in enumerate(reach):
        sums[file] = sizes.take(members(reached), axis=1).sum(axis=1)
    return sums.T


def reaching(reach: list[BitMap], values: Integers, files: Integers) -> Integers:
    """For each file, the values of those of `files` that reach it, summed. A row for each kind."""
    sums = np.zeros((len(reach), len(values)), dtype=np.int64)
    for file, row in zip(files.tolist(), values.T[files], strict=True):
        sums[members(reach[file]).astype(np.intp)] += row
    return sums.T
