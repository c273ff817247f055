"""Scanning the files of a release: from the cache where it has them, else on every core."""

import base64
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import Condition, Directive, with_imports
from doxtrend.pipeline.cpp.lexing import as_utf_8
from doxtrend.pipeline.readers.observations import Listing
from doxtrend.pipeline.readers.scan_cache import ScanCache, key_of
from doxtrend.pipeline.readers.scans import names_in, scan
from doxtrend.pipeline.system.faults import Fault

_CHUNK_BYTES = 2**18
_CHUNKS_AHEAD = 32


class Scanned(NamedTuple):
    listing: Listing
    directives: list[Directive]
    unconditional_lines: set[int]  # The includes on these lines are under no `#if` but a guard.
    pragmas: dict[int, str]  # The key is the number of the line.


class _Job(NamedTuple):
    path: str
    data: bytes
    with_names: bool


class _Result(NamedTuple):
    outline: str  # All but the names, as JSON.
    names: str | Fault | None


class Scanner:
    def __init__(
        self, cache: ScanCache, pool: Executor | None, check_time: Callable[[], None]
    ) -> None:
        self._cache, self._pool, self._check_time = cache, pool, check_time

    def scan(self, files: Iterable[tuple[str, bytes]], *, with_names: bool) -> dict[str, Scanned]:
        found: dict[str, Scanned] = {}
        running: deque[tuple[list[_Job], Future[list[_Result]]]] = deque()
        for jobs in self._chunks_to_scan(files, with_names, found):
            self._check_time()
            if self._pool is None:
                self._keep(jobs, _scan_all(jobs), found)
                continue
            running.append((jobs, self._pool.submit(_scan_all, jobs)))
            if len(running) > _CHUNKS_AHEAD:
                jobs, future = running.popleft()
                self._keep(jobs, future.result(), found)
        for jobs, future in running:
            self._keep(jobs, future.result(), found)
        return found

    def _chunks_to_scan(
        self, files: Iterable[tuple[str, bytes]], with_names: bool, found: dict[str, Scanned]
    ) -> Iterator[list[_Job]]:
        """The files that the cache has go straight into `found`."""
        jobs, size = [], 0
        for path, data in files:
            outline = self._cache.get(key_of("outline", data))
            names = self._cache.get(key_of("file names", data)) if outline and with_names else None
            if outline and (names is not None or not with_names):
                found[path] = _decoded(_Result(outline, names or None))
                continue
            jobs.append(_Job(path, data, with_names))
            size += len(data)
            if size >= _CHUNK_BYTES:
                yield jobs
                jobs, size = [], 0
        if jobs:
            yield jobs

    def _keep(self, jobs: list[_Job], results: list[_Result], found: dict[str, Scanned]) -> None:
        for (path, data, with_names), result in zip(jobs, results, strict=True):
            found[path] = _decoded(result)
            self._cache.put(key_of("outline", data), result.outline)
            if with_names and not isinstance(result.names, Fault):
                self._cache.put(key_of("file names", data), result.names or "")


def _scan_all(jobs: list[_Job]) -> list[_Result]:
    return [_scan_one(job) for job in jobs]


def _scan_one(job: _Job) -> _Result:
    listing, inclusions, pragmas, code, directives = scan(as_utf_8(job.data))
    digests = (listing.digests, listing.undocumented_digests)
    outline = [
        [None if one is None else base64.b64encode(one).decode() for one in digests],
        listing._replace(digests=None, undocumented_digests=None),  # type: ignore[arg-type]
        with_imports(code, directives),
        [one.index_in_file + 1 for one in inclusions.found if one.condition == Condition.NONE],
        [(index + 1, pragma) for index, pragma in pragmas.items()],
    ]
    return _Result(json.dumps(outline), names_in(code, directives) if job.with_names else None)


def _decoded(result: _Result) -> Scanned:
    digests, fields, directives, unconditional, pragmas = json.loads(result.outline)
    whole, undocumented = digests
    listing = Listing(*fields)._replace(
        digests=base64.b64decode(whole),
        undocumented_digests=None if undocumented is None else base64.b64decode(undocumented),
        names=result.names,
    )
    return Scanned(
        listing, list(map(Directive._make, directives)), set(unconditional), dict(pragmas)
    )
