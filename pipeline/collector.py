"""Python's cycle collector, tuned for the processes that doxtrend owns."""

import atexit
import gc


def collect_rarely() -> None:
    """A run makes millions of objects and few cycles, so most searches for them find nothing."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # Spares the last search too.
