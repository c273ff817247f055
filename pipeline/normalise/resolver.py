"""Deciding which project file an include names, if any."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from doxtrend.pipeline.diagnostics import Diagnostic
from doxtrend.pipeline.normalise.catalogue import Catalogue, spells
from doxtrend.pipeline.text import some


class Target(NamedTuple):
    name: str  # A project file's path, or an external's name as spelled.
    is_external: bool
    is_inferred: bool


class Resolver:
    def __init__(self, catalogue: Catalogue, project: str | None) -> None:
        self._by_key = catalogue.paths
        self._paths = set(catalogue.paths.values())
        self._project = (project or "").lower()
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        root = catalogue.root * catalogue.is_root_stripped
        for path in sorted(self._paths):
            parts = [*root, *path.split("/")]
            for start in range(len(parts)):
                self._by_ending["/".join(parts[start:])].append(path)
        self.ambiguities: dict[tuple[str, str], Diagnostic] = {}

    def resolve(self, includer: str, spelled: str, key: str | None, is_quoted: bool) -> Target:
        linked = self._by_key.get(key) if key else None
        if linked and spells(spelled, linked):
            return Target(linked, is_external=False, is_inferred=False)
        fits = self._fits(includer, spelled.replace("\\", "/"), is_quoted)
        if len(fits) == 1:
            return Target(fits[0], is_external=False, is_inferred=True)
        if fits:
            message = f"{spelled} could be {some(fits)}, so it counts as external."
            self.ambiguities[includer, spelled] = Diagnostic("ambiguous_include", includer, message)
        return Target(spelled, is_external=True, is_inferred=False)

    def resolve_listed(
        self, includer: str, spelled: str, key: str | None, is_quoted: bool
    ) -> Target:
        """Listings are linked by name alone, so among namesakes their link can be wrong."""
        target = self.resolve(includer, spelled, key, is_quoted)
        if target.is_external or len(self._by_ending[target.name.rpartition("/")[2]]) == 1:
            return target
        fits = self._fits(includer, spelled.replace("\\", "/"), is_quoted)
        if fits == [target.name]:
            return target
        return Target(fits[0] if len(fits) == 1 else target.name, False, is_inferred=True)

    def _fits(self, includer: str, spelled: str, is_quoted: bool) -> list[str]:
        folder, _, name = spelled.rpartition("/")
        namesakes = self._by_ending.get(name)
        if not namesakes:
            return []
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), spelled))
        if is_quoted and beside in self._paths:
            return [beside]
        fits = self._by_ending.get(posixpath.normpath(spelled).lstrip("/"), [])
        # Headers include each other as installed, <project/name.h>, from a folder of any name.
        is_installed_form = bool(folder) and folder.lower() == self._project
        return fits or (namesakes if is_installed_form else [])
