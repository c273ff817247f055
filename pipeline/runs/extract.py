"""The work on one release, from its source to Parquet in memory. It never touches the store."""

from concurrent.futures import BrokenExecutor, Executor

from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.doxygen.release import read_doxygen_output
from doxtrend.pipeline.ingest.source.release import read_names, read_source_code
from doxtrend.pipeline.ingest.source.source_code import SourceCode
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
