"""Python's cycle collector, tuned for the processes that doxtrend owns."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """A run makes millions of objects and few cycles, so most searches for them find nothing."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # Python would otherwise search every object once more at exit.
