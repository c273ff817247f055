"""A checkout and what its builds have generated, in a sandbox where their commands can run."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from doxtrend.pipeline.ingest.source.builds.compile_commands import (
    Command,
    database_file,
    read_compile_commands,
)
from doxtrend.pipeline.ingest.source.builds.layout import (
    build_folder,
    checkout_root,
    may_be_included,
)
from doxtrend.pipeline.system.errors import InputError, UsageError
from doxtrend.pipeline.toolchain.sandbox import Sandbox


class CommandCopy:
    def __init__(self, sandbox: Sandbox, checkout: Path, databases: Sequence[Path]) -> None:
        self.sandbox, self._checkout = sandbox, checkout.resolve()
        self.builds: list[list[Command]] = []  # Each database has its commands.
        self._real: Callable[[Path | str], str] = cache(os.path.realpath)
        self._edited: dict[str, bytes] = {}
        files = filter(may_be_included, map(str, self._checkout.rglob("*")))
        names = [file.removeprefix(f"{self._checkout}/") for file in files]
        roots, builds = set(), set()
        for database in map(database_file, databases):
            commands = read_compile_commands(database)
            self.builds.append(commands)
            try:
                roots.add(root := checkout_root([c.file for c in commands], names).rstrip("/"))
            except InputError as error:
                raise UsageError(f"{checkout} does not fit {database}: {error}.") from None
            builds |= _build_folders(commands, build_folder(commands, database), root)
        self._roots = sorted(roots)
        self.root = sandbox.inside(self._roots[0])
        self.commands = [command for commands in self.builds for command in commands]
        sandbox.stand_in_for({*roots, *builds})
        self.root.mkdir(parents=True)
        for other in map(sandbox.inside, self._roots[1:]):  # The builds have several checkouts.
            other.parent.mkdir(parents=True, exist_ok=True)
            if not other.exists():
                other.symlink_to(self.root)
        places = [*((Path(b), sandbox.inside(b)) for b in builds), (self._checkout, self.root)]
        self.files = {f for top, place in places for f in sandbox.copy(top, place, _may_be_read)}
        sandbox.link_the_surroundings(command.directory for command in self.commands)

    def name_of(self, location: Path) -> str | None:
        """Returns the name in the checkout of a file of the copy."""
        real = self._real(location)
        return real.removeprefix(f"{self.root}/") if real.startswith(f"{self.root}/") else None

    def is_in_the_checkout(self, location: Path) -> bool:
        """Whether a compiler has left the copy, and read a file that the edits do not reach."""
        real = self._real(location)
        tops = tuple(f"{self._real(top)}/" for top in (str(self._checkout), *self._roots))
        return real.startswith(tops) and not real.startswith(f"{self.sandbox.folder}/")

    def edit(self, texts: dict[str, bytes]) -> None:
        """Gives these files of the checkout these texts, and every other file its own."""
        for name in self._edited.keys() | texts.keys():
            if texts.get(name) != self._edited.get(name):
                original = self._checkout / name
                copy = self.root / original.resolve().relative_to(self._checkout)
                copy.unlink()  # If it were a link, writing would change a file outside the copy.
                copy.write_bytes(texts[name] if name in texts else original.read_bytes())
        self._edited = texts


def _build_folders(commands: list[Command], build: str | None, root: str) -> set[str]:
    """Returns the build folders to copy. Above the checkout, only the commands' own count."""
    if build and (build == root or not Path(root).is_relative_to(build)):
        return {build}
    searched = (f for c in commands for f in (c.directory, *c.options.folders))
    near = (folder for folder in searched if build and Path(folder).is_relative_to(build))
    own = {*near, *(command.directory for command in commands)}
    return {folder for folder in own if not Path(root).is_relative_to(folder)}


def _may_be_read(path: Path) -> bool:
    """Tells whether a compiler may need a path. Even an empty folder counts, as in a/../b."""
    if path.name in (".git", ".hg", ".svn"):
        return False
    return path.is_symlink() or path.is_dir() or may_be_included(str(path))
