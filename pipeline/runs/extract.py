"""The work on one release, from its source to Parquet in memory. It never touches the store."""

from concurrent.futures import BrokenExecutor, Executor

import polars as pl

from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.normalise.release import normalise
from doxtrend.pipeline.readers.code import remember_names
from doxtrend.pipeline.readers.site import read_site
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
        before = task.stamp if sees_home else task.tree.stamp()
        if task.earlier_names:
            remember_names(
                pl.read_parquet(task.earlier_names, columns=["scan_digest", "names"]).rows()
            )
        with task.tree.opened(sees_home=sees_home) as tree:
            batch, facts = read_site(tree, pool), tree.build_facts()
            unfetched = tree.unfetched()
        if task.tree.stamp().fingerprint != before.fingerprint:
            return Failure("it changed while it was read")
        message = "Not read: the list of files names it, and the server does not have it."
        batch.diagnostics += [Diagnostic("damaged_file", name, message) for name in unfetched]
        release = normalise(batch, task.strip_prefix, facts)
        if task.stamp.validators and (unfetched or batch.unread):
            release.facts["unfetched"] = unfetched
        return pack_release(release)
    except InputError as error:
        # A site's fingerprint covers only its list, so it cannot tell when its pages are mended.
        return Failure(str(error), None if task.stamp.validators else task.fingerprint)
    except BrokenExecutor:
        raise
    except BaseException as error:  # A release that fails stops no other.
        return Fault.of(error)
