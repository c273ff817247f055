"""The work on one release, from its source to Parquet in memory. It never touches the store."""

from concurrent.futures import BrokenExecutor, Executor

from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.doxygen.release import read_doxygen_output
from doxtrend.pipeline.ingest.source.release import NamesWanted, read_source_code
from doxtrend.pipeline.ingest.source.source_code import SourceCode
from doxtrend.pipeline.model.release import Release
from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.store.migrations import pack_release
from doxtrend.pipeline.store.releases import Failure
from doxtrend.pipeline.store.table_folder import PackedTables
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.system.faults import Fault


def extract(
    task: Task, pool: Executor | None = None, *, sees_home: bool = True
) -> PackedTables | Failure | Fault:
    try:
        # A cluster may see other times on its files, so it compares two looks of its own.
        before = task.glance if sees_home else task.tree.glance()
        with ScanCache(task.scans if sees_home else None) as cache:
            release = _read(task, cache, pool, sees_home)
        if task.tree.glance().fingerprint != before.fingerprint:
            return Failure("it changed while it was read")
        return pack_release(release)
    except InputError as error:
        # A site's fingerprint covers only its list, so it cannot tell when its pages are mended.
        return Failure(str(error), None if task.glance.validators else task.fingerprint)
    except BrokenExecutor:
        raise
    except BaseException as error:  # A release that fails stops no other.
        return Fault.of(error)


def _read(task: Task, cache: ScanCache, pool: Executor | None, sees_home: bool) -> Release:
    if isinstance(task.tree, SourceCode):
        names = NamesWanted(task.of_all_names, task.names_below)
        with task.tree.code.opened(sees_home=sees_home) as tree:
            return read_source_code(task.tree, tree, cache, names)
    with task.tree.opened(sees_home=sees_home) as tree:
        is_served = bool(task.glance.validators)
        return read_doxygen_output(tree, task.strip_prefix, cache, pool, is_served=is_served)
