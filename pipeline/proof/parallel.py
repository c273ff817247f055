"""Running compilers on every core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import NamedTuple, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Advance = Callable[[int, int, str], None]


class Cores(NamedTuple):
    number: int
    advance: Advance  # It moves the progress bar.

    def each(
        self, work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[tuple[Job, Result]]:
        """If the caller stops early, the jobs that have not begun never do."""
        pool = ThreadPoolExecutor(self.number)
        try:
            futures = {pool.submit(work, job): job for job in jobs}
            for done, future in enumerate(as_completed(futures), start=1):
                self.advance(done, len(jobs), "")
                yield futures.pop(future), future.result()
        finally:
            pool.shutdown(cancel_futures=True)
