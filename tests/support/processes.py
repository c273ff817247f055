"""Starting doxtrend so that every process it leads to can be found again."""

import os
import uuid
from contextlib import contextmanager, suppress

import psutil

from tests.support.harness import start

_MARK = "DOXTREND_TEST_MARK"


@contextmanager
def watched(home, command, *arguments, **options):
    """Gives the process, and a function that lists it and all that it started."""
    mark = uuid.uuid4().hex

    def alive():
        processes = psutil.process_iter(["environ"])
        return [p for p in processes if (p.info["environ"] or {}).get(_MARK) == mark]

    with start(home, command, *arguments, env={**os.environ, _MARK: mark}, **options) as process:
        try:
            yield process, alive
        finally:
            for left in alive():
                with suppress(psutil.Error):
                    left.kill()


def descendant_named(name, process):
    for one in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if one.name() == name:
                return one
    return None
