"""Making Ctrl-C, SIGTERM and SIGHUP work, and quietly, wherever they land."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_AGAIN_SECONDS = 0.05


@contextmanager
def sure_interrupts() -> Iterator[None]:
    """Turns all three signals into KeyboardInterrupt, even where a library has wrapped it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    with ExitStack() as stack:
        # Python notes each signal in this pipe, whoever's handler is set at the time.
        noted, notes = os.pipe()
        for end in (noted, notes):
            os.set_blocking(end, False)
            stack.callback(os.close, end)
        stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(notes, warn_on_full_buffer=False))
        usual = signal.signal(signal.SIGTERM, _as_ctrl_c)
        stack.callback(signal.signal, signal.SIGTERM, usual)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it on purpose.
            stack.callback(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, _as_ctrl_c))
        stack.enter_context(_never_dropped())
        try:
            yield
        except KeyboardInterrupt:
            _forget_the_interrupt()
            raise
        except Exception:
            with suppress(BlockingIOError):
                if {signal.SIGINT, signal.SIGTERM, signal.SIGHUP} & set(os.read(noted, 2**16)):
                    _forget_the_interrupt()
                    raise KeyboardInterrupt from None
            raise


def _forget_the_interrupt() -> None:
    """Clears Python's mark that an interrupt has left the `exec` of a text unhandled.

    Libraries run such texts while they load, as for each dataclass. `python -m` would then end by
    the signal and not with our status, unless a later `exec` has cleared that mark.
    """
    exec("")


def _as_ctrl_c(number: int, frame: object) -> None:
    handler = signal.getsignal(signal.SIGINT)
    # A shell starts its background jobs with SIGINT ignored.
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, None)


@contextmanager
def _never_dropped() -> Iterator[None]:
    """Sends an interrupt again if it lands in a finaliser, where Python would drop it."""
    usual = sys.unraisablehook
    stderr = logging.lastResort or logging.NullHandler()

    def send_again(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            target = threading.get_ident(), signal.SIGTERM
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
