"""The limit on the work of advice. It counts steps, which unlike times are the same everywhere."""

MAX_STEPS = 2_500_000  # This limits each kind of advice. An include takes about 30 steps.
STEPS_A_VISIT = 5  # Working out what one file loses by a change takes this many steps.
PAST_THE_LIMIT = "the release is past the limit for advice"


class PastTheLimitError(Exception):
    pass


class Effort:
    """Counts the steps that are left. A step takes about as long as finding one need of a file."""

    def __init__(self) -> None:
        self._left: float = float("inf")  # A command that the user waits for has no limit.

    def renew(self) -> None:
        self._left = MAX_STEPS

    @property
    def is_spent(self) -> bool:
        return self._left <= 0

    def spend(self, steps: float) -> None:
        if self.is_spent:
            raise PastTheLimitError
        self._left -= steps
