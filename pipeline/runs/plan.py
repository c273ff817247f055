"""Deciding which releases a run must read."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field

from doxtrend.pipeline.errors import DoxtrendError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey, digest
from doxtrend.pipeline.runs.journal import record_source_problem
from doxtrend.pipeline.settings import Project, Scope, Settings, Source
from doxtrend.pipeline.sources.discover import NothingThereError, discover, is_git
from doxtrend.pipeline.sources.tree import Stamp, Tree
from doxtrend.pipeline.sources.versions import in_order, is_taken
from doxtrend.pipeline.store.releases import Inventory, Store
from doxtrend.pipeline.text import some
from doxtrend.pipeline.versioning import READER_VERSION


@dataclass(frozen=True)
class Task:
    key: ReleaseKey
    tree: Tree
    scope: Scope
    fingerprint: str
    size: int


@dataclass
class Plan:
    inventory: Inventory
    tasks: list[Task] = field(default_factory=list)
    unsettled: list[ReleaseKey] = field(default_factory=list)  # Still being written.
    notes: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # By project, with its sources.


@dataclass(frozen=True)
class Planner:
    home: Home
    settings: Settings
    fetch: bool = True
    fetched: Collection[Source] = ()  # A moment ago.
    is_local_only: bool = False
    settle_seconds: int = 0
    only: Collection[ReleaseKey] | None = None

    def plan(self, projects: Collection[str] | None = None) -> Plan:
        """Also records which sources fail, and drops failures whose input is gone or undone."""
        store = Store(self.home)
        plan = Plan(store.inventory())
        for name, project in self.settings.projects.items():
            if projects is not None and name not in projects:
                continue
            trees, is_whole = self._discover(name, project, plan)
            if is_whole or name in plan.problems:
                record_source_problem(self.home, name, plan.problems.get(name))
            settled = set()
            for release in in_order(trees, project):
                key = ReleaseKey(name, release)
                is_wanted = self.only is None or key in self.only
                if is_wanted and self._plan_release(key, trees[release], project.scope, plan):
                    settled.add(key)
            gone = {k for k in plan.inventory.keys if k.project == name and k.release not in trees}
            if is_whole:
                _note_outdated(gone, project, plan)
            for key in (settled | (gone if is_whole else set())) & plan.inventory.failures.keys():
                store.clear_failure(key)
                del plan.inventory.failures[key]
        return plan

    def _discover(self, name: str, project: Project, plan: Plan) -> tuple[dict[str, Tree], bool]:
        """The releases, of which a later source's win, and whether every source was seen."""
        trees: dict[str, Tree] = {}
        is_whole = True
        for source in project.sources:
            if self.is_local_only and is_git(source, self.home):
                is_whole = False
                continue
            fetch = self.fetch and source not in self.fetched
            try:
                found = discover(source, project, self.home, fetch=fetch)
            except DoxtrendError as error:
                is_stored = any(key.project == name for key in plan.inventory.stored)
                if isinstance(error, NothingThereError) and is_stored:
                    plan.notes.append(f"{name}: {error}. Its stored releases stay")
                else:
                    plan.problems[name] = str(error)
                    is_whole &= isinstance(error, NothingThereError)
            else:
                trees |= found.releases
                plan.notes += [f"{name}: {note}" for note in found.notes]
        return {r: tree for r, tree in trees.items() if is_taken(r, project)}, is_whole

    def _plan_release(self, key: ReleaseKey, tree: Tree, scope: Scope, plan: Plan) -> bool:
        """True if the store has just this input."""
        try:
            stamp = tree.stamp()
        except (OSError, DoxtrendError) as error:
            stamp = Stamp(str(error), 0, 0)  # Reading it meets the same error, and records it.
        fingerprint = digest(stamp.fingerprint, scope_digest(scope), READER_VERSION)
        stored, failure = plan.inventory.stored.get(key), plan.inventory.failures.get(key)
        if stored and stored.fingerprint == fingerprint:
            return True
        if failure and failure.fingerprint == fingerprint:
            return False
        if self.settle_seconds and abs(time.time() - stamp.changed_at) < self.settle_seconds:
            plan.unsettled.append(key)
            return False
        if key in plan.inventory.damaged:
            plan.notes.append(f"{plan.inventory.damaged[key]}, so {key} is read again")
        plan.tasks.append(Task(key, tree, scope, fingerprint, stamp.size))
        return False


def scope_digest(scope: Scope) -> str:
    return digest(scope.model_dump(exclude_defaults=True))


def _note_outdated(gone: set[ReleaseKey], project: Project, plan: Plan) -> None:
    stored, current = plan.inventory.stored, scope_digest(project.scope)
    outdated = sorted(str(k) for k in gone & stored.keys() if stored[k].facts["scope"] != current)
    if outdated:
        plan.notes.append(
            f"the changed settings cannot apply to {some(outdated)}: no source has it"
        )
