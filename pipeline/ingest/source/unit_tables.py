"""The stored tables that tell how each unit is compiled, and what its externals weigh."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from doxtrend.pipeline.cpp.preprocessor.search import File
from doxtrend.pipeline.ingest.source.compiler.catalogue import Catalogue
from doxtrend.pipeline.ingest.source.compiler.libraries import Libraries
from doxtrend.pipeline.ingest.source.edges import Edges
from doxtrend.pipeline.ingest.source.files import CodeFiles
from doxtrend.pipeline.ingest.source.walking import Walked, Walks
from doxtrend.pipeline.model.graph import reach_as_bits
from doxtrend.pipeline.model.release import table_of
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.weights.profile import language_of

_OF_THE_LANGUAGE = re.compile(r"-std.*|-f(?:no-)?(?:exceptions|rtti)|-m.*|--target.*")


class Weights:
    def __init__(self, walks: Walks, edges: Edges, files: CodeFiles) -> None:
        self._walks, self._edges, self._files = walks, edges, files
        units = [one.unit for one in walks.of_units]
        units += sorted(walks.first_readers.values(), key=lambda unit: unit.file.path)
        units.sort(key=lambda unit: not unit.options.is_cpp)
        used = dict.fromkeys(filter(None, (unit.libraries for unit in units)))
        self._names = {libraries: f"asked {number}" for number, libraries in enumerate(used, 1)}
        self.catalogues = list(map(Catalogue, used))

    def name_of(self, libraries: Libraries | None) -> str | None:
        return self._names[libraries] if libraries else None

    def rows(self, *, with_public_headers: bool) -> Iterator[tuple[str, str]]:
        """Yields the rows of `weights`. A cut may add a public header, and so needs its weight."""
        headers: dict[str, str] = {}
        for catalogue in self.catalogues if with_public_headers else ():
            headers |= catalogue.public_headers | catalogue.externals
        for catalogue in self.catalogues:
            libraries = catalogue.libraries
            brought = {n: catalogue.bits_of(f) for n, f in headers.items() if f in libraries.files}
            brought |= libraries.bits
            sizes = [entry.size for entry in libraries.entries]
            self._add_left_out(brought, sizes)
            language = language_of(dict(sorted(brought.items())), sizes)
            yield self._names[libraries], language.model_dump_json()

    def _add_left_out(self, brought: dict[str, int], sizes: list[int]) -> None:
        """Adds the sizes of the excluded files, which count as externals."""
        if not (tops := list(self._edges.left_out())):
            return
        outside = sorted(
            (f for f in self._walks.first_readers if f.path not in self._files.within_scope),
            key=lambda file: file.location,
        )
        numbers: dict[File | None, int] = {file: number for number, file in enumerate(outside)}
        children: list[set[int]] = [set() for _ in outside]
        externals: dict[int, int] = defaultdict(int)
        for link in self._walks.taken:
            if link.includer in numbers and link.found.file in numbers:
                children[numbers[link.includer]].add(numbers[link.found.file])
            elif link.includer in numbers and link.found.file is None:
                externals[numbers[link.includer]] |= brought.get(link.header.spelled, 0)
        reach, first = reach_as_bits(children), len(sizes)
        scans = (self._files.scans.get(file.path) for file in outside)
        sizes += (scan.listing.code_bytes if scan else 0 for scan in scans)
        for file, name in {(link.found.file, name) for link, name in tops}:
            if file in numbers:
                bits = reach[numbers[file]]
                brought[name] = brought.get(name, 0) | bits << first
                for number, below in externals.items():
                    brought[name] |= below if bits >> number & 1 else 0


def unit_tables(
    walks: Walks, edges: Edges, files: CodeFiles, weights: Weights
) -> dict[str, pl.DataFrame]:
    targets: dict[str, dict[str, list[Walked]]] = defaultdict(lambda: defaultdict(list))
    for walked in walks.of_units:
        targets[walked.unit.file.path][walked.unit.target].append(walked)
    rows, untaken, precompiled = [], [], []
    compilations = {p: [w for some in own.values() for w in some] for p, own in targets.items()}
    repeated = [every for every in compilations.values() if len(every) > 1]
    read = {file.path for every in repeated for file in every[0].walk.entered}
    mentions = files.mentions(read, set[str]().union(*map(_differing_macros, repeated)))
    for path, by_target in sorted(targets.items()):
        every = compilations[path]
        apart = sorted(by_target.items()) if len(by_target) > 1 else []
        for target, some in [(None, every), *apart]:
            untaken += [(path, target, *edge) for edge in sorted(edges.untaken_by(some))]
        is_same_code = _is_same_code(every, mentions) if len(every) > 1 else None
        for target, (first, *others) in sorted(by_target.items()):
            unit = first.unit
            rows.append(
                (path, target, 1 + len(others), weights.name_of(unit.libraries), is_same_code)
            )
            for link in first.walk.taken if unit.precompiled else ():
                if link.include.line is None and link.found.file is unit.precompiled:
                    precompiled.append((path, target, *edges.described(link)[1:3]))
    return {
        "unit_targets": table_of("unit_targets", rows),
        "untaken_includes": table_of("untaken_includes", untaken),
        "precompiled_headers": table_of("precompiled_headers", precompiled),
    }


def _differing_macros(compilations: list[Walked]) -> set[str]:
    macros = [dict(one.unit.options.macros) for one in compilations]
    return {name for some in macros for name in some if len({m.get(name) for m in macros}) > 1}


def _is_same_code(compilations: list[Walked], mentions: dict[str, set[str]]) -> bool:
    """Tells whether compilations read the same files, and differ in no macro that those mention."""
    first, differing = compilations[0], _differing_macros(compilations)
    if len(set(map(_what_it_reads, compilations))) > 1:
        return False
    libraries = [one.unit.libraries for one in compilations if one.unit.libraries]
    for one in libraries:
        testers = (one.testers.get(name, 0) for name in differing)
        if any(bits & one.bits.get(name, 0) for bits in testers for name in first.walk.externals):
            return False
    return all(differing.isdisjoint(mentions.get(file.path, ())) for file in first.walk.entered)


def _what_it_reads(walked: Walked) -> str:
    """Returns what a unit reads, apart from each target's own precompiled header."""
    options, links = walked.unit.options, walked.walk.taken
    own = (one for one in links if one.include.line and one.includer is not walked.unit.precompiled)
    edges = {
        (one.includer.path, one.found.file.path if one.found.file else "", one.header)
        for one in own
    }
    flags = list(filter(_OF_THE_LANGUAGE.fullmatch, options.switches))
    return digest(options.is_cpp, options.program, flags, sorted(edges))
