"""Where a build's checkout and its own folder lie, and how CMake code spells their paths."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import included_by
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.ingest.source.builds.options import absolute
from doxtrend.pipeline.model.languages import file_name, is_c_family, is_other_language, suffix
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.text.wording import abridged

_LARGEST_INCLUDED = 64 * 2**20  # A larger file is data.
# A build writes files with these suffixes, and no file includes them.
_PRODUCTS = frozenset(
    "o obj lo a la lib so dylib dll exe pdb d gch pch gcno gcda dwo ninja log json make marks"  # noqa: SIM905
    " internal ts bin yaml pyc stamp tmp sarif duckdb parquet".split()
)

# A stored path starts with one of these, for CMake's top source folder or its top build folder.
SOURCE, BUILD = "source/", "build/"

_TOP_FOLDER = re.compile(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.+)$", re.MULTILINE)


class CMakeFolders(NamedTuple):
    source: str
    build: str | None

    def path_of(self, location: str) -> str:
        if self.build and self.build != self.source and location.startswith(f"{self.build}/"):
            is_source_inside = self.source.startswith(f"{self.build}/")
            if not (is_source_inside and location.startswith(f"{self.source}/")):
                return BUILD + location.removeprefix(f"{self.build}/")
        return SOURCE + posixpath.relpath(location, self.source)


def checkout_root(locations: Iterable[str], paths: Iterable[str]) -> str:
    """The folder, with a slash at its end, below which most locations have these paths."""
    by_name = grouped((file_name(path), path) for path in paths)

    def roots_for(location: str) -> list[str]:
        fits = (path for path in by_name[file_name(location)] if location.endswith(f"/{path}"))
        return [location.removesuffix(path) for path in fits]

    votes: Counter[str] = Counter()
    compiled = sorted(set(locations))
    for location in compiled:
        inner = (root for included in _sources_of(location) for root in roots_for(included))
        votes.update(roots_for(location) or inner)
    if not votes:
        raise InputError(
            f"it has none of the files in the compile commands ({abridged(compiled, 1)})"
        )
    return min(votes, key=lambda root: (-votes[root], len(root)))


def build_folder(commands: Sequence[Command], database: Path) -> str | None:
    """Where the commands run, or the folder above that in which CMake has put their list."""
    folder, beside = os.path.commonpath([c.directory for c in commands]), database.resolve().parent
    if Path(folder).is_relative_to(beside) and (beside / "CMakeCache.txt").exists():
        return str(beside)
    return None if folder == "/" else folder


def may_be_included(location: str) -> bool:
    if not Path(location).is_file() or Path(location).stat().st_size > _LARGEST_INCLUDED:
        return False
    is_product = suffix(location) in _PRODUCTS or os.access(location, os.X_OK)
    return is_c_family(location) or not (is_product or is_other_language(location))


def _sources_of(location: str) -> Iterator[str]:
    """Returns the sources that a generated unity file includes by their paths."""
    if Path(location).is_file():
        for spelled in filter(None, included_by(Path(location).read_bytes())):
            yield absolute(posixpath.dirname(location), spelled)


def configured_folders(build: str | None) -> CMakeFolders | None:
    """Reads CMake's folders from CMakeCache.txt, in the commands' folder or above it."""
    for folder in (Path(build), *Path(build).parents) if build else ():
        if (cache := folder / "CMakeCache.txt").is_file():
            found = _TOP_FOLDER.search(cache.read_text(encoding="utf-8", errors="surrogateescape"))
            return found and CMakeFolders(found[1], str(folder))
    return None


def likely_folders(root: str, paths: Iterable[str], build: str | None) -> CMakeFolders:
    """Guesses CMake's folders without a cache. The top has the outermost CMakeLists.txt."""
    folders = [posixpath.dirname(path) for path in paths if file_name(path) == "CMakeLists.txt"]
    top = posixpath.commonpath(folders) if folders else ""
    return CMakeFolders(posixpath.normpath(root + (top if top in folders else "")), build)


def shown_path(cmake_path: str) -> str:
    """Returns a path as a release has it, with `generated/` for the build folder."""
    if cmake_path.startswith(BUILD):
        return f"generated/{cmake_path.removeprefix(BUILD)}"
    return cmake_path.removeprefix(SOURCE)
