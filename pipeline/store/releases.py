"""The stored releases, and the record of those that failed. docs/architecture.md has the format."""

import json
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.model.release_key import ReleaseKey, name_problem
from doxtrend.pipeline.store.migrations import FORMAT_VERSION, load_release, pack_release
from doxtrend.pipeline.store.packs import PACK_PATTERN
from doxtrend.pipeline.store.table_folder import (
    PackedTables,
    TableFolder,
    has_tables,
    open_table_folder,
    remove_leftovers,
    remove_table_folder,
    write_table_folder,
)
from doxtrend.pipeline.store.timed_code import CODE, is_of, of_release
from doxtrend.pipeline.system.digests import DamagedTablesError
from doxtrend.pipeline.system.disk import (
    children,
    make_folder,
    prune,
    remove,
    remove_if_empty,
    rename_durably,
    write_atomically,
)
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError

_ASKED = ".asked"
# Each has a folder for a release. `forget` deletes them in this order, the release itself last.
_PARTS = ("activity", "commits", "earlier_times", "times", "restoring", "replaced", "releases")


class Failure(NamedTuple):
    message: str
    fingerprint: str | None = None  # None where the input is not to blame, so any run retries.


class Origin(NamedTuple):
    """Where a stored release came from. A migrated one may not know."""

    source: str | None = None
    input: str | None = None  # The fingerprint of its files.
    declined: str | None = None  # The same, of the input that `restore` set aside.
    validators: str | None = None  # These are the server's ETag and date for that input.
    reader: str | None = None  # This is the version of the code that read it.
    every: str | None = None  # The release is a period of this length.
    is_closed: bool | None = None  # The release's period has ended.
    settings: dict[str, str] | None = None  # A digest of each setting that it was read with.
    lacks_names: bool | None = None  # The names, which only advice needs, were not scanned.

    @classmethod
    def of(cls, stored: TableFolder) -> "Origin":
        return cls(*map(stored.origin.get, cls._fields))


@dataclass
class Inventory:
    stored: dict[ReleaseKey, TableFolder] = field(default_factory=dict)
    damaged: dict[ReleaseKey, str] = field(default_factory=dict)  # Each names its damaged file.
    failures: dict[ReleaseKey, Failure] = field(default_factory=dict)
    # Damaged releases have one too.
    manifests: dict[ReleaseKey, TableFolder] = field(default_factory=dict)
    # `doxtrend times` has read these, the latest first. Each may be of another version's code.
    times: dict[ReleaseKey, list[TableFolder]] = field(default_factory=dict)
    damaged_times: dict[ReleaseKey, str] = field(default_factory=dict)
    # These lead to a release from the one before. Damaged ones are left out, and read again.
    commits: dict[ReleaseKey, TableFolder] = field(default_factory=dict)
    # These are the recent commits up to a release. They too are read again if they are damaged.
    activity: dict[ReleaseKey, TableFolder] = field(default_factory=dict)
    advised: set[ReleaseKey] = field(default_factory=set)  # A command has asked for their advice.
    # For each project and rule, the releases that were stored before it. See `note_rules`.
    older_than_rules: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    def manifests_of(self, project: str) -> dict[str, TableFolder]:
        return {key.release: one for key, one in self.manifests.items() if key.project == project}

    def neighbours_of(self, key: ReleaseKey) -> list[TableFolder]:
        """The stored releases that probably share most files with this one, itself included."""
        keys = sorted(one for one in self.stored if one.project == key.project)
        place = bisect(keys, key)
        return [self.stored[one] for one in keys[max(place - 2, 0) : place + 2]]

    @property
    def keys(self) -> set[ReleaseKey]:
        return {*self.stored, *self.damaged, *self.failures}


