"""What every kind of source gives the readers: the files of one release."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

Read = Callable[[], bytes]


class AbsentError(Exception):
    """A member is not there after all. A web site cannot be listed, so its names are guesses."""


class TooLargeError(Exception):
    """A member whose size was not known is past the limit."""


class Member(NamedTuple):
    """A file of a release. `read` works until the next member is asked for."""

    name: str
    size: int  # An unknown size is 0.
    read: Read | None  # None for a name or link that leads out of the release.
    real_name: str | None = None  # The file behind it, if a link leads there.
    content_id: bytes | None = None  # Files with the same id have the same bytes, as in git.


class Glance(NamedTuple):
    """What can be told of an input without reading it."""

    fingerprint: str
    changed_at: float  # Seconds since the epoch; 0 where it is not known.
    size: int  # A rough guess at the bytes to read.
    # A server's ETag and date. If only these differ, the files are read and compared.
    validators: str | None = None
    old_fingerprint: str | None = None  # What an earlier doxtrend recorded for the same input.


class BuildFacts(NamedTuple):
    """What git tells of a release. Times are in ISO 8601, in UTC."""

    released_at: str | None = None  # The time is that of its tag, commit, or folder's commit.
    commit: str | None = None  # The revision that the release is.
    committed_at: str | None = None

    def as_stored(self) -> dict[str, str | None]:
        """Returns the facts to store. The commit's time is there only if its tag's differs."""
        facts = {"released_at": self.released_at, "commit": self.commit}
        if self.committed_at not in (None, self.released_at):
            facts["committed_at"] = self.committed_at
        return facts


class Tree(ABC):
    """The files of one release. Trees travel to other processes and machines."""

    @abstractmethod
    def members(self) -> Iterator[Member]: ...

    @abstractmethod
    def glance(self) -> Glance: ...

    def opened(self, *, sees_home: bool) -> AbstractContextManager["Tree"]:
        """The tree to read, after any fetching or generating. A cluster cannot see the home."""
        return nullcontext(self)

    def build_facts(self) -> BuildFacts:
        return BuildFacts()

    def unfetched(self) -> list[str]:
        """Returns, after the reading, the listed files that the server did not have."""
        return []

    def settings(self) -> dict[str, object]:
        """The project's settings that reading it uses, by their keys."""
        return {}

    def recipe(self) -> object:
        """The settings that change what its input gives, in a form that JSON can spell."""
        return None

    def chosen(self, is_wanted: Callable[[Member], object]) -> Iterator[tuple[Member, Read]]:
        for member in self.members():
            if is_wanted(member) and member.read:
                yield member, member.read


class SeekableTree(Tree):
    """A tree whose files can be read in any order, and so ahead, or by several processes."""

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    def readers(self, names: list[str]) -> Iterator[Read]:
        """Yields a reader for each name, in order. A remote tree fetches ahead here."""
        return (partial(self.read, name) for name in names)

    def chosen(self, is_wanted: Callable[[Member], object]) -> Iterator[tuple[Member, Read]]:
        wanted = [member for member in self.members() if is_wanted(member) and member.read]
        return zip(wanted, self.readers([member.name for member in wanted]), strict=True)
