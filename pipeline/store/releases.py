"""The stored releases, and the record of those that failed. docs/architecture.md has the format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.disk import children, remove, write_whole
from doxtrend.pipeline.errors import DoxtrendError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.store.bundle import (
    Bundle,
    DamagedBundleError,
    Payload,
    open_bundle,
    remove_leftovers,
    write_bundle,
)

FORMAT_VERSION = 1


class Failure(NamedTuple):
    message: str
    fingerprint: str | None = None  # None where the input is not to blame, so any run retries.


@dataclass
class Inventory:
    stored: dict[ReleaseKey, Bundle] = field(default_factory=dict)
    damaged: dict[ReleaseKey, str] = field(default_factory=dict)  # Which file, and how.
    failures: dict[ReleaseKey, Failure] = field(default_factory=dict)

    @property
    def keys(self) -> set[ReleaseKey]:
        return {*self.stored, *self.damaged, *self.failures}


class Store:
    """Whoever writes holds the home's lock."""

    def __init__(self, home: Home) -> None:
        self._format = home.store / "format.json"
        self._releases = home.store / "releases"
        self._failures = home.store / "failures"
        self._check_format()

    def inventory(self) -> Inventory:
        found = Inventory()
        for project, folder in _entries(self._releases):
            key = ReleaseKey(project, folder.name)
            try:
                found.stored[key] = open_bundle(folder)
            except DamagedBundleError as error:
                found.damaged[key] = f"store/releases/{project}/{folder.name}/{error}"
        for project, path in _entries(self._failures):
            try:
                failure = Failure(**json.loads(path.read_bytes()))
            except (ValueError, TypeError):
                failure = Failure("it failed, and the record of why is damaged")
            found.failures[ReleaseKey(project, path.name.removesuffix(".json"))] = failure
        return found

    def put(self, key: ReleaseKey, payload: Payload, fingerprint: str) -> Bundle:
        self._mark_format()
        bundle = write_bundle(self._releases / key.project / key.release, payload, fingerprint)
        self.clear_failure(key)
        return bundle

    def record_failure(self, key: ReleaseKey, failure: Failure) -> None:
        self._mark_format()
        write_whole(self._failure_path(key), json.dumps(failure._asdict()).encode())

    def clear_failure(self, key: ReleaseKey) -> None:
        self._failure_path(key).unlink(missing_ok=True)

    def forget(self, key: ReleaseKey) -> None:
        self.clear_failure(key)
        folder = self._releases / key.project / key.release
        if folder.exists():
            aside = folder.with_name(f".{folder.name}.tmp")
            remove(aside)
            remove(folder.rename(aside))

    def prune(self, inventory: Inventory) -> None:
        """Remove what interrupted writes left behind."""
        for bundle in inventory.stored.values():
            remove_leftovers(bundle)
        for project in (*children(self._releases), *children(self._failures)):
            for leftover in project.glob(".*.tmp"):
                remove(leftover)
            if project.is_dir() and not children(project):
                project.rmdir()

    def _failure_path(self, key: ReleaseKey) -> Path:
        return self._failures / key.project / f"{key.release}.json"

    def _mark_format(self) -> None:
        if not self._format.exists():
            write_whole(self._format, f'{{"version": {FORMAT_VERSION}}}\n'.encode())

    def _check_format(self) -> None:
        try:
            version = int(json.loads(self._format.read_bytes())["version"])
        except FileNotFoundError:
            return
        except (ValueError, TypeError, KeyError):
            raise DoxtrendError(
                f"{self._format} is damaged. If no newer doxtrend has used this home, delete it."
            ) from None
        if version > FORMAT_VERSION:
            raise DoxtrendError(
                f"The store in {self._format.parent} has format version {version}, and this"
                f" doxtrend reads up to {FORMAT_VERSION}. Upgrade to a newer doxtrend."
            )


def _entries(folder: Path) -> Iterator[tuple[str, Path]]:
    for project in children(folder):
        for path in children(project):
            if not path.name.startswith("."):
                yield project.name, path
