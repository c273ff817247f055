"""Python's cycle collector, tuned for the processes that doxtrend owns."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Makes the cycle collector run rarely, since a run has millions of objects and few cycles."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # Python would otherwise search every object once more at exit.
