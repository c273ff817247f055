"""Dagster's daemon as a child of `doxtrend ui`, which it follows however that ends.

It runs as `python -m doxtrend.assets.daemon ARGUMENT...`, with a pipe from its parent as stdin.
"""

import os
import select
import signal
import sys
import threading
from contextlib import suppress
from importlib.metadata import entry_points

import psutil

from doxtrend.assets.instance import log_errors_without_tracebacks
from doxtrend.pipeline.config.home import Home

_LOOK_SECONDS = 1
_GRACE_SECONDS = 8


def end_processes(family: list[psutil.Process]) -> None:
    """Asks each to end, and kills those that have not after a while."""
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with suppress(psutil.Error):
                stop(process)
        _, family = psutil.wait_procs(family, _GRACE_SECONDS)


def _end_with_parent(parent: psutil.Process) -> None:
    """Waits for the parent to die, and then ends all processes that it was seen to start."""
    own, family = psutil.Process(), set[psutil.Process]()
    while not select.select([sys.stdin], [], [], _LOOK_SECONDS)[0]:
        with suppress(psutil.Error):
            family = {*filter(psutil.Process.is_running, family), *parent.children(recursive=True)}
    end_processes(list({*family, *own.children(recursive=True)} - {own}))
    for late in own.children(recursive=True):  # The daemon starts a code server that it misses.
        with suppress(psutil.Error):
            late.kill()
    os.kill(own.pid, signal.SIGKILL)


def main() -> None:
    threading.Thread(
        target=_end_with_parent, args=(psutil.Process().parent(),), daemon=True
    ).start()
    log_errors_without_tracebacks()
    (command,) = entry_points(group="console_scripts", name="dagster-daemon")
    with Home.locate().lock("daemon"):  # The daemon of a UI that was killed may still be ending.
        command.load()()


if __name__ == "__main__":
    main()
