"""What the externals of a release weigh, under each set of flags that its compilers were asked."""

from collections import defaultdict
from collections.abc import Iterator

from doxtrend.pipeline.cpp.preprocessor.search import File
from doxtrend.pipeline.ingest.source.compiler.catalogue import Catalogue
from doxtrend.pipeline.ingest.source.compiler.libraries import Libraries
from doxtrend.pipeline.ingest.source.edges import Edges
from doxtrend.pipeline.ingest.source.files import CodeFiles
from doxtrend.pipeline.ingest.source.walking import Walks
from doxtrend.pipeline.model.graph import reach_as_bits
from doxtrend.pipeline.weights.profile import language_of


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
