"""Running per-release work on this machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager, suppress

import psutil

from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.sources.folder import LocalFolder
from doxtrend.pipeline.store.bundle import Payload
from doxtrend.pipeline.store.releases import Failure

Outcome = tuple[Task, Payload | Failure]

_WORTH_A_POOL = 8 * 2**20  # Less is read before a worker has started.


def usable_cores() -> int:
    with suppress(AttributeError):  # Not every system has affinities.
        return len(psutil.Process().cpu_affinity())
    return os.cpu_count() or 1


def run_locally(tasks: list[Task], jobs: int | None) -> Generator[Outcome, None, None]:
    jobs = min(jobs or usable_cores(), usable_cores())
    if jobs == 1 or sum(task.size for task in tasks) < _WORTH_A_POOL:
        yield from ((task, _extract(task)) for task in tasks)
        return
    pending = {task.key: task for task in tasks}
    with suppress(BrokenExecutor), _pool(jobs) as pool:
        for task, outcome in _spread(tasks, pool, jobs):
            del pending[task.key]
            yield task, outcome
    # A worker died. Only a release that kills a worker of its own is to blame.
    for task in pending.values():
        try:
            with _pool(1) as pool:
                outcome = pool.submit(_extract, task).result()
        except BrokenExecutor:
            outcome = Failure("the process that read it died, perhaps for lack of memory")
        yield task, outcome


def _spread(tasks: list[Task], pool: ProcessPoolExecutor, jobs: int) -> Iterator[Outcome]:
    """A release to each worker, or with too few releases, a share of each folder's files."""
    if len(tasks) == 1 and not isinstance(tasks[0].tree, LocalFolder):
        yield tasks[0], _extract(tasks[0])
        return
    shared = [t for t in tasks if len(tasks) <= jobs / 2 and isinstance(t.tree, LocalFolder)]
    whole = sorted((t for t in tasks if t not in shared), key=lambda task: -task.size)
    futures = {pool.submit(_extract, task): task for task in whole}
    for task in shared:
        yield task, _extract(task, pool)
    for future in as_completed(futures):
        yield futures.pop(future), future.result()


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
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
