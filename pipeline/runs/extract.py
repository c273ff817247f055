"""The work on one release, from its source to Parquet in memory. It never touches the store."""

from concurrent.futures import BrokenExecutor, Executor

from doxtrend.pipeline.code.release import NamesWanted, read_source_code
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release import Release
from doxtrend.pipeline.normalise.release import normalise
from doxtrend.pipeline.readers.code import keeping_names_in
from doxtrend.pipeline.readers.scan_cache import ScanCache
from doxtrend.pipeline.readers.site import read_site
from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.sources.source_code import SourceCode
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
        with ScanCache(task.scans if sees_home else None, is_read=not task.is_forced) as cache:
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
        names = NamesWanted(task.of_all_names, task.known_includes)
        with task.tree.code.opened(sees_home=sees_home) as tree:
            return read_source_code(task.tree, tree, cache, pool, names)
    with task.tree.opened(sees_home=sees_home) as tree, keeping_names_in(cache):
        batch, revision, unfetched = read_site(tree, pool), tree.build_facts(), tree.unfetched()
    message = "Not read: the list of files names it, and the server does not have it."
    batch.diagnostics += [Diagnostic("damaged_file", name, message) for name in unfetched]
    release = normalise(batch, task.strip_prefix, revision)
    if task.glance.validators and (unfetched or batch.unread):
        release.facts["unfetched"] = unfetched
    return release
