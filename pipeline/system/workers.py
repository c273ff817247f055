"""Worker processes on this machine, which end when their parent does."""

import math
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Self, TypeVar

import psutil

from doxtrend.pipeline.system.garbage_collection import collect_garbage_rarely

Job = TypeVar("Job")
Result = TypeVar("Result")

WORKER_DIED = "the process that worked on it died, perhaps for lack of memory"


def cores_for(jobs: int | None) -> int:
    return min(jobs or _usable_cores(), _usable_cores())


def _usable_cores() -> int:
    with suppress(AttributeError):  # Not every system has affinities.
        return len(psutil.Process().cpu_affinity())
    return os.cpu_count() or 1


class Workers:
    """One pool for all phases of a run. It starts when it is first needed."""

    def __init__(self, jobs: int | None) -> None:
        self.cores = cores_for(jobs)
        self._pool: ProcessPoolExecutor | None = None
        self._others: set[multiprocessing.process.BaseProcess] = set()
        self._scratch = ""  # The workers' temporary files, which they cannot remove if killed.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def is_started(self) -> bool:
        return self._pool is not None

    def pool(self, size: int) -> ProcessPoolExecutor:
        """Starts `size` workers at once, and more only when work waits for them."""
        if self._pool is None:
            self._others = set(multiprocessing.active_children())
            context = multiprocessing.get_context("spawn")
            self._scratch = tempfile.mkdtemp(prefix="doxtrend-")
            self._pool = _QuietPool(self.cores, context, _start_worker, (self._scratch,))
            for _ in range(min(size, self.cores)):
                self._pool.submit(os.getpid)
        return self._pool

    def start(
        self, work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[tuple[Job, Result | None]]:
        """Starts the jobs at once. A result is None if its job killed even its own worker.

        Each worker gets a stretch of neighbouring jobs, since it can reuse most from one release
        for the next. A thread hands it one job at a time, which it alone is then free to take.
        """
        pool, finished = self.pool(len(jobs)), SimpleQueue[tuple[int, Future[Result]] | None]()
        length = max(math.ceil(len(jobs) / self.cores), 1)
        stretches = [deque(range(len(jobs))[n : n + length]) for n in range(0, len(jobs), length)]

        def submit(number: int) -> tuple[int, Future[Result]]:
            return number, pool.submit(work, jobs[number])

        def feed(own: deque[int], running: tuple[int, Future[Result]]) -> None:
            # It ends when no stretch has a job left, or when the pool has broken or stopped.
            with suppress(IndexError, RuntimeError, CancelledError):
                while not isinstance(running[1].exception(), BrokenExecutor):
                    finished.put(running)
                    running = submit(own.popleft() if own else max(stretches, key=len).pop())
            finished.put(None)

        firsts = []
        with suppress(BrokenExecutor):
            firsts = [(own, submit(own.popleft())) for own in stretches]
        for first in firsts:
            threading.Thread(target=feed, args=first, daemon=True).start()

        def results() -> Iterator[tuple[Job, Result | None]]:
            pending = dict(enumerate(jobs))
            for _ in firsts:
                for number, future in iter(finished.get, None):
                    yield pending.pop(number), future.result()
            if pending:
                self.stop()
            yield from ((job, _alone(work, job)) for job in pending.values())

        return results()

    def start_if_running(
        self, work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[tuple[Job, Result | None]]:
        """For work that is not worth a pool. Without one, taking a result does its job."""
        return self.start(work, jobs) if self.is_started else ((job, work(job)) for job in jobs)

    def stop(self) -> None:
        """Ends unfinished work too."""
        if self._pool is None:
            return
        for worker in set(multiprocessing.active_children()) - self._others:
            _kill_children(worker.pid)
            worker.kill()
        self._pool.shutdown(cancel_futures=True)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._pool = None


class _QuietPool(ProcessPoolExecutor):
    def submit(  # type: ignore[override]
        self, work: Callable[..., Result], *arguments: object
    ) -> Future[Result]:
        """Submits a job with Ctrl-C blocked, so that a new worker inherits that mask."""
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return super().submit(work, *arguments)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _alone(work: Callable[[Job], Result], job: Job) -> Result | None:
    with Workers(1) as own, suppress(BrokenExecutor):
        return own.pool(1).submit(work, job).result()
    return None


def _kill_children(pid: int | None) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _start_worker(scratch: str) -> None:
    collect_garbage_rarely()
    tempfile.tempdir = scratch
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()


def _end_with_parent(scratch: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill_children(os.getpid())
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)
