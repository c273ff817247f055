"""Releases in folders and archives on this machine."""

import hashlib
import io
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import Path

from doxtrend.pipeline.ingest.doxygen.readers.registry import is_doxygen_name
from doxtrend.pipeline.ingest.fetching.archive import Archive, archive_stem
from doxtrend.pipeline.ingest.fetching.archive_layout import releases_in_archive
from doxtrend.pipeline.ingest.fetching.folder import HEAD_BYTES, Folder, FolderEntry
from doxtrend.pipeline.ingest.fetching.layout import folder_name, releases_in
from doxtrend.pipeline.ingest.fetching.links import follow_links, is_hidden
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    NothingThereError,
    SourceKind,
)
from doxtrend.pipeline.ingest.fetching.work_tree import (
    checkout_of,
    date_in_checkout,
    has_version_tags,
    not_its_code,
    tracked_locations,
)
from doxtrend.pipeline.model.limits import check_file_count
from doxtrend.pipeline.model.tree import BuildFacts, Glance, Member, SeekableTree, Tree

_FIRST_LOOK = 200


@dataclass(frozen=True)
class LocalFolder(Folder, SeekableTree):
    path: Path
    ignored: frozenset[str] = frozenset()  # Paths, such as that of a home inside a source.

    def members(self) -> Iterator[Member]:
        sizes, links = {}, {}
        for name, entry in self._walk():
            if entry.is_symlink():
                links[name] = self._target_of(name)
            elif entry.is_file():
                sizes[name] = entry.stat().st_size
                yield Member(name, sizes[name], partial(self.read, name))
        for target in filter(is_hidden, filter(None, links.values())):
            sizes |= self._sizes_at(target)
        from_top = {name: f"{'../' * name.count('/')}{to or '..'}" for name, to in links.items()}
        for name, real_name in follow_links(sizes, from_top).items():
            if real_name is not None:
                yield Member(name, sizes[real_name], partial(self.read, name), real_name)
            # A link such as `latest` may lead to an ignored folder.
            elif f"{self.path}/{links.get(name)}" not in self.ignored:
                yield Member(name, 0, None)

    def read(self, name: str) -> bytes:
        try:
            with io.FileIO(f"{self.path}/{name}") as file:
                return file.readall()
        except OSError as error:
            error.filename = f"{self.path}/{name}"  # The error of a failed read names no file.
            raise

    def glance(self) -> Glance:
        # Copying tools restore the modification time, so only ctime shows every write.
        lines = []
        newest, size = self.path.stat().st_ctime_ns, 0
        for name, entry in self._walk():
            stat = entry.stat(follow_symlinks=False)
            if stat.st_ctime_ns > newest:
                newest = stat.st_ctime_ns
            if not entry.is_dir(follow_symlinks=False):
                size += stat.st_size
                lines.append(f"{name}\0{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}\0")
        return Glance(hashlib.sha256(os.fsencode("".join(lines))).hexdigest(), newest / 1e9, size)

    def build_facts(self) -> BuildFacts:
        return date_in_checkout(self.path)

    def entries(self) -> list[FolderEntry]:
        return [self._entry(entry) for entry in self._scan(str(self.path))]

    def head(self, name: str) -> bytes:
        path = self.path / name
        if not os.path.isfile(path):  # noqa: PTH113 - It never raises, as for a link to itself.
            return b""
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)

    def is_site(self) -> bool:
        """Tells whether the folder is Doxygen output, by its first few names if they show it."""
        with os.scandir(self.path) as scan:
            first = [entry.name for entry in islice(scan, _FIRST_LOOK) if entry.name[0] != "."]
        return any(map(is_doxygen_name, first)) or super().is_site()

    def without(self, paths: Collection[str]) -> Tree:
        return replace(self, ignored=self.ignored | {f"{self.path}/{path}" for path in paths})

    def _target_of(self, link: str) -> str | None:
        """Where a link ends, from the top of the folder. None if that is outside, or nowhere."""
        try:
            target = Path(os.path.realpath(self.path / link, strict=True))
            return target.relative_to(self.path.resolve()).as_posix()
        except (OSError, ValueError):
            return None

    def _sizes_at(self, target: str) -> dict[str, int]:
        """Returns the sizes of the files at a hidden path, to which a link leads."""
        path = self.path / target
        if target == "." or not path.is_dir():
            return {target: path.stat().st_size} if path.is_file() else {}
        entries = replace(self, path=path)._walk()
        return {
            f"{target}/{name}": entry.stat().st_size
            for name, entry in entries
            if entry.is_file(follow_symlinks=False)
        }

    def _entry(self, entry: os.DirEntry[str]) -> FolderEntry:
        is_alias = False
        if entry.is_symlink():
            if not os.path.exists(entry):  # noqa: PTH110
                return FolderEntry(entry.name, obstacle="it is a link that leads nowhere")
            is_alias = Path(entry).resolve().parent == self.path.resolve()
        if entry.is_dir():
            return FolderEntry(entry.name, replace(self, path=Path(entry)), is_alias=is_alias)
        archive = Archive(Path(entry)) if archive_stem(entry.name) and entry.is_file() else None
        return FolderEntry(entry.name, archive=archive, is_alias=is_alias)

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
        ignored = {path.removeprefix(f"{folder}/") for path in self.ignored}
        with os.scandir(folder if descriptor is None else descriptor) as scan:
            visible = [e for e in scan if e.name[0] != "." and e.name not in ignored]
        return sorted(visible, key=attrgetter("name"))


def _discover(search: Lookup) -> Discovery:
    path, subfolder = search.path, search.source.subfolder or ""
    if path.is_file() and archive_stem(path.name):
        return releases_in_archive(Archive(path), path.name, str(path), search)
    path /= subfolder
    if path.is_dir():
        ignored = not_its_code(search.path) if search.source.from_source else set()
        folder = LocalFolder(path, frozenset({str(search.home.root), *ignored}))
        found = releases_in(folder, folder_name(str(path)), str(path), search)
        is_unnamed_code = search.source.from_source and not search.source.release
        if search.source.every:
            found.notes += _way_to_the_past(path)
        elif is_unnamed_code and found.is_only_release and has_version_tags(search.path):
            found.notes.append(
                f"the checkout is one release, {next(iter(found.releases))}. For a release from"
                " each of its tags, give the source `tags`"
            )
        return found
    if not path.exists():
        raise NothingThereError(f"{path} does not exist")
    if not archive_stem(path.name):
        raise NothingThereError(f"{path} is neither a folder nor a tar or zip archive")
    whole = replace(search, source=search.source.model_copy(update={"subfolder": None}))
    return releases_in_archive(Archive(path), path.name, str(path), whole)


def _way_to_the_past(folder: Path) -> list[str]:
    if not tracked_locations(folder):
        return []
    return [
        f"{folder} is read as a folder, which has no past. To reach back through its commits, name"
        f" {checkout_of(folder)} with --subfolder"
    ]


KIND = SourceKind(lambda _: True, _discover, is_local=True)
