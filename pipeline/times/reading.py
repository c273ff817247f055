"""From a build folder to the times that the store keeps for a release."""

import json
import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from doxtrend.pipeline.ingest.source.builds.layout import checkout_root
from doxtrend.pipeline.ingest.source.builds.options import absolute
from doxtrend.pipeline.system.errors import InputError, UsageError
from doxtrend.pipeline.system.workers import Workers
from doxtrend.pipeline.text.wording import abridged, counted
from doxtrend.pipeline.times.outputs import Outputs, stem_of
from doxtrend.pipeline.times.step import CLANG, NINJA, TABLES

_TOO_FAST_TO_COMPILE = 40e6  # A compiler reads a twentieth of these bytes a second.
_FEWEST_BYTES_TO_TELL = 100_000
_WORTH_A_POOL = 2**26
_TRACES_AT_ONCE = 256

_MICROSECONDS = 1e6
_START_BYTES = 200

_FIRST_LINE = re.compile(r"# ninja log v\d+")
_ENTRY = re.compile(r"(\d+)\t(\d+)\t-?\d+\t([^\t]+)\t\w+")


class NinjaLog(NamedTuple):
    seconds: dict[str, float]  # The key is an output, as ninja spells it.
    damaged_lines: int


class Trace(NamedTuple):
    seconds: float | None
    frontend_seconds: float | None
    headers: dict[str, float]  # A header's seconds count all that it includes.


class Times(NamedTuple):
    tables: dict[str, pl.DataFrame]
    root: str | None  # The build was made for the checkout there.
    notes: list[str]


def read_times(
    folder: Path, paths: Collection[str], unit_bytes: Mapping[str, int | None], workers: Workers
) -> Times:
    """Reads a build's times. `paths` are the release's files, and `unit_bytes` sizes its units."""
    files = list(find_traces(folder))
    has_log = (folder / ".ninja_log").is_file()
    log = read_ninja_log(folder / ".ninja_log") if has_log else NinjaLog({}, 0)
    beside = {file: file.relative_to(folder).as_posix() for file in files}
    outputs = Outputs(folder, paths, set(map(stem_of, (*log.seconds, *beside.values()))))
    moved = {file: stems for file, stems in outputs.moved_traces.items() if file.is_file()}
    # Of several compilations that write one trace, it is not known which was the last.
    beside |= {file: f"{stems[0]}.json" for file, stems in moved.items() if len(stems) == 1}
    if not beside and not has_log:
        raise UsageError(
            f"{folder} has no .ninja_log and no trace. Use ninja, or clang -ftime-trace."
        )
    logged = {
        stem_of(output): seconds for output, seconds in log.seconds.items() if outputs.of(output)
    }
    traced = {file: stem_of(output) for file, output in beside.items() if outputs.of(output)}
    compiled = {
        stem_of(output): one
        for output in (*log.seconds, *beside.values())
        if (one := outputs.of(output))
    }
    if all(one.is_a_header for one in compiled.values()):
        raise InputError(f"none of its units is among the outputs in {folder}")
    unplaced = sorted(file.name for file in {*beside, *moved} - traced.keys())
    totals: dict[str, Trace] = {}
    seconds_in, units_in, damaged = Counter[str](), Counter[str](), []
    for file, trace in _traces(list(traced), workers):
        if trace is None:
            damaged.append(file.name)
            continue
        totals[traced[file]] = trace._replace(headers={})
        places = {name: absolute(outputs.directory, name) for name in trace.headers}
        units_in.update(set(places.values()))
        for name, seconds in trace.headers.items():
            seconds_in[places[name]] += seconds  # type: ignore[assignment]
    rows, hits = [], []
    for stem, (path, target, is_a_header) in sorted(
        {**(outputs.expected or {}), **compiled}.items()
    ):
        whole, frontend, _ = totals.get(stem) or Trace(None, None, {})
        clock = CLANG if whole else None
        if stem in logged and _is_a_cache_hit(logged[stem], unit_bytes.get(path)):
            hits += [] if whole else [path]
        elif stem in logged:
            whole, clock = logged[stem], NINJA
        rows.append((path, target, whole, frontend, clock, is_a_header))
    if outputs.expected is None:
        untimed = unit_bytes.keys() - {one.path for one in compiled.values()}
        rows += [(path, None, None, None, None, False) for path in sorted(untimed)]
    tables = {
        # A row without seconds is a compilation that the build has not timed.
        "compilations": TABLES["unit_times"].frame(rows),
        "headers": _headers(seconds_in, units_in, outputs.root, paths),
    }
    lacking = [row[0] for row in rows if row[2] is None and not row[-1] and row[0] not in hits]
    return Times(tables, outputs.root, list(_notes(log, damaged, unplaced, hits, lacking)))


