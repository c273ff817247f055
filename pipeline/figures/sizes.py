"""What each file brings into a unit, in lines and in bytes. docs/metrics.md has the model."""

from collections import defaultdict
from functools import cached_property

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.cpp.dialects import CPP, DIALECT_MACROS, dialect_of
from doxtrend.pipeline.cpp.names import Kind
from doxtrend.pipeline.cpp.standard_headers import CPP_HEADERS
from doxtrend.pipeline.cpp.stored_names import names_from_json
from doxtrend.pipeline.model.graph import (
    EXTERNAL,
    IncludeGraph,
    Integers,
    UnitGraph,
    members,
    part_of,
)
from doxtrend.pipeline.model.languages import is_cpp_only, is_source
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.weights.profile import Profile, Scale


class SizedGraph:
    """The project's files, then the externals that the profile knows, then the others."""

    def __init__(self, release: ScopedRelease, profile: Profile) -> None:
        files, includes = release.tables["files"], release.tables["includes"]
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
        own = _unit_graphs(self.graph, release.tables["untaken_includes"])
        # The graphs of the units that do not take every include of the files that they read.
        self.unit_graphs = {unit: one for (unit, target), one in own.items() if target is None}
        self.target_graphs = {key: one for key, one in own.items() if key[1] is not None}
        self.reach = list(self.graph.reach)
        for unit, one in self.unit_graphs.items():
            self.reach[unit] = one.reach
        self.scales = {name: Scale(profile, name, weighed) for name in set(self.languages.tolist())}

    def padded(self, of_files: "np.typing.ArrayLike") -> Integers:
        """The code bytes of each node. An external has 0."""
        return np.concatenate([of_files, np.zeros(len(self.externals))]).astype(np.int64)

    def bit(self, node: int) -> int:
        """Of an external that has a weight, in the sets that a scale weighs. Else 0."""
        return 1 << node - self.files if self.files <= node < self.files + self.weighed else 0

    @cached_property
    def external_sets(self) -> list[int]:
        """For each node, the externals with a weight that it is or reaches."""
        sets = [self.bit(node) for node in range(len(self.graph))]
        for nodes in self.graph.components:
            reached = 0
            for node in nodes:
                reached |= sets[node]
                for child in self.graph.children[node]:
                    reached |= sets[child]
            for node in nodes:
                sets[node] = reached
        return sets

    def system_bytes(self, language: str) -> Integers:
        return self.scales[language].weigh(self.external_sets)

    @cached_property
    def own_system_bytes(self) -> Integers:
        """The system bytes of each node, in the language that it is compiled as."""
        sizes = np.zeros(len(self.graph), dtype=np.int64)
        for language in self.scales:
            sizes = np.where(self.languages == language, self.system_bytes(language), sizes)
        for unit, own in self.unit_graphs.items():
            sizes[unit] = self.system_bytes_of(own.reach, self.languages[unit])
        return sizes

    def system_bytes_of(self, reach: BitMap, language: str) -> int:
        externals = reach & BitMap(range(self.files, self.files + self.weighed))
        return int(self.scales[language].weigh([sum(map(self.bit, externals))])[0])

    def units_by_language(self) -> dict[str, Integers]:
        found = {
            language: np.where(self.languages == language, self.units, 0)
            for language in self.scales
        }
        return {language: units for language, units in found.items() if units.any()}


def _unit_graphs(
    graph: IncludeGraph, untaken: pl.DataFrame
) -> dict[tuple[int, str | None], UnitGraph]:
    """Reads the table `untaken_includes`, and groups its edges by unit and target."""
    edges, index = defaultdict(list), graph.index
    for path, target, includer, included, is_external in untaken.iter_rows():
        edges[index[path], target].append(
            (index[includer], index[EXTERNAL + included if is_external else included])
        )
    return {key: part_of(graph, key[0], skipped) for key, skipped in edges.items()}


def _dialects(release: ScopedRelease, graph: IncludeGraph) -> list[str]:
    """For each node, by the feature macros of the build and of the files that it reaches."""
    definers: dict[str, BitMap] = defaultdict(BitMap)
    mentioning = release.tables["names"].filter(pl.col("names").str.contains_any(DIALECT_MACROS))
    for path, names in mentioning.select("path", "names").rows():
        for declaration in names_from_json(names).declarations:
            if declaration.kind == Kind.MACRO and declaration.name in DIALECT_MACROS:
                definers[declaration.name].add(graph.index[path])
    of_build = release.facts.get("feature_macros", [])
    return [
        dialect_of([*of_build, *(m for m, files in definers.items() if reach.intersect(files))])
        for reach in graph.reach
    ]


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