class Store:
    """Reads and writes the store. A writer must hold the home's lock."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._format = home.store / "format.json"
        self.rules = home.store / "rules.json"
        self.version = self._read_version()

    def inventory(self, verifies: Callable[[ReleaseKey], bool] = lambda _: True) -> Inventory:
        """Lists all that is stored, and checks every byte of the releases that `verifies` picks."""
        found, sound_packs = Inventory(), set[tuple[str, str]]()
        for key, folder in self._entries("releases"):
            if folder.is_dir() and has_tables(folder):
                try:
                    found.manifests[key] = stored = open_table_folder(folder)
                    if verifies(key):
                        stored.verify(sound_packs)
                    found.stored[key] = stored
                except DamagedTablesError as error:
                    found.damaged[key] = self._in_words(error)
        for part in ("times", "earlier_times"):
            for key, folder in self._entries(part):
                try:
                    if folder.is_dir() and has_tables(folder):
                        (times := open_table_folder(folder)).verify()
                        found.times.setdefault(key, []).append(times)
                except DamagedTablesError as error:
                    found.damaged_times[key] = self._in_words(error)
        for part, tables in (("commits", found.commits), ("activity", found.activity)):
            for key, folder in self._entries(part):
                with suppress(DamagedTablesError):
                    (commits := open_table_folder(folder)).verify()
                    tables[key] = commits
        with suppress(OSError, ValueError):
            found.older_than_rules = json.loads(self.rules.read_bytes())
        found.advised = {key for key, _ in self._entries("advised", _ASKED)}
        for key, path in self._entries("failures", ".json"):
            try:
                found.failures[key] = Failure(**json.loads(path.read_bytes()))
            except (ValueError, TypeError):
                found.failures[key] = Failure("it failed, and the record of why is damaged")
        return found

    def _in_words(self, error: DamagedTablesError) -> str:
        return f"{error.path.relative_to(self._home.root)} is {error.state}"

    def migrate(self, inventory: Inventory) -> None:
        """Migrates the releases one by one, so that it is safe to interrupt."""
        if self.version is not None:  # An older doxtrend must not read a half-migrated store.
            self._mark_format()
        for key, old in inventory.stored.items():
            if old.format < FORMAT_VERSION:
                packed = pack_release(load_release(old))
                self.put(key, packed, old.fingerprint, Origin.of(old), inventory, same_as=old)
        for key, (times, *earlier) in inventory.times.items():
            # An older doxtrend did not note the code. It is that of the release, until a new read.
            if CODE not in times.rows and key in inventory.stored:
                packed = of_release(times.packed(), inventory.stored[key])
                noted = write_table_folder(times.folder, packed, format=FORMAT_VERSION)
                inventory.times[key] = [noted, *earlier]

    def put(
        self,
        key: ReleaseKey,
        packed: PackedTables,
        fingerprint: str,
        origin: Origin,
        inventory: Inventory,
        *,
        same_as: TableFolder | None = None,
    ) -> None:
        """Stores a release, and notes it in the inventory. `same_as` has the same content."""
        self._mark_format()
        self._settle_restore(key)
        inventory.stored[key] = inventory.manifests[key] = write_table_folder(
            self._folder("releases", key),
            packed,
            fingerprint,
            origin._asdict(),
            FORMAT_VERSION,
            content_hash=same_as.content_hash if same_as else None,
            neighbours=inventory.neighbours_of(key),
        )
        inventory.damaged.pop(key, None)

    def close_period(self, key: ReleaseKey, inventory: Inventory) -> None:
        stored = inventory.stored[key]
        origin = Origin.of(stored)._replace(is_closed=True)
        self.put(key, stored.packed(), stored.fingerprint, origin, inventory, same_as=stored)

    def put_times(self, key: ReleaseKey, packed: PackedTables, release: TableFolder) -> None:
        """Stores a release's times, and sets aside those of a replaced version for `restore`."""
        folder = self._folder("times", key)
        with suppress(DamagedTablesError):
            if not is_of(before := open_table_folder(folder), release):
                _copy(before, self._folder("earlier_times", key))
        write_table_folder(folder, of_release(packed, release), format=FORMAT_VERSION)

    def put_commits(
        self, part: str, key: ReleaseKey, packed: PackedTables, fingerprint: str, origin: Origin
    ) -> TableFolder:
        """Stores the commits since a release's predecessor, or under "activity" its recent ones."""
        folder = self._folder(part, key)
        return write_table_folder(folder, packed, fingerprint, origin._asdict(), FORMAT_VERSION)

    def ask_for_advice(self, key: ReleaseKey) -> None:
        write_atomically(self._folder("advised", key, _ASKED), b"")

    def withdraw_advice(self, key: ReleaseKey) -> None:
        self._folder("advised", key, _ASKED).unlink(missing_ok=True)

    def keep_for_restore(self, key: ReleaseKey, old: TableFolder) -> None:
        self._settle_restore(key)
        _copy(old, self._folder("replaced", key))

    def restore(self, key: ReleaseKey, current: TableFolder | None) -> TableFolder:
        """Swaps a release with its earlier version. The replaced input is not read again.

        The current version is first copied to restoring/, so that the switch of its manifest is
        the one step that counts. Until `prune` has moved that copy on, the restore is unfinished,
        and a second call does not undo it.
        """
        if current and self._is_swapped(key):
            return current
        self._settle_restore(key)
        folder = self._folder("replaced", key)
        if not folder.is_dir():
            raise UsageError(f"{key} was never replaced, so there is nothing to restore.")
        try:
            earlier = open_table_folder(folder)
            earlier.verify()
        except DamagedTablesError as error:
            raise DoxtrendError(f"Cannot restore {key}: in {folder}, {error}.") from None
        if current:
            _copy(current, self._folder("restoring", key))
        origin = Origin.of(earlier)._replace(declined=Origin.of(current).input if current else None)
        earlier = replace(earlier, origin=origin._asdict())
        restored = _copy(earlier, self._folder("releases", key))
        self.clear_failure(key)
        return restored

    def _is_swapped(self, key: ReleaseKey) -> bool:
        """Whether an unfinished restore has passed the step that counts."""
        waiting, current = (
            _content_hash(self._folder(part, key)) for part in ("restoring", "releases")
        )
        return waiting is not None and waiting != current

    def _settle_restore(self, key: ReleaseKey) -> None:
        """Finishes a restore, or drops one that never took effect. It needs no free space."""
        waiting, kept = (self._folder(p, key) for p in ("restoring", "replaced"))
        if self._is_swapped(key):
            remove_table_folder(kept)
            make_folder(kept.parent)
            rename_durably(waiting, kept)
        remove_table_folder(waiting)

    def record_failure(self, key: ReleaseKey, failure: Failure) -> None:
        self._mark_format()
        write_atomically(
            self._folder("failures", key, ".json"), json.dumps(failure._asdict()).encode()
        )

    def clear_failure(self, key: ReleaseKey) -> None:
        self._folder("failures", key, ".json").unlink(missing_ok=True)

    def forget(self, key: ReleaseKey) -> None:
        self.clear_failure(key)
        self.withdraw_advice(key)
        for part in _PARTS:
            remove_table_folder(self._folder(part, key))

    def prune(self, inventory: Inventory) -> None:
        """Removes what interrupted writes left behind."""
        for stored in inventory.stored.values():
            remove_leftovers(stored)
        for key, _ in self._entries("restoring"):
            self._settle_restore(key)
        for _, folder in self._entries("replaced"):
            with suppress(DamagedTablesError):
                remove_leftovers(open_table_folder(folder))
        if inventory.damaged.keys() <= inventory.manifests.keys():  # A damaged one may list any.
            lists = (packs for one in inventory.manifests.values() for packs in one.packs.values())
            listed = set[str]().union(*lists)
            for project in filter(Path.is_dir, children(self._home.store / "packs")):
                prune(project, PACK_PATTERN, listed)
                remove_if_empty(project)
        for part in (*_PARTS, "failures", "advised"):
            for project in filter(Path.is_dir, children(self._home.store / part)):
                for leftover in project.glob(".*.tmp"):
                    remove(leftover)
                remove_if_empty(project)

    def _folder(self, part: str, key: ReleaseKey, suffix: str = "") -> Path:
        return self._home.store / part / key.project / (key.release + suffix)

    def _entries(self, part: str, suffix: str = "") -> Iterator[tuple[ReleaseKey, Path]]:
        """Yields the entries of one part of the store, but no foreign files such as Thumbs.db."""
        for project in children(self._home.store / part):
            for path in () if name_problem(project.name, is_project=True) else children(project):
                name = path.name.removesuffix(suffix)
                if path.name.endswith(suffix) and not name_problem(name):
                    yield ReleaseKey(project.name, name), path

    def _mark_format(self) -> None:
        if self.version != FORMAT_VERSION:
            write_atomically(self._format, f'{{"version": {FORMAT_VERSION}}}\n'.encode())
            self.version = FORMAT_VERSION

    def _read_version(self) -> int | None:
        try:
            version = int(json.loads(self._format.read_bytes())["version"])
        except FileNotFoundError:
            return 1 if (self._home.store / "releases").is_dir() else None
        except (ValueError, TypeError, KeyError):
            raise DoxtrendError(
                f"{self._format} is damaged. If no newer doxtrend has used this home, delete it."
            ) from None
        if version > FORMAT_VERSION:
            raise DoxtrendError(
                f"The store in {self._format.parent} has format version {version}, and this"
                f" doxtrend reads up to {FORMAT_VERSION}. Upgrade to a newer doxtrend."
            )
        return version


def _copy(stored: TableFolder, folder: Path) -> TableFolder:
    """Copies a release as whole tables, so that the copy depends on no pack."""
    fields = stored.packed(), stored.fingerprint, stored.origin, stored.format
    return write_table_folder(folder, *fields, content_hash=stored.content_hash)


def _content_hash(folder: Path) -> str | None:
    try:
        return open_table_folder(folder).content_hash
    except DamagedTablesError:
        return None
