"""Running per-release work on dask.distributed. Workers need the sources, but not the home."""

import time
from collections.abc import Generator
from queue import Empty, SimpleQueue
from typing import Any

import doxtrend
from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.runs.pool import Extracted, Outcome, extract
from doxtrend.pipeline.store.releases import Failure
from doxtrend.pipeline.system.code_versions import version_of_all
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError

_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 60


def run_on_cluster(tasks: list[Task], address: str) -> Generator[Outcome, None, None]:
    try:
        import distributed
    except ImportError:
        raise UsageError("A scheduler needs the extra `dask`: install doxtrend[dask].") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DoxtrendError(f"Cannot reach the Dask scheduler at {address}: {error}") from error
    try:
        _check_workers(client)
        pending = {client.submit(_work, task, _version(), pure=False): task for task in tasks}
        staffed = time.monotonic()
        done: SimpleQueue[Any] = SimpleQueue()
        for future in pending:
            future.add_done_callback(done.put)
        while pending:
            try:
                future = done.get(timeout=2)
                outcome = future.result()
            except Empty:
                if client.status != "running":
                    raise ConnectionError("the connection is closed") from None
                if client.nthreads():
                    staffed = time.monotonic()
                elif time.monotonic() - staffed > _WORKERLESS_SECONDS:
                    raise DoxtrendError(
                        f"The Dask scheduler at {address} has no workers."
                    ) from None
                continue
            except dask.KilledWorker:
                outcome = Failure("every worker that read it died, perhaps for lack of memory")
            future.release()
            yield pending.pop(future), outcome
    except (OSError, dask.CancelledError) as error:
        raise DoxtrendError(f"Lost the Dask scheduler at {address}: {error}") from error
    finally:
        client.close()


def _version() -> str:
    return f"{doxtrend.__version__} (code {version_of_all()})"


def _check_workers(client: Any) -> None:
    def installed() -> str:  # A local function travels whole, so any worker can run it.
        try:
            from doxtrend.pipeline.runs.cluster import _version as version
        except ImportError:
            return "not installed"
        return version()

    for worker, version in client.run(installed, on_error="ignore").items():
        if version != _version():
            raise _mismatch(f"the worker {worker}", version, _version())


def _mismatch(worker: str, found: str, wanted: str) -> DoxtrendError:
    return DoxtrendError(
        f"The version of doxtrend is {wanted} here, and {found} on {worker}."
        " Install the same version on every worker."
    )


def _work(task: Task, version: str) -> Extracted:
    if version != _version():  # A worker that joined later.
        raise _mismatch("a worker", _version(), version)
    return extract(task, sees_home=False)
