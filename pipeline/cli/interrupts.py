"""Making Ctrl-C work, and quietly, wherever it lands."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_AGAIN_SECONDS = 0.05


@contextmanager
def sure_interrupts() -> Iterator[None]:
    """Python drops an interrupt that lands in a finaliser, and SQLAlchemy logs one as an error."""
    usual = sys.unraisablehook
    stderr = logging.lastResort or logging.NullHandler()

    def send_again(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            target = threading.get_ident(), signal.SIGINT
            threading.Timer(_AGAIN_SECONDS, signal.pthread_kill, target).start()
        else:
            usual(dropped)

    sys.unraisablehook = send_again
    stderr.addFilter(_is_no_interrupt)
    try:
        yield
    finally:
        sys.unraisablehook = usual
        stderr.removeFilter(_is_no_interrupt)


def _is_no_interrupt(record: logging.LogRecord) -> bool:
    return not (record.exc_info and record.exc_info[0] is KeyboardInterrupt)
