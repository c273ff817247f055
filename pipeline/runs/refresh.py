"""Carrying out a plan: reading releases into the store, then publishing the warehouse."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.runs.plan import Plan, Task
from doxtrend.pipeline.runs.pool import Outcome, run_locally
from doxtrend.pipeline.settings import Settings
from doxtrend.pipeline.store.bundle import Bundle, Payload
from doxtrend.pipeline.store.contents import Contents, select_contents
from doxtrend.pipeline.store.releases import Failure, Store
from doxtrend.pipeline.text import count
from doxtrend.pipeline.warehouse.published import current_overview, prune_builds


@dataclass
class Refresh:
    """Whoever reads or publishes holds the home's lock."""

    home: Home
    settings: Settings
    plan: Plan
    say: Callable[[str], None]
    new: list[ReleaseKey] = field(default_factory=list)
    replaced: list[ReleaseKey] = field(default_factory=list)
    failed: list[ReleaseKey] = field(default_factory=list)
    _outcomes: Iterator[Outcome] = field(init=False)

    @property
    def contents(self) -> Contents:
        return select_contents(self.plan.inventory, self.settings)

    @property
    def has_work(self) -> bool:
        if self.plan.tasks:
            return True
        has_anything = self.plan.inventory.keys or self.home.warehouse.is_symlink()
        return bool(has_anything) and current_overview(self.home, self.contents) is None

    @property
    def summary(self) -> str:
        return f"{len(self.new)} new, {len(self.replaced)} replaced, {len(self.failed)} failed"

    @contextmanager
    def reading(self) -> Iterator[Self]:
        """Starts the plan's tasks, which `read` then awaits. Leaving ends what is unfinished."""
        if self.plan.tasks:
            self.say(f"Reading {count(len(self.plan.tasks), 'release')}")
        with self._run() as self._outcomes:
            yield self

    def read(self, keys: Collection[ReleaseKey]) -> Iterator[tuple[ReleaseKey, Bundle | Failure]]:
        """Stores every outcome, and gives these releases, read now or before."""
        pending = {task.key for task in self.plan.tasks}.difference(self._done)
        yield from ((key, self._stored(key)) for key in keys if key not in pending)
        for task, outcome in self._outcomes:
            result = self._keep(task, outcome)
            self.say(f"[{len(self._done)}/{len(self.plan.tasks)}] {task.key}: {result}")
            if task.key in keys:
                yield task.key, self._stored(task.key)

    def publish(self) -> dict[str, Any]:
        from doxtrend.pipeline.warehouse.publish import publish  # Slow to import.

        self.say("Publishing the warehouse")
        overview = publish(self.home, self.contents, self.settings.jobs)
        self.tidy()
        return overview

    def tidy(self) -> None:
        Store(self.home).prune(self.plan.inventory)
        prune_builds(self.home)

    @property
    def _done(self) -> list[ReleaseKey]:
        return [*self.new, *self.replaced, *self.failed]

    def _run(self) -> AbstractContextManager[Iterator[Outcome]]:
        if not self.settings.scheduler or not self.plan.tasks:
            return run_locally(self.plan.tasks, self.settings.jobs)
        from doxtrend.pipeline.runs.cluster import run_on_cluster  # Slow to import.

        return closing(run_on_cluster(self.plan.tasks, self.settings.scheduler))

    def _keep(self, task: Task, outcome: Payload | Failure) -> str:
        """Returns the result in words."""
        key, store, inventory = task.key, Store(self.home), self.plan.inventory
        if isinstance(outcome, Failure):
            store.record_failure(key, outcome)
            inventory.failures[key] = outcome
            self.failed.append(key)
            return "failed"
        was_stored = key in inventory.stored or key in inventory.damaged
        (self.replaced if was_stored else self.new).append(key)
        inventory.stored[key] = store.put(key, outcome, task.fingerprint)
        inventory.failures.pop(key, None)
        inventory.damaged.pop(key, None)
        return count(outcome.rows["files"], "file")

    def _stored(self, key: ReleaseKey) -> Bundle | Failure:
        inventory = self.plan.inventory
        missing = inventory.damaged.get(key) or self.plan.problems.get(key.project)
        return (
            inventory.failures.get(key)
            or inventory.stored.get(key)
            or Failure(missing or "no source has this release")
        )
