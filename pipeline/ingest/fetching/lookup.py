"""What a kind of source is asked, and what it answers. discovery.py lists the kinds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import ProjectSettings, Source
from doxtrend.pipeline.model.tree import Tree
from doxtrend.pipeline.store.history import StoredPeriod
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.records import Record, read_record, write_record
from doxtrend.pipeline.system.urls import local_path, redacted
from doxtrend.pipeline.text.wording import abridged


class NothingThereError(DoxtrendError):
    """The source is missing, or holds nothing to read."""


class PeriodsError(DoxtrendError):
    """The source cannot give the periods that `every` asks for."""


class MustFetchError(Exception):
    """Only a fetch can tell what the source holds now, and this search may not write."""


@dataclass(frozen=True)
class Lookup:
    source: Source
    project: ProjectSettings
    home: Home
    may_write: bool = True  # The search may write to the home's mirrors and cache.
    periods: Mapping[str, StoredPeriod] = field(default_factory=dict)  # The oldest first.
    _notes: dict[Path, BaseModel] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        """A relative location in the settings is relative to the home."""
        return local_path(self.source.location, self.home.root)

    def recall(self, subject: str, kind: type[Record]) -> Record | None:
        """What an earlier search noted about a file or an address."""
        return read_record(self._note_path(subject), kind)

    def remember(self, subject: str, record: Record) -> None:
        self._notes[self._note_path(subject)] = record

    def save_notes(self) -> None:
        """Saves the notes. This comes after the search, so a wrong source leaves nothing behind."""
        if self.may_write and self._notes:
            with self.home.lock("sources"):
                for path, record in self._notes.items():
                    write_record(path, record)

    def _note_path(self, subject: str) -> Path:
        return self.home.cache / "sources" / self.source.identity / digest(redacted(subject))


@dataclass
class Discovery:
    releases: dict[str, Tree] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_single: bool = False  # The source names one release.
    is_only_release: bool = False  # The release's location holds no other release.
    may_move: bool = True  # A branch may move, but not a tag or a commit.
    # Only a git branch has periods that have ended, since nothing else remembers its past.
    closed_periods: set[str] = field(default_factory=set)
    has_past: bool = False

    @classmethod
    def only(cls, name: str, tree: Tree) -> "Discovery":
        return cls({name: tree}, is_single=True, is_only_release=True)


class SourceKind(NamedTuple):
    accepts: Callable[[Lookup], bool]
    discover: Callable[[Lookup], Discovery]
    is_local: bool = False  # A local source is cheap to look at, so the sensor watches it.


def refuse_several_releases(found: Discovery, where: str) -> None:
    """Refuses `every` for a source with several releases, since periods follow only one."""
    if not found.is_single:
        raise PeriodsError(
            f"{where} holds several releases ({abridged(list(found.releases))}), and `every`"
            " follows one. Name its folder, as with --subfolder"
        )
