"""A release in the place of the checkout that its build was made for, with that build's files."""

import posixpath
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from pathlib import Path

from doxtrend.pipeline.cpp.preprocessor.program import Header
from doxtrend.pipeline.cpp.preprocessor.search import File, Found
from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.ingest.fetching.work_tree import tracked_locations
from doxtrend.pipeline.ingest.source.builds.layout import checkout_root, likely_folders
from doxtrend.pipeline.ingest.source.earlier_walks import Walker
from doxtrend.pipeline.ingest.source.files import CodeFiles, as_spelled
from doxtrend.pipeline.ingest.source.source_code import SourceCode
from doxtrend.pipeline.model.languages import file_name, is_other_language

_GENERATED = "generated/"  # Starts the path of a file from a build folder outside the checkout.
_NOWHERE = "/release/"  # The place of a release that has no build.


class Guesser:
    def __init__(self, files: CodeFiles) -> None:
        self._files = files
        self.fits = cache(self._fits)
        self._by_name = defaultdict(list)
        for path in sorted(files.paths):
            if not is_other_language(path):
                self._by_name[as_spelled(file_name(path)).lower()].append(path)

    def candidates(self, includer: str, header: Header) -> tuple[list[str], bool]:
        """The files that it may mean, and whether more than its spelling chose them."""
        spelled = _normal(header.spelled)
        fits = self.fits(spelled)
        if spelled in STANDARD_HEADERS and not header.is_quoted:
            return [path for path in fits if _root(path, spelled) in self._roots], True
        if len(fits) == 1:
            return fits, False
        if not fits and (header.is_quoted or "/" in spelled) and spelled not in STANDARD_HEADERS:
            return self._in_another_case(includer, spelled), True
        likely = [path for path in fits if _root(path, spelled) in self._roots]
        above = [path for path in likely if includer.startswith(_root(path, spelled))]
        return [max(above, key=len)] if above else likely or fits, True

    def _fits(self, spelled: str) -> list[str]:
        """Returns the paths with this ending, and prefers real files that are in scope."""
        same_name = self._by_name.get(file_name(spelled).lower(), ())
        fits = [path for path in same_name if f"/{as_spelled(path)}".endswith(f"/{spelled}")]
        fits = [path for path in fits if path in self._files.within_scope] or fits
        linked = [path for path in fits if path in self._files.real_paths]
        shortest = {self._files.real_paths[p]: p for p in sorted(linked, key=len, reverse=True)}
        return [path for path in fits if path not in linked] or sorted(shortest.values())

    def _in_another_case(self, includer: str, spelled: str) -> list[str]:
        """Finds a file whose name differs only in case, as code for Windows or macOS may have."""
        same_name = self._by_name.get(file_name(spelled).lower(), ())
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), spelled)).lower()
        return [path for path in same_name if path.lower() == beside] or [
            path for path in same_name if f"/{path}".lower().endswith(f"/{spelled}".lower())
        ]

    @cached_property
    def _roots(self) -> set[str]:
        """The folders in which some include has its only fit."""
        roots: set[str] = set()
        own, headers_in = self._files.own, self._files.headers_in
        includes = {(path.rpartition("/")[0], one) for path in own for one in headers_in(path)}
        for folder, (spelled, is_quoted) in includes:
            if spelled in STANDARD_HEADERS or len(fits := self.fits(spelled)) != 1:
                continue
            root = _root(fits[0], spelled)
            if root not in roots and not (is_quoted and self._is_beside(folder, spelled)):
                roots.add(root)
        return roots

    def _is_beside(self, folder: str, spelled: str) -> bool:
        return posixpath.normpath(posixpath.join(folder, spelled)) in self._files.paths


