"""A checkout of a release, and whether each of its files is as it was analysed."""

import os
from functools import cache, cached_property
from pathlib import Path

from doxtrend.pipeline.config.path_patterns import alignment
from doxtrend.pipeline.cpp.generated import has_generators_mark
from doxtrend.pipeline.cpp.lexing import as_utf_8
from doxtrend.pipeline.cpp.scans import scan
from doxtrend.pipeline.ingest.fetching.work_tree import not_its_code
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.system.errors import UsageError


class Checkout:
    def __init__(self, folder: Path, release: ScopedRelease) -> None:
        self.folder = folder
        files, listings = release.tables["files"], release.tables["listings"]
        self._stored = {
            row["path"]: row for row in files.join(listings, on="path").iter_rows(named=True)
        }
        self._strips_comments = release.facts["strips_comments"]
        self._dropped, self._added = self._alignment(files["path"].to_list())
        self.real_name, self.problem = cache(self._real_name), cache(self._problem)

    def name(self, path: str) -> str:
        """Returns the checkout's path for a path of the release."""
        return self._added + path.removeprefix(self._dropped)

    def path_of(self, name: str) -> str:
        """Returns the release's path for a path of the checkout."""
        return self._dropped + name.removeprefix(self._added)

    def _real_name(self, path: str) -> str:
        """Returns the checkout's path of the file itself, if links lead there."""
        return os.path.relpath((self.folder / self.name(path)).resolve(), self.folder.resolve())

    def has(self, path: str) -> bool:
        return (self.folder / self.name(path)).is_file()

    def read(self, path: str) -> bytes:
        return (self.folder / self.name(path)).read_bytes()

    def _problem(self, path: str) -> str | None:
        on_disk = self.folder / self.name(path)
        if not on_disk.is_file() or not on_disk.resolve().is_relative_to(self.folder.resolve()):
            return "is not in the checkout"
        if on_disk.is_symlink() or not self.name(path).isprintable() or b"\0" in self.read(path):
            return "is a link, or is not plain text"
        if has_generators_mark(as_utf_8(self.read(path))):
            return "is generated"
        if not self._not_its_code.isdisjoint(map(str, (on_disk, *on_disk.parents))):
            return "is ignored by git, or belongs to a build or a submodule"
        return "differs from the analysed release" if self.differs(path) else None

    @cached_property
    def _not_its_code(self) -> set[str]:
        return not_its_code(self.folder) - {str(self.folder)}

    def differs(self, path: str) -> bool:
        stored, found = self._stored[path], scan(as_utf_8(self.read(path))).listing
        is_same = found.digests == stored["digests"]
        if self._strips_comments:  # The listing lacks comments, so only its code can be compared.
            bare = found.undocumented_digests or found.digests
            is_same = found.lines == stored["lines"] or bare == (
                stored["undocumented_digests"] or stored["digests"]
            )
        return not is_same or found.code_digest != stored["code_digest"]

    def _alignment(self, paths: list[str]) -> tuple[str, str]:
        if 2 * sum((self.folder / path).is_file() for path in paths) >= len(paths):
            return "", ""
        on_disk = []
        for folder, inner, names in os.walk(self.folder):
            inner[:] = [name for name in inner if not name.startswith(".")]
            on_disk += [Path(folder, name).relative_to(self.folder).as_posix() for name in names]
        if found := alignment(paths, on_disk):
            return found
        raise UsageError(f"{self.folder} has none of the release's files, such as {paths[0]}.")
