"""The one runner of all steps. It gives each its cache key, its cores and one rule for failure.

A step that fails is never cached as done, so the next run tries it again. If it may fail alone,
the release gets a diagnostic in place of its tables. Otherwise the release is left out.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.steps.lanes import Call, Lane, Setback, run_lane, stand_in_for
from doxtrend.pipeline.steps.step import Job, Step
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.store.history import predecessors
from doxtrend.pipeline.store.placed import Placed
from doxtrend.pipeline.store.selection import Errors
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.workers import WORKER_DIED, Workers

_WORTH_A_POOL = 6_000  # Steps get through this many files in the time that workers take to start.


Results = Iterator[tuple[Lane, Sequence[PackedTables | Setback] | None]]


class Derived(NamedTuple):
    """A release in its place in the order, with what its steps have made."""

    key: ReleaseKey
    ordinal: int
    previous: str | None
    made: dict[str, TableFolder]  # The key is the name of a step.
    cache_key: str  # The key covers every release up to this one, and all rows but advice.
    advice_key: str | None  # The key covers the rows of the release's advice, if it has any.
    period: str | None
    released_at: str | None
    earlier_releases: int  # This counts the predecessors that lead up to the release.


class Timeline(NamedTuple):
    releases: list[Derived]
    errors: Errors  # These releases are left out.
    may_mend: bool  # Some step has failed for a cause that may pass.


class Runner:
    def __init__(
        self,
        cache: Cache,
        workers: Workers,
        faults: Path,
        advance: Callable[[int, int, str], None] = lambda *_: None,
    ) -> None:
        """Takes a folder for tracebacks, and a function that reports the progress of advice."""
        self._advance = advance
        self._cache, self._workers, self._faults = cache, workers, faults
        self._outcomes: dict[str, TableFolder | Setback] = {}
        self._unchecked, self._damaged = set[str](), set[str]()  # These are keys in the cache.
        self._started: Results = iter(())
        self.done = Counter[str]()  # For how many releases each step has run.

    def derive(
        self, releases: Sequence[Placed], steps: Sequence[Step], published: Container[str] = ()
    ) -> Timeline:
        """Runs the steps on releases that are in order. Each step must follow its inputs.

        `published` has the keys of rows that the warehouse has already. Nothing will read their
        cached tables, so these are not checked for damage, which would take longer each night.
        """
        timeline = self._timeline(releases, steps)
        due = (
            one
            for one in timeline.releases
            if one.cache_key not in published
            or (one.advice_key and one.advice_key not in published)
        )
        keys = [tables.folder.name for one in due for tables in one.made.values()]
        return self._timeline(releases, steps) if self._drop_damaged(keys) else timeline

    def _drop_damaged(self, keys: Iterable[str]) -> bool:
        """Returns whether the cached tables under any of these keys were damaged."""
        unchecked = self._unchecked.intersection(keys)
        self._unchecked -= unchecked
        damaged = [key for key in unchecked if not self._cache.find(key)]
        for key in damaged:
            del self._outcomes[key]
        self._damaged.update(damaged)
        return bool(damaged)

    def _timeline(self, releases: Sequence[Placed], steps: Sequence[Step]) -> Timeline:
        kept, errors = list(releases), []
        self.make(kept, steps)  # In one lane, the steps of a release share what they load.
        for step in (step for step in steps if not step.may_fail):
            # The release after one that is left out has another neighbour, and so another key.
            while failed := next(self._failures(step, kept), None):
                kept.remove(failed[0])
                message = f"Left out: {failed[1].cause}."
                errors.append((failed[0].key, Diagnostic("release_failed", None, message)))
        derived: dict[str, Derived] = {}
        rows_key = ""
        for job, keys in self.make(kept, steps):
            made = {s.name: self._tables(s, job, keys[s.name]) for s in steps if s.name in keys}
            placed, budgets = job.placed, job.placed.settings.budgets.model_dump()
            folders = {name: tables.folder.name for name, tables in made.items()}
            advice = [folders.pop(s.name) for s in steps if s.is_advice and s.name in folders]
            rows_key = digest(rows_key, folders, budgets, placed.dates, placed.period)
            previous = job.previous.key.release if job.previous else None
            derived[placed.key.release] = Derived(
                placed.key,
                len(derived) + 1,
                previous,
                made,
                rows_key,
                digest(advice) if advice else None,
                placed.period,
                placed.dates.released_at,
                derived[previous].earlier_releases + 1 if previous else 0,
            )
        may_mend = any(isinstance(one, Setback) and one.may_pass for one in self._outcomes.values())
        return Timeline(list(derived.values()), errors, may_mend)

    def lacking(self, releases: Sequence[Placed], steps: Sequence[Step]) -> set[str]:
        """The releases that have advice to make, which is not in the cache."""
        advice = {step.name for step in steps if step.is_advice}
        lanes = self._lanes(steps, self._keyed_jobs(steps, releases))
        return {one.job.placed.key.release for one in lanes if advice & {c.name for c in one.calls}}

    def start(self, releases: Sequence[Placed], steps: Sequence[Step]) -> None:
        """Starts workers on what the cache lacks. The next `derive` waits for them."""
        self._keep(self._started)
        lanes = self._lanes(steps, self._keyed_jobs(steps, releases))
        self._started = self._with_progress(self._begin(lanes), len(lanes))

    def _with_progress(self, results: Results, total: int) -> Results:
        for done, (lane, outcomes) in enumerate(results, start=1):
            self._advance(done, total, f"{lane.job.placed.key}: made its advice")
            yield lane, outcomes

    def prune_cache(self) -> None:
        self._cache.keep_only(self._outcomes)

    def _failures(self, step: Step, releases: list[Placed]) -> Iterator[tuple[Placed, Setback]]:
        for job, keys in self.make(releases, [*step.inputs, step]):
            if isinstance(outcome := self._outcomes[keys[step.name]], Setback):
                yield job.placed, outcome

    def _tables(self, step: Step, job: Job, key: str) -> TableFolder:
        outcome = self._outcomes[key]
        if isinstance(outcome, TableFolder):
            return outcome
        assert step.may_fail
        key = digest(key, outcome.cause)
        self._outcomes[key] = tables = self._cache.put(
            key, stand_in_for(step.may_fail, job, outcome)
        )
        return tables

    def make(
        self, releases: list[Placed], steps: Sequence[Step]
    ) -> list[tuple[Job, dict[str, str]]]:
        """Does what the cache lacks. Returns the job of each release, with its steps' keys."""
        self._keep(self._started)
        keyed = self._keyed_jobs(steps, releases)
        self._keep(self._begin(self._lanes(steps, keyed)))
        return keyed

    def _keyed_jobs(
        self, steps: Sequence[Step], releases: Sequence[Placed]
    ) -> list[tuple[Job, dict[str, str]]]:
        positions = predecessors([placed.dates for placed in releases])
        jobs = [
            Job(placed, None if at is None else releases[at], {}, self._faults, {})
            for placed, at in zip(releases, positions, strict=True)
        ]
        return [(job, _cache_keys(steps, job)) for job in jobs]

    def _lanes(self, steps: Sequence[Step], keyed: list[tuple[Job, dict[str, str]]]) -> list[Lane]:
        lanes = [lane for job, keys in keyed if (lane := self._lane(steps, job, keys)).calls]
        # The kinds of advice stay in one lane, where they share one survey.
        is_advice = any(job.placed.is_advised for job, _ in keyed)
        if len(lanes) < self._workers.cores and not is_advice:
            return [part for lane in lanes for part in lane.apart()]
        return lanes

    def _lane(self, steps: Sequence[Step], job: Job, keys: dict[str, str]) -> Lane:
        for key in keys.values():
            is_new = key not in self._outcomes and key not in self._damaged
            if is_new and (found := self._cache.find(key, is_verified=False)):
                self._outcomes[key] = found
                self._unchecked.add(key)
        if any(key not in self._outcomes for key in keys.values()):  # A step may read the others.
            self._drop_damaged(keys.values())
        calls = [
            Call(step.name, step.work, [one.name for one in step.inputs], keys[step.name])
            for step in steps
            if step.name in keys and keys[step.name] not in self._outcomes
        ]
        done = {name: self._outcomes[key] for name, key in keys.items() if key in self._outcomes}
        return Lane(job, done, calls)

    def _begin(self, lanes: list[Lane]) -> Results:
        workers = self._workers
        files = sum(len(lane.calls) * lane.job.placed.stored.rows["files"] for lane in lanes)
        is_worth_a_pool = workers.cores > 1 and len(lanes) > 1 and files >= _WORTH_A_POOL
        if lanes and (workers.is_started or is_worth_a_pool):
            return workers.start(run_lane, lanes)
        return ((lane, run_lane(lane)) for lane in lanes)

    def _keep(self, results: Results) -> None:
        for lane, outcomes in results:
            if outcomes is None and len(parts := lane.apart()) > 1:
                # The step that killed its worker takes no other with it.
                self._keep(self._begin(parts))
                continue
            self.done.update(call.name for call in lane.calls)
            died = [Setback(WORKER_DIED)] * len(lane.calls)
            for call, outcome in zip(lane.calls, outcomes or died, strict=True):
                self._outcomes[call.key] = (
                    outcome if isinstance(outcome, Setback) else self._cache.put(call.key, outcome)
                )


def _cache_keys(steps: Sequence[Step], job: Job) -> dict[str, str]:
    """Returns the cache key of each step that the release needs."""
    keys: dict[str, str] = {}
    for step in steps:
        further = step.depends_on(job)
        if step.is_advice:  # The fingerprint covers the names, which the content hash leaves out.
            further = (further, job.placed.stored.fingerprint) if job.placed.is_advised else None
        if further is not None:
            version = version_of(step.work.partition(":")[0])
            inputs = [keys[one.name] for one in step.inputs]
            keys[step.name] = digest(step.work, version, job.placed.cache_key, inputs, further)
    return keys
