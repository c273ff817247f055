"""The paths of a project's files, as its CMake code must spell them."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.model.languages import file_name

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


def configured_folders(build: str | None) -> CMakeFolders | None:
    """Reads CMake's folders from CMakeCache.txt, in the commands' folder or above it."""
    for folder in (Path(build), *Path(build).parents) if build else ():
        if (cache := folder / "CMakeCache.txt").is_file():
            found = _TOP_FOLDER.search(cache.read_text(encoding="utf-8", errors="surrogateescape"))
            return found and CMakeFolders(found[1], str(folder))
    return None


def likely_folders(root: str, paths: Iterable[str], build: str | None) -> CMakeFolders:
    """Without a cache, the top is the folder of a CMakeLists.txt that has all others below it."""
    folders = [posixpath.dirname(path) for path in paths if file_name(path) == "CMakeLists.txt"]
    top = posixpath.commonpath(folders) if folders else ""
    return CMakeFolders(posixpath.normpath(root + (top if top in folders else "")), build)


def shown_path(cmake_path: str) -> str:
    """A file of the build folder starts with `generated/`, as it does in a release."""
    if cmake_path.startswith(BUILD):
        return f"generated/{cmake_path.removeprefix(BUILD)}"
    return cmake_path.removeprefix(SOURCE)
