"""The work on one release, from its source to Parquet in memory. It never touches the home."""

from concurrent.futures import BrokenExecutor, Executor

from doxtrend.pipeline.analysis.metrics import analyse
from doxtrend.pipeline.errors import DoxtrendError, InputError, is_fault
from doxtrend.pipeline.normalise.release import normalise
from doxtrend.pipeline.readers.site import read_site
from doxtrend.pipeline.runs.plan import Task, scope_digest
from doxtrend.pipeline.store.bundle import Payload
from doxtrend.pipeline.store.releases import Failure
from doxtrend.pipeline.store.tables import pack


def extract(task: Task, pool: Executor | None = None) -> Payload | Failure:
    try:
        stamp = task.tree.stamp()
        batch = read_site(task.tree, pool)
        if task.tree.stamp().fingerprint != stamp.fingerprint:
            return Failure("it changed while it was read")
        release = normalise(batch, task.scope)
        return pack(task.key, release, analyse(release), scope_digest(task.scope))
    except InputError as error:
        return Failure(str(error), task.fingerprint)
    except DoxtrendError as error:
        return Failure(str(error))
    except OSError as error:
        return Failure(f"cannot read {error.filename or 'it'}: {error.strerror or error}")
    except BrokenExecutor:
        raise
    except BaseException as error:  # A release that fails stops no other.
        if not is_fault(error):
            raise
        return Failure(f"doxtrend met an unexpected {type(error).__name__} ({error})")
