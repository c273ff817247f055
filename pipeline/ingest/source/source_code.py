"""A release that is source code, with the settings and the build that say how to read it."""

import os
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.ingest.fetching.lookup import Lookup
from doxtrend.pipeline.ingest.fetching.work_tree import checkout_of, tracked_locations
from doxtrend.pipeline.ingest.source.builds.compile_commands import (
    Command,
    database_file,
    read_compile_commands,
)
from doxtrend.pipeline.ingest.source.builds.layout import (
    CMakeFolders,
    build_folder,
    configured_folders,
    may_be_included,
)
from doxtrend.pipeline.model.tree import Glance, Member, Tree
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.urls import local_path

_SETTINGS = {"include", "exclude", "units", "include_paths", "defines", "undefines", "ask_compiler"}


class NamesWanted(NamedTuple):
    """Whose names a reading scans. They take longest to scan, and only advice needs them."""

    of_all: bool = True
    # A gate needs only the names of these files and of all that they reach.
    below: frozenset[str] | None = None
    # These files of a stored release lack their names. If it has no build, nothing else is read.
    lacking: frozenset[str] | None = None


@dataclass(frozen=True)
class SourceCode(Tree):
    code: Tree
    project: ProjectSettings
    commands: tuple[Command, ...]
    build_folder: str | None
    build_fingerprint: str
    cmake_folders: CMakeFolders | None
    is_at_hand: bool  # The release's code is on this machine.
    own_folders: tuple[str, ...]  # The code and its build lie in these. No program in them is run.

    def members(self) -> Iterator[Member]:
        return self.code.members()

    def glance(self) -> Glance:
        return self.code.glance()

    def settings(self) -> dict[str, object]:
        return self.project.model_dump(include=_SETTINGS)

    def recipe(self) -> object:
        return self.settings(), self.build_fingerprint


def as_source_code(
    releases: Mapping[str, Tree],
    search: Lookup,
    *,
    is_at_hand: bool = True,
    closed: Container[str] = (),
) -> dict[str, Tree]:
    """Pairs each release with its build. A change of the build leaves `closed` periods alone."""
    commands, folder, fingerprint, cmake = [], None, "", None
    own = [] if search.source.is_url else [str(search.path.absolute())]
    if given := search.source.compile_commands:
        database = database_file(local_path(given, search.home.root))
        commands = read_compile_commands(database)
        folder = build_folder(commands, database)
        cmake = configured_folders(folder)
        own += {command.directory for command in commands} - {"/"}
        beside = os.path.abspath(database.parent)  # noqa: PTH100
        if not any(Path(command.file).is_relative_to(beside) for command in commands):
            own.append(beside)
        fingerprint = digest(commands, cmake, _generated_files(commands, folder, search.home.root))
    return {
        name: SourceCode(
            tree,
            search.project,
            tuple(commands),
            folder,
            (given or "") if name in closed else fingerprint,
            cmake,
            is_at_hand,
            tuple(own),
        )
        for name, tree in releases.items()
    }


def _generated_files(commands: list[Command], build: str | None, home: Path) -> list[object]:
    """The size and time of each file that a unit may read from the disk, and not from a release."""
    checkouts = {checkout_of(Path(command.file).parent) for command in (commands[0], commands[-1])}
    tops = [top for top in (build, *checkouts) if top]
    searched = {f for c in commands for f in (*c.options.quote_folders, *c.options.folders)}
    # A folder that is searched may lie behind a link, as Bazel's do, which a walk does not follow.
    folders = sorted(f for f in {*tops, *searched} if any(Path(f).is_relative_to(t) for t in tops))
    tracked = {path for top in checkouts if top for path in tracked_locations(Path(top))}
    found: list[object] = []
    seen = {str(home)}
    for folder, inner, names in (
        step for top in folders if top not in seen for step in os.walk(top)
    ):
        seen.add(folder)
        inner[:] = sorted(n for n in inner if n[0] != "." and f"{folder}/{n}" not in seen)
        for path in (f"{folder}/{name}" for name in sorted(names) if name[0] != "."):
            if path not in tracked and may_be_included(path):
                stat = Path(path).stat()
                found.append((path, stat.st_size, stat.st_mtime_ns))
    return found
