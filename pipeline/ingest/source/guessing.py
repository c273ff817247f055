"""Which project file an include means, where no folder of a build or a setting says so."""

import posixpath
from collections import defaultdict
from functools import cache, cached_property, lru_cache

from doxtrend.pipeline.cpp.preprocessor.program import Header
from doxtrend.pipeline.cpp.standard_headers import STANDARD_HEADERS
from doxtrend.pipeline.ingest.source.files import CodeFiles, as_spelled
from doxtrend.pipeline.model.languages import file_name, is_other_language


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


@lru_cache(maxsize=2**15)
def _normal(spelled: str) -> str:
    return posixpath.normpath(spelled.replace("\\", "/"))


def _root(path: str, spelled: str) -> str:
    """The folder to search for an include to find this file, empty or with a slash at its end."""
    return as_spelled(path).removesuffix(spelled)
