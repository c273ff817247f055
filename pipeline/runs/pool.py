"""Running per-release work on this machine's cores."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, as_completed
from contextlib import contextmanager, suppress

from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.sources.folder import LocalFolder
from doxtrend.pipeline.store.bundle import Payload
from doxtrend.pipeline.store.releases import Failure
from doxtrend.pipeline.workers import cores_for, worker_pool

Outcome = tuple[Task, Payload | Failure]

_WORTH_A_POOL = 8 * 2**20  # Less is read before a worker has started.
_WORTH_SHARING = 64 * 2**20  # One worker reads less while Dagster loads.


@contextmanager
def run_locally(tasks: list[Task], jobs: int | None) -> Iterator[Iterator[Outcome]]:
    """Workers start at once, and go on whether or not their outcomes are awaited."""
    jobs = cores_for(jobs)
    if jobs == 1 or sum(task.size for task in tasks) < _WORTH_A_POOL:
        yield ((task, _extract(task)) for task in tasks)
        return
    # A release to each worker, or with too few releases, a share of each large folder's files.
    shared = [task for task in tasks if len(tasks) <= jobs / 2 and _is_worth_sharing(task)]
    whole = sorted((task for task in tasks if task not in shared), key=lambda task: -task.size)
    with worker_pool(jobs if shared else min(jobs, len(whole))) as pool:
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
            with worker_pool(1) as own:
                outcome = own.submit(_extract, task).result()
        except BrokenExecutor:
            outcome = Failure("the process that read it died, perhaps for lack of memory")
        yield task, outcome


def _extract(task: Task, pool: ProcessPoolExecutor | None = None) -> Payload | Failure:
    # Not at the top: a worker limits its threads before it imports polars.
    from doxtrend.pipeline.runs.extract import extract

    return extract(task, pool)
