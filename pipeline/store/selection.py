"""Which stored releases belong in the warehouse, in order, with their settings and profile."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import ProjectSettings, Settings
from doxtrend.pipeline.config.versions import in_order, is_taken
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.history import dates_of, is_superseded, predecessors
from doxtrend.pipeline.store.migrations import FORMAT_VERSION
from doxtrend.pipeline.store.releases import Inventory, Origin, Store
from doxtrend.pipeline.store.table_folder import TableFolder
from doxtrend.pipeline.system.code_versions import version_of_all
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.disk import children, remove_if_empty, write_atomically

Errors = list[tuple[ReleaseKey, Diagnostic]]

_MODEL_SETTINGS = {"strip_prefix", "include", "exclude", "units", "public_headers"}
_JUDGING_SETTINGS = {"budgets", "accepted", "dates", "architecture"}


@dataclass(frozen=True)
class SelectedProject:
    name: str
    releases: dict[str, TableFolder]  # The oldest first.
    settings: ProjectSettings
    profile: str | None  # The text of its own profile, if `calibrate` made one.
    # Only some releases have times.
    times: dict[str, list[TableFolder]] = field(default_factory=dict)
    commits: dict[str, TableFolder] = field(default_factory=dict)  # Only code in git has commits.
    has_own_weights: bool = True  # What a compiler has told about a release counts for it.
    activity: dict[str, TableFolder] = field(default_factory=dict)  # Only code in git has this.
    advised: frozenset[str] = frozenset()  # These releases get advice.
    lacking_names: frozenset[str] = frozenset()  # These get it too, once their names are scanned.
    older_than_rules: dict[str, list[str]] = field(default_factory=dict)  # See `note_rules`.

    @property
    def has_authors(self) -> bool:
        return any(one.facts.get("has_authors") for one in self.activity.values())

    @cached_property
    def model(self) -> str:
        """A digest of all that its tables depend on, besides the releases."""
        settings = self.settings.model_dump(include=_MODEL_SETTINGS)
        return digest(self.name, settings, self.profile, self.has_own_weights)

    @cached_property
    def code_key(self) -> str:
        """A digest of the model and the releases, without their times and commits."""
        return digest(self.model, [(name, one.content_hash) for name, one in self.releases.items()])

    @cached_property
    def cache_key(self) -> str:
        times = [(name, [one.content_hash for one in some]) for name, some in self.times.items()]
        commits = [(name, one.content_hash) for name, one in self.commits.items()]
        activity = [(name, one.content_hash) for name, one in self.activity.items()]
        origins = [(one.every, one.settings) for one in map(Origin.of, self.releases.values())]
        judging = self.settings.model_dump_json(include=_JUDGING_SETTINGS), self.older_than_rules
        advised = [(name, self.releases[name].fingerprint) for name in sorted(self.advised)]
        asked = advised, judging, self.settings.order
        return digest(version_of_all(), self.code_key, times, commits, activity, origins, asked)


def previous_releases(releases: dict[str, TableFolder], rules: ProjectSettings) -> dict[str, str]:
    """Maps each release that has a predecessor to it. `releases` are in order."""
    names = list(releases)
    found = predecessors([dates_of(name, releases[name], rules) for name in names])
    return {name: names[at] for name, at in zip(names, found, strict=True) if at is not None}


@dataclass
class Selection:
    projects: dict[str, SelectedProject]
    errors: Errors

    @property
    def keys(self) -> list[ReleaseKey]:
        return [
            ReleaseKey(p.name, release) for p in self.projects.values() for release in p.releases
        ]

    @property
    def cache_key(self) -> str:
        cache_keys = [project.cache_key for project in self.projects.values()]
        return digest(version_of_all(), cache_keys, self.errors)


def commits_fingerprint(old: TableFolder, new: TableFolder) -> str | None:
    """Identifies the commits between two releases, or returns None if they are not from git."""
    if all(one.facts.get("is_from_source") and one.facts.get("commit") for one in (old, new)):
        return digest(old.content_hash, new.content_hash, 1)  # Stores hold it in this form.
    return None


def wanting_advice(
    project: str, ordered: list[str], rules: ProjectSettings, inventory: Inventory
) -> frozenset[str]:
    """The releases that the setting `advice` chooses, and those that a command has asked about."""
    chosen = {"all": ordered, "newest": ordered[-1:], "none": []}[rules.advice]
    asked = (release for release in ordered if ReleaseKey(project, release) in inventory.advised)
    return frozenset([*chosen, *asked])


def select(inventory: Inventory, settings: Settings, profiles: dict[str, str]) -> Selection:
    taken = sorted(k for k in inventory.keys if is_taken(k.release, settings.project(k.project)))
    projects = {}
    shown = (
        key
        for key in taken
        if key in inventory.stored
        and not is_superseded(inventory.stored[key], settings.project(key.project))
    )
    for name, keys in groupby(shown, lambda key: key.project):
        rules = settings.project(name)
        ordered = in_order((key.release for key in keys), rules)
        releases = {release: inventory.stored[ReleaseKey(name, release)] for release in ordered}
        times = {key.release: one for key, one in inventory.times.items() if key.project == name}
        commits = {
            release: found
            for release, previous in previous_releases(releases, rules).items()
            if (found := inventory.commits.get(ReleaseKey(name, release)))
            and found.fingerprint == commits_fingerprint(releases[previous], releases[release])
        }
        activity = {
            release: found
            for release, stored in releases.items()
            if (found := inventory.activity.get(ReleaseKey(name, release)))
            and found.fingerprint == stored.content_hash
        }
        wanting = wanting_advice(name, ordered, rules, inventory)
        lacking = frozenset(one for one in wanting if Origin.of(releases[one]).lacks_names)
        projects[name] = SelectedProject(
            name,
            releases,
            rules,
            profiles.get(name),
            times,
            commits,
            activity=activity,
            advised=wanting - lacking,
            lacking_names=lacking,
            older_than_rules=inventory.older_than_rules.get(name, {}),
        )
    errors = []
    for key in taken:
        if key in inventory.damaged:
            message = (
                f"Left out: {inventory.damaged[key]}. Restore that file or the release's source,"
                " or drop the release with `doxtrend forget`."
            )
            errors.append((key, Diagnostic("store_damaged", None, message)))
        if key in inventory.damaged_times:
            message = (
                f"Its times are left out: {inventory.damaged_times[key]}. Read them again with"
                " `doxtrend times`, or delete that folder."
            )
            errors.append((key, Diagnostic("store_damaged", None, message)))
        if key in inventory.failures:
            kept = " What was stored before stays." if key in inventory.stored else ""
            message = f"Not read: {inventory.failures[key].message}.{kept}"
            errors.append((key, Diagnostic("release_failed", None, message)))
    return Selection(projects, errors)


def note_rules(home: Home, settings: Settings, selection: Selection, inventory: Inventory) -> None:
    """Records which releases are older than each rule, so that their violations fail no night."""
    store, noted = Store(home), {}
    for name, project in settings.projects.items():
        stored = list(selection.projects[name].releases) if name in selection.projects else []
        # An older doxtrend has judged its releases by these rules already.
        judged = project.budgets.bans if store.version != FORMAT_VERSION else ()
        known = {rule: list[str]() for rule in judged} | inventory.older_than_rules.get(name, {})
        rules = [*project.budgets.bans, *(["layers"] if project.architecture.layers else [])]
        if rules:
            noted[name] = {rule: known.get(rule, stored[:-1]) for rule in rules}
    if noted != inventory.older_than_rules:
        write_atomically(store.rules, json.dumps(noted).encode())
        inventory.older_than_rules = noted


def profile_path(home: Home, project: str) -> Path:
    return home.profiles / f"{project}.json"


def read_profiles(home: Home) -> dict[str, str]:
    paths = [path for path in children(home.profiles) if path.suffix == ".json" and path.is_file()]
    return {path.stem: path.read_text(encoding="utf-8", errors="replace") for path in paths}


def write_profile(home: Home, project: str, text: str) -> None:
    write_atomically(profile_path(home, project), text.encode())


def forget_profile(home: Home, project: str) -> None:
    profile_path(home, project).unlink(missing_ok=True)
    remove_if_empty(home.profiles)
