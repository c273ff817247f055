"""How fast the machine computes, which on a shared host can halve from one build to the next."""

import time

_STEPS = 300_000  # These take under a hundredth of a second.
_MOST_DRIFT = 1.3  # The samples are rough, and often differ by less than this on a steady machine.
_LEAST_SAMPLES = 8


def sample_pace() -> float:
    """Returns the steps of a fixed task that one second of CPU time gets done just now."""
    start = time.thread_time()
    sum(range(_STEPS))
    return _STEPS / max(time.thread_time() - start, 1e-6)


def mean_pace(samples: list[float]) -> float | None:
    return sum(samples) / len(samples) if len(samples) >= _LEAST_SAMPLES else None


def drift(earlier: float | None, later: float | None) -> float | None:
    """Returns how many times as fast the machine has become, or None unless that is clear."""
    if not (earlier and later) or 1 / _MOST_DRIFT < later / earlier < _MOST_DRIFT:
        return None
    return later / earlier
