"""The compilers that are running, so that an interrupt can end them at once."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple


class Ended(NamedTuple):
    status: int
    seconds: float  # It is CPU time.


class Processes:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._groups: set[int] = set()
        self._busy, self._is_stopped = 0, False

    @contextmanager
    def working(self) -> Iterator[None]:
        """Whoever uses the files of a process does so inside this, since `stop` waits for that."""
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
        """A compiler starts programs of its own, so each runs as a group."""
        with self._changed, log.open("wb") as messages:
            if self._is_stopped:
                raise InterruptedError
            process = subprocess.Popen(
                line,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=messages,
                stderr=messages,
                start_new_session=True,
            )
            self._groups.add(process.pid)
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            _kill(process.pid)
            raise
        finally:
            with self._changed:
                self._groups.discard(process.pid)
        process.returncode = os.waitstatus_to_exitcode(status)
        return Ended(process.returncode, usage.ru_utime + usage.ru_stime)

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            for group in self._groups:
                _kill(group)
            self._changed.wait_for(lambda: not self._busy)


def _kill(group: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