def _traces(files: list[Path], workers: Workers) -> Iterator[tuple[Path, Trace | None]]:
    if workers.cores == 1 or sum(file.stat().st_size for file in files) < _WORTH_A_POOL:
        yield from ((file, read_trace(file)) for file in files)
        return
    for start in range(0, len(files), _TRACES_AT_ONCE):
        # They are summed in one order, so that the same folder always gives the same digits.
        yield from sorted(workers.start(read_trace, files[start : start + _TRACES_AT_ONCE]))


def _is_a_cache_hit(seconds: float, size: int | None) -> bool:
    return size is not None and size >= max(_FEWEST_BYTES_TO_TELL, seconds * _TOO_FAST_TO_COMPILE)


def _headers(
    seconds: Counter[str], units: Counter[str], root: str | None, paths: Collection[str]
) -> pl.DataFrame:
    """Makes the table of header times, in which an external has its absolute path."""
    with suppress(InputError):
        root = root or checkout_root([p for p in seconds if not p.startswith("/usr/")], paths)
    rows = []
    for place in sorted(seconds):
        path = posixpath.relpath(place, root) if root else place
        rows.append(
            (path if path in paths else place, path not in paths, units[place], seconds[place])
        )
    return TABLES["header_times"].frame(rows)


def _notes(
    log: NinjaLog, damaged: list[str], unplaced: list[str], hits: list[str], lacking: list[str]
) -> Iterator[str]:
    if log.damaged_lines:
        yield f"Not read, since damaged: {counted(log.damaged_lines, 'line')} of .ninja_log."
    if damaged:
        traces = f"{counted(len(damaged), 'trace')} ({abridged(damaged)})"
        yield f"Not read, since cut short or damaged: {traces}."
    if unplaced:
        traces = f"{counted(len(unplaced), 'trace')} ({abridged(unplaced)})"
        yield f"Not read, since it is not known of which unit of the release: {traces}."
    if hits:
        yield (
            f"No time for {counted(len(hits), 'unit')} that a compiler cache must have answered"
            f" ({abridged(hits)}). Build again with the cache turned off."
        )
    if lacking:
        yield (
            f"The build is partial: it has no time for {counted(len(lacking), 'unit')}"
            f" ({abridged(lacking)}). Each sum that needs one is NULL."
        )


def find_traces(folder: Path) -> Iterator[Path]:
    for place, inner, names in os.walk(folder):
        inner.sort()
        for path in (Path(place, name) for name in sorted(names) if name.endswith(".json")):
            if path.is_file():
                with path.open("rb") as file:
                    if b'"traceEvents"' in file.read(_START_BYTES):
                        yield path


def read_trace(path: Path) -> Trace | None:
    """Reads a trace, or returns None if it is truncated or damaged."""
    try:
        return _trace(json.loads(path.read_bytes())["traceEvents"])
    except (ValueError, KeyError, TypeError, IndexError, AttributeError):
        return None


def _trace(events: list[dict[str, Any]]) -> Trace:
    """Sums a trace's events. From clang 19 on, a header has a `b` and an `e` event, not one `X`."""
    headers, totals = Counter[str](), Counter[str]()
    begun = defaultdict(list)
    for event in events:
        name = event.get("name")
        if name == "Source" and event["ph"] == "b":
            begun[event.get("tid")].append(event)
        elif name == "Source" and event["ph"] == "e":
            start = begun[event.get("tid")].pop()
            headers[start["args"]["detail"]] += event["ts"] - start["ts"]
        elif name == "Source":
            headers[event["args"]["detail"]] += event["dur"]
        elif name in ("ExecuteCompiler", "Frontend", "Total ExecuteCompiler", "Total Frontend"):
            totals[name] += event["dur"]
    whole, frontend = (
        (totals[f"Total {name}"] or totals[name]) / _MICROSECONDS or None
        for name in ("ExecuteCompiler", "Frontend")
    )
    return Trace(whole, frontend, {name: time / _MICROSECONDS for name, time in headers.items()})


def read_ninja_log(path: Path) -> NinjaLog:
    """Reads the log. It keeps earlier builds too, so the last line for an output counts."""
    first, *lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() or [""]
    if not _FIRST_LINE.fullmatch(first):
        raise UsageError(f"{path} is no log of ninja: it does not start with `# ninja log`.")
    entries = [_ENTRY.fullmatch(line) for line in lines if line and not line.startswith("#")]
    seconds = {one[3]: (int(one[2]) - int(one[1])) / 1000 for one in entries if one}
    return NinjaLog(seconds, entries.count(None))
