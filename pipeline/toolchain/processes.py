"""The one way to run a compiler or a build: confined to a folder, and ended at an interrupt."""

import os
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

from doxtrend.pipeline.terminal.progress import Advance
from doxtrend.pipeline.toolchain.confining import confine_this_thread

Job = TypeVar("Job")
Result = TypeVar("Result")


class Cores(NamedTuple):
    number: int
    advance: Advance  # A call moves the progress bar.

    def each(
        self, work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[tuple[Job, Result]]:
        """Does the jobs on all cores. If the caller stops early, the rest are dropped."""
        pool, is_interrupted = ThreadPoolExecutor(self.number), False
        try:
            futures = {pool.submit(work, job): job for job in jobs}
            for done, future in enumerate(as_completed(futures), start=1):
                self.advance(done, len(jobs), "")
                yield futures.pop(future), future.result()
        except KeyboardInterrupt:
            is_interrupted = True  # The owner of the compilers ends those that are running.
            raise
        finally:
            pool.shutdown(wait=not is_interrupted, cancel_futures=True)


class Ended(NamedTuple):
    status: int
    seconds: float  # The seconds are CPU time.


class Processes:
    def __init__(self, writable: Path) -> None:
        self._changed = threading.Condition()
        self._sessions: set[int] = set()
        self._busy, self._is_stopped = 0, False
        # A process inherits the confinement of the thread that starts it.
        self._starter = ThreadPoolExecutor(1, initializer=confine_this_thread, initargs=(writable,))

    @contextmanager
    def working(self) -> Iterator[None]:
        """Marks a stretch in which a process's files are in use. `stop` waits for its end."""
        with self._changed:
            if self._is_stopped:
                raise InterruptedError
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()

    def run(self, line: list[str], folder: Path, environment: dict[str, str], log: Path) -> Ended:
        with self._changed, log.open("wb") as messages:
            if self._is_stopped:
                raise InterruptedError
            process = self._starter.submit(
                subprocess.Popen[bytes],
                line,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=messages,
                stderr=messages,
                start_new_session=True,
            ).result()
            self._sessions.add(process.pid)
        _, status, usage = os.wait4(process.pid, 0)  # After an interrupt, `stop` ends the process.
        with self._changed:
            self._sessions.discard(process.pid)
        process.returncode = os.waitstatus_to_exitcode(status)
        return Ended(process.returncode, usage.ru_utime + usage.ru_stime)

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            while running := _members_of(self._sessions):
                for process in running:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            self._changed.wait_for(lambda: not self._busy)
        self._starter.shutdown()


def _members_of(sessions: set[int]) -> list[psutil.Process]:
    """Lists the processes of these sessions. Ninja's jobs each have their own process group."""
    found = []
    for process in psutil.process_iter() if sessions else ():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) in sessions and process.status() != psutil.STATUS_ZOMBIE:
                found += [process, *process.children(recursive=True)]
    return found
