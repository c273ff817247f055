"""Running per-release work on this machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, as_completed
from contextlib import contextmanager, suppress

import psutil

from doxtrend.pipeline.collector import collect_rarely
from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.sources.folder import LocalFolder
from doxtrend.pipeline.store.bundle import Payload
from doxtrend.pipeline.store.releases import Failure

Outcome = tuple[Task, Payload | Failure]

_WORTH_A_POOL = 8 * 2**20  # Less is read before a worker has started.
_WORTH_SHARING = 64 * 2**20  # One worker reads less while Dagster loads.


def usable_cores() -> int:
    with suppress(AttributeError):  # Not every system has affinities.
        return len(psutil.Process().cpu_affinity())
    return os.cpu_count() or 1


@contextmanager
def run_locally(tasks: list[Task], jobs: int | None) -> Iterator[Iterator[Outcome]]:
    """Workers start at once, and go on whether or not their outcomes are awaited."""
    jobs = min(jobs or usable_cores(), usable_cores())
    if jobs == 1 or sum(task.size for task in tasks) < _WORTH_A_POOL:
        yield ((task, _extract(task)) for task in tasks)
        return
    # A release to each worker, or with too few releases, a share of each large folder's files.
    shared = [task for task in tasks if len(tasks) <= jobs / 2 and _is_worth_sharing(task)]
    whole = sorted((task for task in tasks if task not in shared), key=lambda task: -task.size)
    with _pool(jobs if shared else min(jobs, len(whole))) as pool:
        futures = {}
        with suppress(BrokenExecutor):
            futures = {pool.submit(_extract, task): task for task in whole}
        yield _outcomes(pool, tasks, shared, futures)


def _is_worth_sharing(task: Task) -> bool:
    return isinstance(task.tree, LocalFolder) and task.size >= _WORTH_SHARING


def _outcomes(
    pool: ProcessPoolExecutor,
    tasks: list[Task],
    shared: list[Task],
    futures: dict[Future[Payload | Failure], Task],
) -> Iterator[Outcome]:
    pending = {task.key: task for task in tasks}
    with suppress(BrokenExecutor):
        for task in shared:
            outcome = _extract(task, pool)
            yield pending.pop(task.key), outcome
        for future in as_completed(futures):
            outcome = future.result()
            yield pending.pop(futures.pop(future).key), outcome
    pool.shutdown()
    # A worker died. Only a release that kills a worker of its own is to blame.
    for task in pending.values():
        try:
            with _pool(1) as own:
                outcome = own.submit(_extract, task).result()
        except BrokenExecutor:
            outcome = Failure("the process that read it died, perhaps for lack of memory")
        yield task, outcome


def _extract(task: Task, pool: ProcessPoolExecutor | None = None) -> Payload | Failure:
    # Not at the top: a worker limits its threads before it imports polars.
    from doxtrend.pipeline.runs.extract import extract

    return extract(task, pool)


@contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        # Workers inherit the mask. Ctrl-C would else end one that is starting with a traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            for _ in range(workers):
                pool.submit(os.getpid)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield pool
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    collect_rarely()
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
