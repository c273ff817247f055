"""Deciding which releases a run must read. Planning changes nothing in the store."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import ProjectSettings, Settings, Source
from doxtrend.pipeline.config.versions import in_order, is_taken
from doxtrend.pipeline.ingest.fetching.lookup import Discovery
from doxtrend.pipeline.ingest.source.source_code import NamesWanted, SourceCode
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.model.tree import Glance, Tree
from doxtrend.pipeline.runs.offers import Offer, Offers, find_offers, is_pinned
from doxtrend.pipeline.runs.state import Trouble, recorded_troubles
from doxtrend.pipeline.store.history import is_superseded, stored_periods
from doxtrend.pipeline.store.migrations import is_made_from, scope_of_kept_figures
from doxtrend.pipeline.store.releases import Inventory, Origin, Store
from doxtrend.pipeline.store.selection import wanting_advice
from doxtrend.pipeline.store.table_folder import TableFolder
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.text.wording import abridged

_SLOW_TO_SCAN_BYTES = 2 * 2**20


@dataclass(frozen=True)
class Request:
    """What a run is asked to look at."""

    projects: Collection[str] | None = None
    only: Collection[ReleaseKey] | None = None
    named: Collection[ReleaseKey] = ()  # Only a release that the user names replaces a pinned one.
    force: bool = False
    found_already: Mapping[Source, Discovery] | None = None
    is_local_only: bool = False
    reads_only_names: bool = False  # The sources are looked at, and no release is read anew.
    settle_seconds: int = 0
    may_write: bool = True
    verifies: Callable[[ReleaseKey], bool] = lambda _: True


@dataclass(frozen=True)
class Task:
    key: ReleaseKey
    tree: Tree
    strip_prefix: list[str]
    glance: Glance
    source: str | None = None  # This is the identity of its source.
    is_same_input: bool = False  # The stored release was read from the same input.
    scans: Path | None = None  # The folder of the project's cache of scans.
    names: NamesWanted = NamesWanted()  # noqa: RUF009
    wants_advice: bool = False
    every: str | None = None  # The release is a period of this length.
    is_closed: bool = False  # The period has ended, and is read once more to record that.
    # A new period is stored only if its content differs from that of this one.
    follows: ReleaseKey | None = None

    @property
    def fingerprint(self) -> str:
        return self.fingerprint_with(self.reader)

    def fingerprint_with(self, reader: str | None) -> str:
        rules = self.strip_prefix, self.tree.recipe(), reader, self.is_closed
        return digest(self.glance.fingerprint, *rules)

    @property
    def settings(self) -> dict[str, str]:
        """A digest of each setting that reading uses."""
        values = {"strip_prefix": self.strip_prefix, **self.tree.settings()}
        if self.every and isinstance(self.tree, SourceCode):
            values["compile_commands"] = bool(self.tree.commands)
        return {key: digest(value) for key, value in values.items()}

    @property
    def reader(self) -> str:
        """The version of the code that reads it."""
        part = "source" if isinstance(self.tree, SourceCode) else "doxygen"
        return version_of(f"doxtrend.pipeline.ingest.{part}.release")

    @property
    def attempt(self) -> str:
        """What a failure is recorded under. The release is tried again when this changes."""
        validators = self.glance.validators
        return digest(self.fingerprint, validators) if validators else self.fingerprint


@dataclass
class Plan:
    inventory: Inventory
    troubles: list[Trouble]  # Each source has the troubles that the last look at it found.
    tasks: list[Task] = field(default_factory=list)
    # Each offer has a task here too, in case its names are needed after it is stored.
    rereadings: dict[ReleaseKey, Task] = field(default_factory=dict)
    unsettled: list[ReleaseKey] = field(default_factory=list)  # These are still being written.
    notes: list[str] = field(default_factory=list)
    settled_failures: list[ReleaseKey] = field(default_factory=list)  # These fail no longer.
    ended: list[ReleaseKey] = field(default_factory=list)  # These periods are to be closed.
    must_fetch: set[str] = field(default_factory=set)  # Only a fetch tells what these have.
    reached: set[tuple[str, str]] = field(default_factory=set)  # A project, and a source of it.
    offers: dict[ReleaseKey, Offer] = field(default_factory=dict)
    inputs: dict[ReleaseKey, str] = field(default_factory=dict)  # The fingerprint of each offer.

    @property
    def busy_projects(self) -> set[str]:
        return {*self.must_fetch, *(task.key.project for task in self.tasks)}


def make_plan(home: Home, settings: Settings, request: Request) -> Plan:
    inventory = Store(home).inventory(request.verifies)
    recorded = {
        (n, s.identity) for n, project in settings.projects.items() for s in project.sources
    }
    plan = Plan(
        inventory, [t for t in recorded_troubles(home) if (t.project, t.source) in recorded]
    )
    for name, project in settings.projects.items():
        if request.projects is None or name in request.projects:
            _plan_project(home, name, project, request, plan)
    if request.reads_only_names:
        plan.tasks, plan.ended = [], []
    plan.troubles.sort(key=lambda trouble: (trouble.project, trouble.message))
    for key in plan.settled_failures:
        del inventory.failures[key]
    return plan


def _plan_project(
    home: Home, name: str, project: ProjectSettings, request: Request, plan: Plan
) -> None:
    stored = {key.release: r for key, r in plan.inventory.stored.items() if key.project == name}
    offers = find_offers(
        home,
        name,
        project,
        plan.inventory.manifests_of(name),
        is_local_only=request.is_local_only,
        may_write=request.may_write,
        found_already=request.found_already,
    )
    plan.notes += [f"{name}: {note}" for note in offers.notes]
    if offers.must_fetch:
        plan.must_fetch.add(name)
    plan.reached |= {(name, source) for source in offers.looked_at - offers.unavailable}
    others = [t for t in plan.troubles if t.project != name or t.source not in offers.looked_at]
    plan.troubles = others + offers.troubles
    plan.offers |= {ReleaseKey(name, release): one for release, one in offers.releases.items()}
    if superseded := [r for r, one in stored.items() if is_superseded(one, project)]:
        plan.notes.append(
            f"{name}: {abridged(superseded)} is left out of the tables, since its source now has"
            " `every`. It stays in the store until `doxtrend forget`"
        )
    failed = {key.release for key in plan.inventory.failures if key.project == name}
    settled = failed - offers.releases.keys() if offers.is_whole else set()
    for release in in_order(offers.releases, project):
        key = ReleaseKey(name, release)
        is_wanted = request.only is None or key in request.only
        if is_wanted and _plan_release(key, project, offers, request, plan, home.scans / name):
            settled.add(release)
    _choose_names(name, project, plan)
    plan.settled_failures += [ReleaseKey(name, release) for release in sorted(settled & failed)]
    if request.only is None and offers.is_whole:
        due = {task.key.release for task in plan.tasks if task.key.project == name}
        staying = {r: one for r, one in stored.items() if r not in due and is_taken(r, project)}
        plan.notes += [f"{name}: {note}" for note in _outdated(staying, project)]


def _choose_names(name: str, project: ProjectSettings, plan: Plan) -> None:
    """Has a reading scan names if its release is to get advice, or has stored names.

    The first scan of a large project's names would delay its tables, and so is left for later.
    """
    inventory = plan.inventory
    stored = inventory.manifests_of(name)
    named = {release for release, one in stored.items() if not Origin.of(one).lacks_names}
    coming = {task.key.release for task in plan.tasks if task.key.project == name}
    shown = {
        r for r, one in stored.items() if is_taken(r, project) and not is_superseded(one, project)
    }
    advised = wanting_advice(name, in_order(shown | coming, project), project, inventory)
    for place, task in enumerate(plan.tasks):
        # A new period may turn out to be the one before it, which must keep its names.
        is_named = task.key.release in named or (task.follows and task.follows.release in named)
        if task.key.project == name and not is_named:
            is_at_hand = isinstance(task.tree, SourceCode) and task.tree.is_at_hand
            is_later = is_at_hand and task.glance.size >= _SLOW_TO_SCAN_BYTES and not named
            wants_advice = task.key.release in advised
            names = NamesWanted(of_all=wants_advice and not is_later)
            plan.tasks[place] = replace(task, names=names, wants_advice=wants_advice)


def _plan_release(
    key: ReleaseKey,
    project: ProjectSettings,
    offers: Offers,
    request: Request,
    plan: Plan,
    scans: Path,
) -> bool:
    """Adds a task for a release if it needs one. Returns True if the store is right as it is."""
    offer, inventory = offers.releases[key.release], plan.inventory
    try:
        glance = offer.tree.glance()
    except (OSError, DoxtrendError) as error:
        glance = Glance(str(error), 0, 0)  # Reading it meets the same error, and records it.
    follows = _period_before(key, offer, inventory)
    earlier = inventory.stored.get(follows) if follows else None
    if follows and earlier and not Origin.of(earlier).is_closed:
        plan.ended.append(follows)
    plan.inputs[key] = glance.fingerprint
    manifest, failure = inventory.manifests.get(key), inventory.failures.get(key)
    origin = Origin.of(manifest) if manifest else Origin()
    has_same_list = bool(manifest and any(is_made_from(manifest, f) for f in _fingerprints(glance)))
    is_same_input = has_same_list and origin.validators in (None, glance.validators)
    if follows:
        closed = Origin.of(inventory.manifests[follows])
        is_same_input = (closed.input, closed.validators) == (glance.fingerprint, glance.validators)
    task = Task(
        key,
        offer.tree,
        project.strip_prefix,
        glance,
        offer.source.identity,
        is_same_input,
        scans,
        every=offer.source.every,
        is_closed=offer.is_closed,
        follows=follows,
    )
    plan.rereadings[key] = task
    if follows and _stands_for_today(follows, task, plan) and not request.force:
        plan.rereadings[follows] = replace(task, key=follows, follows=None)
        plan.offers[follows], plan.inputs[follows] = offer, glance.fingerprint
        return True
    is_retry = bool(failure and failure.fingerprint == task.attempt)
    is_named = key in request.named
    is_stored = key in inventory.stored
    if manifest and is_stored and manifest.fingerprint == task.fingerprint and not request.force:
        is_fixed = is_pinned(offer.source) and not is_named
        # A site is read and compared if it was deployed again, or if some pages did not arrive.
        if (is_same_input or is_fixed or origin.declined) and "unfetched" not in manifest.facts:
            return True
    if (is_stored or key in inventory.damaged) and not (has_same_list or is_named or is_retry):
        is_declined = origin.declined and origin.declined in _fingerprints(glance)
        if is_declined and not request.force:
            return True
        if reason := _reason_to_keep(key, origin, offer, project, offers, request.force):
            plan.notes.append(f"{key} stays as it is: {reason}")
            return True
    if is_retry and not request.force:
        return False
    if abs(time.time() - glance.changed_at) < request.settle_seconds:
        plan.unsettled.append(key)
        return False
    if key in inventory.damaged:
        plan.notes.append(f"{inventory.damaged[key]}, so {key} is read again")
    plan.tasks.append(task)
    return False


def _period_before(key: ReleaseKey, offer: Offer, inventory: Inventory) -> ReleaseKey | None:
    """The newest stored period, where a source without a past offers one that is not stored."""
    if not offer.source.every or offer.has_past or key in inventory.manifests:
        return None
    periods = stored_periods(inventory.manifests_of(key.project))
    return key._replace(release=max(periods)) if periods else None


def _stands_for_today(period: ReleaseKey, task: Task, plan: Plan) -> bool:
    """Whether a closed period was read from today's input, with today's settings and build."""
    stored = plan.inventory.stored.get(period)
    if not stored or "unfetched" in stored.facts:
        return False
    # A closed period keeps its reading when doxtrend's readers change.
    fingerprint = task.fingerprint_with(Origin.of(stored).reader)
    return task.is_same_input and stored.fingerprint == fingerprint


def _fingerprints(glance: Glance) -> list[str]:
    return list(filter(None, [glance.fingerprint, glance.old_fingerprint]))


def _reason_to_keep(
    key: ReleaseKey,
    origin: Origin,
    offer: Offer,
    project: ProjectSettings,
    offers: Offers,
    force: bool,
) -> str | None:
    """Why an input that differs from the stored one must not replace it."""
    if is_pinned(offer.source):
        return f"its source has changed since. To replace it, name it with --release {key.release}"
    later = {s.identity for s in project.sources[project.sources.index(offer.source) + 1 :]}
    may_be_of_later = origin.source in later or (not origin.source and later & offers.unavailable)
    if may_be_of_later and not force:
        return "it came from a later source, which lacks it now. --force takes the earlier one's"
    return None


def _outdated(stored: dict[str, TableFolder], project: ProjectSettings) -> list[str]:
    """Notes on the releases that are not read again, though that would change them."""
    old = {name: scope for name, one in stored.items() if (scope := scope_of_kept_figures(one))}
    rescoped = [name for name, scope in old.items() if scope != project.scope.digest]
    stripped = [
        name
        for name, one in stored.items()
        if name not in old and one.facts["strip_prefix"] != project.strip_prefix
    ]
    notes = {
        "the bytes of {} are NULL: an older doxtrend stored it, and it cannot be read again": old,
        "the changed settings can only narrow {}: it was stored within its old scope": rescoped,
        "the changed strip_prefix cannot apply to {}: it cannot be read again": stripped,
    }
    return [
        note.format(abridged(in_order(names, project))) for note, names in notes.items() if names
    ]
