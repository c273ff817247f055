"""Carrying out a plan: reading releases into the store, then publishing the warehouse."""

from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.runs.plan import Plan, Task
from doxtrend.pipeline.runs.pool import Outcome, run_locally
from doxtrend.pipeline.settings import Settings
from doxtrend.pipeline.store.bundle import Bundle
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

    def read(self, keys: Collection[ReleaseKey]) -> Iterator[tuple[ReleaseKey, Bundle | Failure]]:
        """Gives every one of the releases. One whose input is unchanged comes from the store."""
        store, inventory = Store(self.home), self.plan.inventory
        tasks = [task for task in self.plan.tasks if task.key in keys]
        pending = {task.key for task in tasks}
        yield from ((key, self._stored(key)) for key in keys if key not in pending)
        if not tasks:
            return
        self.say(f"Reading {count(len(tasks), 'release')}")
        with closing(self._run(tasks)) as outcomes:
            for task, outcome in outcomes:
                key = task.key
                if isinstance(outcome, Failure):
                    store.record_failure(key, outcome)
                    inventory.failures[key] = outcome
                    self.failed.append(key)
                    result = "failed"
                else:
                    (
                        self.replaced
                        if key in {*inventory.stored, *inventory.damaged}
                        else self.new
                    ).append(key)
                    inventory.stored[key] = store.put(key, outcome, task.fingerprint)
                    inventory.failures.pop(key, None)
                    inventory.damaged.pop(key, None)
                    result = count(outcome.rows["files"], "file")
                done = len(self.new) + len(self.replaced) + len(self.failed)
                self.say(f"[{done}/{len(self.plan.tasks)}] {key}: {result}")
                yield key, self._stored(key)

    def publish(self) -> dict[str, Any]:
        from doxtrend.pipeline.warehouse.publish import publish  # Slow to import.

        self.say("Publishing the warehouse")
        overview = publish(self.home, self.contents, self.settings.jobs)
        self.tidy()
        return overview

    def tidy(self) -> None:
        Store(self.home).prune(self.plan.inventory)
        prune_builds(self.home)

    def _run(self, tasks: list[Task]) -> Generator[Outcome, None, None]:
        if not self.settings.scheduler:
            return run_locally(tasks, self.settings.jobs)
        from doxtrend.pipeline.runs.cluster import run_on_cluster  # Slow to import.

        return run_on_cluster(tasks, self.settings.scheduler)

    def _stored(self, key: ReleaseKey) -> Bundle | Failure:
        inventory = self.plan.inventory
        missing = inventory.damaged.get(key) or self.plan.problems.get(key.project)
        return (
            inventory.failures.get(key)
            or inventory.stored.get(key)
            or Failure(missing or "no source has this release")
        )
