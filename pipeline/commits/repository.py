"""Reading the commits of a git source."""

import os
import posixpath
import re
import tempfile
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from doxtrend.pipeline.cpp.lexing import as_utf_8
from doxtrend.pipeline.ingest.fetching.local_git import ask_git
from doxtrend.pipeline.ingest.fetching.mirror import Mirror, next_blob
from doxtrend.pipeline.model.languages import C_SUFFIXES, file_name
from doxtrend.pipeline.model.tree import TooLargeError

_DIFFERENCES = ("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--root")
_MOST_RENAMES = 5_000  # git compares each added file of a commit with each deleted one.
_FORMATTED = re.compile(r"^commit (\w+)\n(.*)\0$", re.MULTILINE)
_ADDRESS = re.compile(r"(?<=\w@)[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b")  # This is the domain of one.
_REGULAR_FILE = "100"  # Git's mode of a regular file starts with these digits.


class Change(NamedTuple):
    """What a commit did to a file. A merge has one only where it differs from every parent."""

    commit: str
    path: str
    before: tuple[str | None, ...]  # The file's blob in each parent, if that has the file.
    after: str | None
    renamed_from: str | None = None


class Repository:
    def __init__(self, mirror: Mirror) -> None:
        """Reads a local repository in place, and fetches the history of a remote one."""
        if (folder := mirror.local_origin) and (borrowing := mirror.borrowing()):
            self._mirror = borrowing
            self.address = ask_git(folder, "config", "--get", "remote.origin.url").strip()
        else:
            mirror.fetch_history()
            self._mirror, self.address = mirror, mirror.url

    @property
    def is_shallow(self) -> bool:
        return self._mirror.is_shallow

    def has(self, commit: str) -> bool:
        return self._mirror.text("rev-list", "--ignore-missing", "--no-walk", commit) != ""

    def parents_between(self, old: str, new: str) -> dict[str, list[str]]:
        """Returns each commit that only `new` has, after its parents, and the main line first."""
        listing = self._mirror.text(
            "rev-list", "--parents", "--topo-order", "--reverse", new, f"^{old}"
        )
        return {commit: parents for commit, *parents in map(str.split, listing.splitlines())}

    def regular_files(self, commit: str) -> list[str]:
        rows = self._mirror.text("ls-tree", "-r", "-z", commit).split("\0")
        return [row.partition("\t")[2] for row in rows if row.startswith(_REGULAR_FILE)]

    def changes(self, commits: Collection[str], endings: Collection[str]) -> list[Change]:
        """Returns the changes, in order, to the files whose names have one of these endings."""
        suffixes = tuple(endings)
        return [one for one in self.all_changes(commits, endings) if one.path.endswith(suffixes)]

    def all_changes(self, commits: Collection[str], endings: Collection[str]) -> list[Change]:
        """Returns the changes to all files. Only files with these endings count as renamed."""
        suffixes = tuple(endings)
        changes = list(self._changes(commits, "-c", "--no-renames"))
        renames = self._renames([one for one in changes if one.path.endswith(suffixes)], endings)
        return [
            renames.get((change.commit, change.path), change)
            for change in changes
            if change.after or (change.commit, change.path) not in renames
        ]

    def latest_commits(self, tip: str, most: int, option: str) -> dict[str, int]:
        """Returns the time of each, the newest first."""
        listing = self._mirror.text("rev-list", option, "--timestamp", f"--max-count={most}", tip)
        return {commit: int(time) for time, commit in map(str.split, listing.splitlines())}

    def time_of(self, commit: str) -> int:
        return int(self._mirror.text("rev-list", "--timestamp", "--no-walk", commit).split()[0])

    def cut_off(self, commits: Container[str]) -> bool:
        """Whether one of these has parents that a shallow clone lacks."""
        ends = self._mirror.shallow_commits()
        return any(self._mirror.is_root_cut_off(end) for end in ends if end in commits)

    def contents(self, blobs: Collection[str]) -> Iterator[bytes]:
        """Yields the blobs. git gets all requests at once, so it unpacks while the caller scans."""
        self._mirror.fetch_any_contents(set(blobs))
        with tempfile.TemporaryFile() as requests:
            requests.write(_lines(blobs))
            requests.seek(0)
            with self._mirror.start("cat-file", "--batch", given=requests) as reader:
                for blob in blobs:
                    try:
                        yield next_blob(reader, blob)
                    except TooLargeError:  # In a release, such a file has no includes either.
                        yield b""

    def blobs_at(self, commit: str, paths: Sequence[str]) -> dict[str, str]:
        """The blob of each of these files that the commit has, in their order."""
        rows = (
            self._mirror.text("ls-tree", commit, "--", *paths).splitlines()
            if self.has(commit)
            else []
        )
        blobs = {
            row.partition("\t")[2]: row.split()[2] for row in rows if row.startswith(_REGULAR_FILE)
        }
        return {path: blobs[path] for path in paths if path in blobs}

    def text_of(self, blob: str) -> str:
        (data,) = self.contents([blob])
        return as_utf_8(data).decode()

    def formatted(
        self, commits: Collection[str], *placeholders: str, mailmap: str | None = None
    ) -> dict[str, list[str]]:
        """For each commit, what git puts for each placeholder. The last is the subject."""
        self._mirror.fetch_any_contents({mailmap} if mailmap else set())
        maps = ("-c", f"mailmap.file={os.devnull}", "-c", f"mailmap.blob={mailmap or ''}")
        form = f"--format={'%x00'.join(placeholders)}%x00"
        options = ("rev-list", "--no-walk", "--stdin", "--encoding=UTF-8", form)
        listing = self._mirror.git(*maps, *options, given=_lines(commits)) if commits else b""
        found = {}
        for commit, text in _FORMATTED.findall(listing.decode(errors="replace")):
            *fields, subject = text.split("\0")
            found[commit] = [*fields, _ADDRESS.sub("…", subject)]
        return found

    def numstat(self, commits: Collection[str]) -> list[str]:
        """The fields of `git log --numstat -z`, with the id of each commit before its own."""
        changes = () if self._mirror.is_borrowed else self._changes(commits, "--no-renames")
        self._mirror.fetch_any_contents({b for c in changes for b in (*c.before, c.after) if b})
        options = ("diff-tree", "--stdin", "-r", "-z", "--root", "--numstat", "-M")
        listing = self._mirror.git(*options, given=_lines(commits)) if commits else b""
        return listing.decode(errors="backslashreplace").split("\0")

    def _renames(
        self, changes: list[Change], endings: Collection[str]
    ) -> dict[tuple[str, str], Change]:
        """Returns each rename under its commit with either path. Only this needs the contents."""
        added = [change for change in changes if change.before == (None,)]
        deleted = [change for change in changes if len(change.before) == 1 and not change.after]
        commits = {change.commit for change in added} & {change.commit for change in deleted}
        moving = (change for change in (*added, *deleted) if change.commit in commits)
        self._mirror.fetch_any_contents(
            {change.after or str(change.before[0]) for change in moving}
        )
        patterns = ("*" + "".join(f"\\{letter}" for letter in ending) for ending in endings)
        found = self._changes(
            commits, "-M", f"-l{_MOST_RENAMES}", "--diff-filter=R", "--", *patterns
        )
        return {
            (one.commit, path): one for one in found for path in (one.path, str(one.renamed_from))
        }

    def _changes(self, commits: Collection[str], *options: str) -> Iterator[Change]:
        listing = (
            self._mirror.text(*_DIFFERENCES, *options, given=_lines(commits)) if commits else ""
        )
        fields, commit = iter(listing.split("\0")), ""
        for field in fields:
            if not field.startswith(":"):
                commit = field
                continue
            *sides, status = field.lstrip(":").split()  # Each side has a mode, and then a blob.
            modes, ids = sides[: len(sides) // 2], sides[len(sides) // 2 :]
            *before, after = (
                blob if mode.startswith(_REGULAR_FILE) else None
                for mode, blob in zip(modes, ids, strict=True)
            )
            renamed_from = next(fields) if status.startswith("R") else None
            path = next(fields)
            if after or any(before):
                yield Change(commit, path, tuple(before), after, renamed_from)


def endings_of(paths: Iterable[str]) -> set[str]:
    """The endings of these files, and those of all C and C++ files."""
    endings = {posixpath.splitext(path)[1] or file_name(path) for path in paths}
    return endings | {f".{suffix}" for suffix in C_SUFFIXES}


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{one}\n" for one in ids).encode()
