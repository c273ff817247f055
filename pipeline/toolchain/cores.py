"""Running compilers on every core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import NamedTuple, TypeVar

from doxtrend.pipeline.terminal.progress import Advance

Job = TypeVar("Job")
Result = TypeVar("Result")


class Cores(NamedTuple):
    number: int
    advance: Advance  # It moves the progress bar.

    def each(
        self, work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[tuple[Job, Result]]:
        """If the caller stops early, the jobs that have not begun never do."""
        pool, is_interrupted = ThreadPoolExecutor(self.number), False
        try:
            futures = {pool.submit(work, job): job for job in jobs}
            for done, future in enumerate(as_completed(futures), start=1):
                self.advance(done, len(jobs), "")
                yield futures.pop(future), future.result()
        except KeyboardInterrupt:
            is_interrupted = True  # The owner of the compilers ends those that are running.
            raise
        finally:
            pool.shutdown(wait=not is_interrupted, cancel_futures=True)
