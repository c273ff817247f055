"""A release in a folder on disk."""

import hashlib
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path

from doxtrend.pipeline.sources.archive import Archive, archive_stem
from doxtrend.pipeline.sources.limits import check_file_count
from doxtrend.pipeline.sources.tree import HEAD_BYTES, Entry, Member, Stamp


@dataclass(frozen=True)
class LocalFolder:
    path: Path
    ignored: Path | None = None  # The home, which may lie inside a source.

    def members(self) -> Iterator[Member]:
        root = self.path.resolve()
        for name, entry in self._walk():
            if entry.is_symlink() and not Path(os.path.realpath(root / name)).is_relative_to(root):
                yield Member(name, 0, None)
            elif entry.is_file():
                yield Member(name, entry.stat().st_size, partial(self.read, name))

    def read(self, name: str) -> bytes:
        with io.FileIO(f"{self.path}/{name}") as file:
            return file.readall()

    def stamp(self) -> Stamp:
        # Copying tools restore the modification time, so only ctime shows every write.
        summary = hashlib.sha256()
        newest, size = self.path.stat().st_ctime_ns, 0
        for name, entry in self._walk():
            stat = entry.stat(follow_symlinks=False)
            newest = max(newest, stat.st_ctime_ns)
            if entry.is_dir(follow_symlinks=False):
                continue
            size += stat.st_size
            summary.update(
                os.fsencode(f"{name}\0{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}\0")
            )
        return Stamp(summary.hexdigest(), newest / 1e9, size)

    def entries(self) -> list[Entry]:
        found = []
        for entry in self._scan(str(self.path)):
            is_alias = (
                entry.is_symlink() and Path(os.path.realpath(entry)).parent == self.path.resolve()
            )
            if entry.is_dir():
                folder = LocalFolder(Path(entry), self.ignored)
                found.append(Entry(entry.name, folder=folder, is_alias=is_alias))
            elif entry.is_file():
                archive = Archive(Path(entry)) if archive_stem(entry.name) else None
                found.append(Entry(entry.name, file=archive, is_alias=is_alias))
        return found

    def head(self, name: str) -> bytes:
        with (self.path / name).open("rb") as file:
            return file.read(HEAD_BYTES)

    def _walk(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        pending = [(str(self.path), "")]
        seen = 0
        while pending:
            folder, prefix = pending.pop()
            # Through a descriptor, the system need not follow the whole path for every file.
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                entries = self._scan(folder, descriptor)
                seen += len(entries)
                check_file_count(seen)
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((f"{folder}/{entry.name}", f"{prefix}{entry.name}/"))
                    yield prefix + entry.name, entry
            finally:
                os.close(descriptor)

    def _scan(self, folder: str, descriptor: int | None = None) -> list[os.DirEntry[str]]:
        ignored = self.ignored.name if self.ignored and str(self.ignored.parent) == folder else None
        with os.scandir(folder if descriptor is None else descriptor) as scan:
            visible = [e for e in scan if e.name[0] != "." and e.name != ignored]
        return sorted(visible, key=attrgetter("name"))