class Places:
    """The files as a unit's flags and includes spell them: by absolute paths."""

    def __init__(self, files: CodeFiles, source: SourceCode, walker: Walker) -> None:
        self.walker, self.links = walker, walker.links
        self._files, self._has_build = files, bool(source.commands)
        self._guesser = Guesser(files)
        compiled = [command.file for command in source.commands]
        self.root = checkout_root(compiled, files.paths) if compiled else _NOWHERE
        self._build = source.build_folder and f"{source.build_folder}/"
        self.cmake = source.cmake_folders or likely_folders(
            self.root, files.paths, source.build_folder
        )
        self._linked = set(files.real_paths.values())
        self._at: dict[str, File | None] = {}

    def of(self, path: str) -> File:
        """The file of a path that the release has."""
        location = self.root + as_spelled(path)
        if (file := self._at.get(location)) is None:
            file = self._at[location] = self._file(path, location)
        return file

    def at(self, location: str) -> File | None:
        if location not in self._at:
            is_inside = location.startswith(self.root)
            path = is_inside and self._files.path_spelled(location.removeprefix(self.root))
            self._at[location] = self._file(path, location) if path else self._from_disk(location)
        return self._at[location]

    def folder(self, location: str) -> str:
        """A folder of the flags, which may lead into the checkout through a link."""
        real = f"{Path(location).resolve()}/"
        if f"{location}/".startswith(self.root) or not real.startswith(self._real_root):
            return location
        return posixpath.normpath(self.root + real.removeprefix(self._real_root))

    def is_outside(self, location: str) -> bool:
        """Tells whether a location lies neither in the checkout nor in the build."""
        tops = (self.root, self._real_root, *filter(None, [self._build]))
        return not f"{location}/".startswith(tops)

    def of_the_system(self, _includer: File, header: Header) -> Found:
        """Treats a header that no search folder has as the system's, as a compiler does."""
        is_like_own = header.is_quoted and header.spelled not in STANDARD_HEADERS
        fits = self._guesser.fits(header.spelled) if is_like_own else []
        return Found(None, candidates=tuple(fits))

    def guess(self, includer: File, header: Header) -> Found:
        """Finds a header for a file that no command compiles, whose folders are not all known."""
        if header.spelled in STANDARD_HEADERS and not self._guesser.fits(header.spelled):
            return Found(None)
        candidates, is_inferred = self._guesser.candidates(includer.path, header)
        is_of_system = header.spelled in STANDARD_HEADERS and not header.is_quoted
        if len(candidates) == 1 and not is_of_system:
            others = (path for path in self._guesser.fits(header.spelled) if path != candidates[0])
            return Found(self.of(candidates[0]), 0, is_inferred, tuple(others))
        return Found(None, candidates=tuple(candidates))

    def interface_of(self, module: str) -> File | None:
        return self.of(self._interfaces[module]) if module in self._interfaces else None

    def _file(self, path: str, location: str) -> File:
        scanned = self._files.scanned(path)
        real = self._files.real_paths.get(path, path if path in self._linked else None)
        directives = scanned.directives if scanned else []
        return self.walker.file(path, location, real and self.root + real, directives)

    def _from_disk(self, location: str) -> File | None:
        """Finds a file that the build has generated. A tracked one belongs to another release."""
        is_of_build = self._has_build and not self.is_outside(location)
        if is_of_build and (linked := self._linked_to(location)):
            return linked
        if location.startswith(self.root) and self._has_build and location not in self._tracked:
            path = location.removeprefix(self.root)
        elif (
            self._build and location.startswith(self._build) and not location.startswith(self.root)
        ):
            path = _GENERATED + location.removeprefix(self._build)
        else:
            return None
        if path in self._files.paths or not posixpath.isfile(location):
            return None
        self._files.add_from_disk(path, location)
        return self._file(path, location)

    def _linked_to(self, location: str) -> File | None:
        """The file of the release that a link of the build leads to, as Bazel's do."""
        real = posixpath.realpath(location) if posixpath.isfile(location) else location
        if real == location or not real.startswith(self._real_root):
            return None
        path = self._files.path_spelled(real.removeprefix(self._real_root))
        return self.of(path) if path else None

    @cached_property
    def _real_root(self) -> str:
        return f"{Path(self.root).resolve()}/"

    @cached_property
    def _tracked(self) -> set[str]:
        return tracked_locations(Path(self.root))

    @cached_property
    def _interfaces(self) -> dict[str, str]:
        modules = ((self._files.scans.get(path), path) for path in self._files.own)
        return {one.listing.module: path for one, path in modules if one and one.listing.module}


@lru_cache(maxsize=2**15)
def _normal(spelled: str) -> str:
    return posixpath.normpath(spelled.replace("\\", "/"))


def _root(path: str, spelled: str) -> str:
    """The folder to search for an include to find this file, empty or with a slash at its end."""
    return as_spelled(path).removesuffix(spelled)
