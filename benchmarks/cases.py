"""The measurements. docs/performance.md has the method and the current figures."""

import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks import projects
from benchmarks.measure import Cost, Result, doxtrend, python, self_timed, side_by_side
from benchmarks.sites import write_site

_PARSE = "lxml parse"


@dataclass
class Bench:
    scratch: Path
    corpus: Path | None
    repeat: int

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def unpacked(self, pattern: str) -> Path:
        """A folder with one child for each of these archives of the corpus."""
        if self.corpus is None:
            raise SystemExit("This benchmark needs the corpus: set DOXTREND_CORPUS.")
        folder = self.folder()
        for archive in self.corpus.glob(f"{pattern}.tar.xz"):
            with tarfile.open(archive) as packed:
                packed.extractall(folder / archive.name.removesuffix(".tar.xz"), filter="data")
        return folder

    def cold(self, source: Path) -> Cost:
        return _run(self.folder(), source)

    def adding(self, releases: list[Path]) -> Callable[[], Cost]:
        """Stores all but the last release. The work is a run that finds the last one too."""
        source, stored = self.folder(), self.folder()
        for number, release in enumerate(releases[:-1], start=1):
            (source / f"1.{number}").symlink_to(release)
        _run(stored, source)
        (source / f"1.{len(releases)}").symlink_to(releases[-1])

        def work() -> Cost:
            home = shutil.copytree(stored, self.folder() / "home", symlinks=True)
            return doxtrend(home, "run")

        return work


def runs(bench: Bench) -> Iterator[Result]:
    source, home = bench.unpacked("armnn-published/*"), bench.folder()
    _run(home, source)
    parse, cold, idle, more = side_by_side(
        bench.repeat,
        partial(_parse, source),
        partial(bench.cold, source),
        partial(doxtrend, home, "run"),
        bench.adding(sorted(source.iterdir())),
    )
    yield Result("cold run, 14 Arm NN releases", cold, _PARSE, parse, 0.8)
    yield Result("a run with nothing new", idle, _PARSE, parse, 0.2)
    yield Result("one more release on 13", more, _PARSE, parse, 0.5)
    start, sql, hotspots = side_by_side(
        bench.repeat * 5,
        partial(python, "-c", "import duckdb"),
        partial(doxtrend, home, "sql", "from release_summary"),
        partial(doxtrend, home, "hotspots"),
    )
    yield Result("doxtrend sql", sql, "import duckdb", start, 3)
    yield Result("doxtrend hotspots", hotspots, "import duckdb", start, 3)
    yield _opening("Arm NN's report", home, bench.repeat)


def xml(bench: Bench) -> Iterator[Result]:
    source = bench.unpacked("armnn-formats/xml")
    theirs, ours = side_by_side(
        bench.repeat,
        partial(self_timed, "-m", "benchmarks.probes", "xml_with_doxmlparser", source),
        partial(self_timed, "-m", "benchmarks.probes", "xml_with_doxtrend", source),
    )
    yield Result("reading and analysing XML", ours, "doxmlparser, networkx", theirs, 0.1)


def history(bench: Bench) -> Iterator[Result]:
    # Back and forth through the largest releases, so that each step has real churn.
    largest = sorted(bench.unpacked("armnn-published/2[12].0?").iterdir())
    releases = list(islice(cycle(largest + largest[-2:0:-1]), 200))
    early, late = side_by_side(bench.repeat, bench.adding(releases[:20]), bench.adding(releases))
    yield Result("the 200th release", late, "the 20th", early, 1.5)


def size(bench: Bench) -> Iterator[Result]:
    sites = (write_site(bench.folder(), projects.modular(n)) for n in (5_000, 50_000))
    small, large = side_by_side(bench.repeat, *(partial(bench.cold, site) for site in sites))
    yield Result("50,000 files, 400,000 includes", large, "5,000 files", small, 15)


def shapes(bench: Bench) -> Iterator[Result]:
    for work, files in (
        ("a chain 10,000 includes deep", projects.chain(10_000)),
        ("a cycle of 5,000 files", projects.cycle(5_000)),
    ):
        site = write_site(bench.folder(), files)
        yield Result(work, side_by_side(bench.repeat, partial(bench.cold, site))[0])


def own_source(bench: Bench, source: Path) -> Iterator[Result]:
    parse, cold = side_by_side(bench.repeat, partial(_parse, source), partial(bench.cold, source))
    yield Result(f"cold run, {source.name}", cold, _PARSE, parse)
    yield _share_of("advice", bench, source, 1.5)


def parts(bench: Bench) -> Iterator[Result]:
    # Advice needs bytes, so it is off on both sides.
    yield _share_of("bytes", bench, bench.unpacked("armnn-published/*"), 1.2, "advice")


CASES = {case.__name__: case for case in (runs, parts, xml, history, size, shapes)}


def _run(home: Path, source: Path) -> Cost:
    return doxtrend(home, "run", source, "--project", "benchmark")


def _share_of(part: str, bench: Bench, source: Path, target: float, *off: str) -> Result:
    """On one core, since a part can be switched off only in the process itself."""

    def run(*without: str) -> Cost:
        return python("-m", "benchmarks.without", source, bench.folder(), *off, *without)

    whole, less = side_by_side(bench.repeat, run, partial(run, part))
    return Result(f"{part}: cold run on one core", whole, f"without {part}", less, target)


def _opening(what: str, home: Path, repeat: int) -> Result:
    report = home / "reports" / "benchmark.html"
    work = partial(self_timed, "-m", "benchmarks.probes", "open_report", report)
    (cost,) = side_by_side(repeat, work)
    return Result(f"opening {what}, {report.stat().st_size / 1e6:.1f} MB", cost)


def _parse(source: Path) -> Cost:
    return python("-m", "benchmarks.probes", "parse_pages", source)
