"""Deciding which project file an include names, if any."""

import posixpath
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    OTHER_PROJECT,
    ListedInclude,
    Observation,
)
from doxtrend.pipeline.ingest.doxygen.reconciling.catalogue import Catalogue, spells
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.languages import MODULE_SUFFIXES, file_name, stem, suffix
from doxtrend.pipeline.text.wording import abridged


class Resolved(NamedTuple):
    name: str  # A project file's path, or an external's name as spelled.
    is_external: bool
    is_inferred: bool


class Resolver:
    def __init__(
        self, catalogue: Catalogue, observations: list[Observation], project: str | None
    ) -> None:
        self._by_key = catalogue.paths
        self._observations = observations
        self._paths = set(catalogue.paths.values())
        self._project = (project or "").lower()
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        root = catalogue.root if catalogue.is_root_stripped else []
        for path in sorted(self._paths):
            parts = [*root, *path.split("/")]
            for start in range(len(parts)):
                self._by_ending["/".join(parts[start:])].append(path)
        self.ambiguities: dict[tuple[str, str], Diagnostic] = {}

    def resolve(self, includer: str, include: ListedInclude) -> Resolved:
        spelled = include.spelled
        external = Resolved(spelled, is_external=True, is_inferred=False)
        if include.target == OTHER_PROJECT:
            return external
        linked = self._by_key.get(include.target) if include.target else None
        is_linked = linked is not None and spells(spelled, linked)
        if not is_linked and (module := self._module(include, linked)):
            return Resolved(module, is_external=False, is_inferred=module != linked)
        if include.is_module:
            return external
        fits = [linked] if linked and is_linked else self._fits(includer, include)
        if spelled in STANDARD_HEADERS and not include.is_quoted:
            fits = [path for path in fits if self._hides_system_header(includer, spelled, path)]
        if len(fits) == 1:
            return Resolved(fits[0], is_external=False, is_inferred=not is_linked)
        if fits:
            self._note_ambiguity(includer, spelled, abridged(fits))
        return external

    def resolve_listed(self, includer: str, include: ListedInclude) -> Resolved:
        """Checks a listing's link, which can be wrong where two files have the same name."""
        target = self.resolve(includer, include)
        if target.is_external or self._is_alone(target.name):
            return target
        fits = self._fits(includer, include)
        if fits == [target.name]:
            return target
        return Resolved(fits[0] if len(fits) == 1 else target.name, False, is_inferred=True)

    def candidates(self, includer: str, include: ListedInclude) -> list[str]:
        """The files that an include may mean, if there are several."""
        spelled = include.spelled
        may_be_shared = spelled not in STANDARD_HEADERS and file_name(spelled) in self._shared_names
        fits = self._fits(includer, include) if may_be_shared else []
        return fits if len(fits) > 1 else []

    @cached_property
    def _shared_names(self) -> set[str]:
        return {file_name(path) for path in self._paths if not self._is_alone(path)}

    def _is_alone(self, path: str) -> bool:
        return len(self._by_ending[file_name(path)]) == 1

    def _fits(self, includer: str, include: ListedInclude) -> list[str]:
        spelled = include.spelled.replace("\\", "/")
        folder, _, name = spelled.rpartition("/")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), spelled))
        if include.is_quoted and beside in self._paths:
            return [beside]
        ending = posixpath.normpath(spelled).lstrip("/")
        if fits := self._by_ending.get(ending):
            return fits
        # Headers include each other as installed, <project/name.h>, from a folder of any name.
        if folder and folder.lower() == self._project and name in self._by_ending:
            return self._by_ending[name]
        # Code for Windows or macOS may spell a name in any case. <string.h> is still no String.h.
        if spelled in STANDARD_HEADERS or not (include.is_quoted or folder):
            return []
        fits = self._by_folded_ending.get(beside.lower()) if include.is_quoted else None
        return fits or self._by_folded_ending.get(ending.lower(), [])

    def _hides_system_header(self, includer: str, spelled: str, path: str) -> bool:
        """Doxygen takes <time.h> for any time.h. A compiler does if its folder is searched."""
        if path == includer:
            return True  # A wrapper of the system's header, which reconcile() reports.
        if not f"/{path}".endswith(f"/{spelled}"):
            return False
        folder = path.removesuffix(spelled)
        if not folder or folder in self._searched_folders:
            return True
        if not any(folder != root and folder.startswith(root) for root in self._searched_folders):
            self._note_ambiguity(includer, spelled, f"{path} or the system's")
        return False

    def _note_ambiguity(self, includer: str, spelled: str, candidates: str) -> None:
        message = f"{spelled} could be {candidates}, so it counts as external."
        self.ambiguities[includer, spelled] = Diagnostic("ambiguous_include", includer, message)

    def _module(self, include: ListedInclude, linked: str | None) -> str | None:
        """The interface of a C++20 module. XML does not tell an import from an include."""
        if include.is_quoted or include.spelled in STANDARD_HEADERS:
            return None
        if linked and suffix(linked) in MODULE_SUFFIXES:
            return linked
        return self._interfaces.get(include.spelled)

    @cached_property
    def _interfaces(self) -> dict[str, str]:
        named = {stem(p): p for p in sorted(self._paths) if suffix(p) in MODULE_SUFFIXES}
        return named | {
            o.listing.module: self._by_key[o.key or ""]
            for o in self._observations
            if o.listing and o.listing.module
        }

    @cached_property
    def _by_folded_ending(self) -> dict[str, list[str]]:
        folded: dict[str, list[str]] = defaultdict(list)
        for ending, paths in self._by_ending.items():
            folded[ending.lower()] += paths
        return folded

    @cached_property
    def _searched_folders(self) -> set[str]:
        """The include path, as far as includes that are not found beside their file show it."""
        found = set()
        for o in self._observations:
            beside = self._by_key[o.key or ""].rpartition("/")[0]
            for include in o.includes or ():
                path = self._by_key.get(include.target or "", "")
                if include.spelled not in STANDARD_HEADERS and path.endswith(include.spelled):
                    folder = path.removesuffix(include.spelled)
                    if not include.is_quoted or folder.rstrip("/") != beside:
                        found.add(folder)
                elif "/" in include.spelled and path == include.spelled:
                    found.add("")
        return found
