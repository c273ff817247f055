"""Reading releases into Parquet in memory, on this machine's cores. It never writes the store."""

import os
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.doxygen.release import read_doxygen_output
from doxtrend.pipeline.ingest.fetching.local import LocalFolder
from doxtrend.pipeline.ingest.source.files import CodeFiles, time_limit
from doxtrend.pipeline.ingest.source.release import read_names, read_source_code
from doxtrend.pipeline.ingest.source.source_code import SourceCode
from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.store.migrations import pack_release
from doxtrend.pipeline.store.releases import Failure
from doxtrend.pipeline.store.table_folder import PackedTables
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.system.workers import WORKER_DIED, Workers

Extracted = PackedTables | Failure | Fault
Outcome = tuple[Task, Extracted]

_WORTH_A_POOL = 8 * 2**20  # Fewer bytes are read in the time that a worker takes to start.
_WORTH_SHARING = 64 * 2**20  # One worker reads fewer bytes in the time that Dagster takes to load.

_BATCHES = 8
_NICE = 10  # Only advice needs names, so their scan leaves the cores to the work on the tables.


class Share(NamedTuple):
    source: SourceCode
    scans: Path | None
    with_names: bool
    files: slice
    niceness: int = 0  # The worker keeps this lower priority until it is restarted.


def read_locally(
    tasks: list[Task], workers: Workers, *, scans_ahead: bool = True
) -> Iterator[Outcome]:
    """Starts reading at once. The workers go on whether or not their outcomes are awaited."""
    if workers.cores == 1 or sum(task.glance.size for task in tasks) < _WORTH_A_POOL:
        return ((task, extract(task)) for task in tasks)
    # A release to each worker, or with too few releases, a share of each large folder's files.
    shared = [task for task in tasks if len(tasks) <= workers.cores / 2 and _is_worth_sharing(task)]
    whole = [task for task in tasks if task not in shared]
    # Most files of a project's releases are alike, so all cores scan those of one of them first.
    for task in {task.key.project: task for task in reversed(whole)}.values():
        if scans_ahead:
            _scan_ahead(task, workers)
    workers.pool(workers.cores if shared else len(whole))
    started = _each_in_a_worker(whole, workers)
    return chain(started, chain.from_iterable(_shared(task, workers) for task in shared))


def _is_worth_sharing(task: Task) -> bool:
    return isinstance(task.tree, LocalFolder) and task.glance.size >= _WORTH_SHARING


def _scan_ahead(task: Task, workers: Workers) -> None:
    if isinstance(task.tree, SourceCode) and task.tree.is_at_hand:
        parts = (slice(first, None, workers.cores) for first in range(workers.cores))
        workers.start(
            scan_share, [Share(task.tree, task.scans, task.names.of_all, p) for p in parts]
        )


def scan_names_on_spare_cores(task: Task, workers: Workers) -> None:
    """Starts scanning names from the last file back, towards the worker that reads the release."""
    if isinstance(task.tree, SourceCode) and task.tree.is_at_hand and workers.is_started:
        spare = workers.cores - 1
        parts = (slice(-first - 1, None, -spare) for first in range(spare))
        workers.start(scan_share, [Share(task.tree, task.scans, True, p, _NICE) for p in parts])


def _each_in_a_worker(tasks: list[Task], workers: Workers) -> Iterator[Outcome]:
    outcomes = workers.start(extract, tasks)
    return ((task, outcome or Failure(WORKER_DIED)) for task, outcome in outcomes)


def _shared(task: Task, workers: Workers) -> Iterator[Outcome]:
    try:
        yield task, extract(task, workers.pool(workers.cores))
    except BrokenExecutor:
        workers.stop()
        yield from _each_in_a_worker([task], workers)


def scan_share(share: Share) -> None:
    source = share.source
    os.nice(share.niceness)
    # Whatever fails here fails again when the release is read, and is reported there.
    with (
        suppress(Exception),
        source.code.opened(sees_home=True) as tree,
        ScanCache(share.scans) as cache,
    ):
        files = CodeFiles(tree, source.project, cache, time_limit(source.project))
        paths = files.own[share.files]
        step = max(len(paths) // _BATCHES, 1)  # Within a batch, the tree chooses the order.
        for first in range(0, len(paths), step):
            files.scan(paths[first : first + step], with_names=share.with_names)


def extract(
    task: Task, pool: Executor | None = None, *, sees_home: bool = True
) -> PackedTables | Failure | Fault:
    try:
        # A cluster may see other times on its files, so it compares two looks of its own.
        before = task.glance if sees_home else task.tree.glance()
        with ScanCache(task.scans if sees_home else None) as cache:
            packed = _read(task, cache, pool, sees_home)
        if task.tree.glance().fingerprint != before.fingerprint:
            return Failure("it changed while it was read")
        return packed
    except InputError as error:
        # A site's fingerprint covers only its list, so it cannot tell when its pages are mended.
        return Failure(str(error), None if task.glance.validators else task.fingerprint)
    except BrokenExecutor:
        raise
    except BaseException as error:  # A release that fails stops no other.
        return Fault.of(error)


def _read(task: Task, cache: ScanCache, pool: Executor | None, sees_home: bool) -> PackedTables:
    source, names = task.tree, task.names
    if isinstance(source, SourceCode):
        with source.code.opened(sees_home=sees_home) as tree:
            if names.lacking is not None and not source.commands:
                tables = read_names(source.project, tree, cache, names.lacking)
                return PackedTables.of({n: table for n, table in tables.items() if len(table)}, {})
            return pack_release(read_source_code(source, tree, cache, names))
    with source.opened(sees_home=sees_home) as tree:
        options = {"is_served": bool(task.glance.validators), "with_names": names.of_all}
        return pack_release(read_doxygen_output(tree, task.strip_prefix, cache, pool, **options))
