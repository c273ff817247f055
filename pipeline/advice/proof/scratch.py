"""A copy of a checkout and of what its builds have generated, in which the commands run.

Every file keeps its absolute path below one folder, so relative paths in the commands stay right.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from doxtrend.pipeline.advice.proof.processes import Processes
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
from doxtrend.pipeline.model.languages import is_c_family
from doxtrend.pipeline.system.errors import InputError, UsageError


@contextmanager
def scratch_copy(checkout: Path, databases: Sequence[Path]) -> Iterator["Scratch"]:
    """Leaving ends every compiler that still runs, and removes the copy."""
    with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
        scratch = Scratch(Path(folder), checkout, databases)
        try:
            yield scratch
        finally:
            scratch.processes.stop()


class Scratch:
    def __init__(self, folder: Path, checkout: Path, databases: Sequence[Path]) -> None:
        """`folder` is empty."""
        self.processes = Processes()
        self.folder, self._mirror = folder.resolve(), f"{folder.resolve()}/files"
        self._checkout = checkout.resolve()
        self.builds: list[list[Command]] = []  # Each database has its commands.
        self.files: list[str] = []  # These are the locations of all that was copied.
        self._real: Callable[[Path | str], str] = cache(os.path.realpath)
        self._edited: dict[str, bytes] = {}
        names = [str(Path(file).relative_to(self._checkout)) for file in _files_in(self._checkout)]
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
        self.root = self._mirror + self._roots[0]
        self._originals = sorted({*roots, *builds}, key=len, reverse=True)
        starts = "|".join(map(re.escape, self._originals))
        self._original = re.compile(rf"(?:^-[\w-]+|(?<![\w./-]))(?P<path>{starts})(?![\w.+-])")
        self.commands = [command for commands in self.builds for command in commands]
        self._copy_all(names, builds)
        for directory in {command.directory for command in self.commands}:
            Path(self._mirror + directory).mkdir(parents=True, exist_ok=True)
        self._link_the_surroundings()

    def moved(self, text: str) -> str:
        """Replaces each path into the checkout or a build with its path in the copy."""
        return self._original.sub(
            lambda found: found[0].removesuffix(found["path"]) + self._mirror + found["path"], text
        )

    def original(self, name: str) -> str:
        """Returns where the builds have a file of the checkout."""
        return f"{self._roots[0]}/{name}"

    def working_folder(self, command: Command) -> Path:
        return Path(self._mirror + command.directory)

    def confined(self, path: str, folder: Path) -> str:
        """Returns a path that a compiler may write to, and that has what the given one has."""
        moved = self.moved(path)
        real = Path(self._real(folder / moved))
        if real.is_relative_to(self.folder) or real == Path(os.devnull):
            return moved
        stand_in = Path(f"{self.folder}/outside{real}")
        stand_in.parent.mkdir(parents=True, exist_ok=True)
        if real.is_dir():
            stand_in.mkdir(exist_ok=True)
        elif real.is_file():
            shutil.copyfile(real, stand_in)
        return str(stand_in)

    def name_of(self, location: Path) -> str | None:
        """Returns the name in the checkout of a file of the copy."""
        real = self._real(location)
        return real.removeprefix(f"{self.root}/") if real.startswith(f"{self.root}/") else None

    def is_in_the_checkout(self, location: Path) -> bool:
        """Whether a compiler has left the copy, and read a file that the edits do not reach."""
        real = self._real(location)
        tops = tuple(f"{self._real(top)}/" for top in (str(self._checkout), *self._roots))
        return real.startswith(tops) and not real.startswith(f"{self.folder}/")

    def edit(self, texts: dict[str, bytes]) -> None:
        """Gives these files of the checkout these texts, and every other file its own."""
        for name in self._edited.keys() | texts.keys():
            if texts.get(name) != self._edited.get(name):
                copy = Path(
                    self.root, (self._checkout / name).resolve().relative_to(self._checkout)
                )
                copy.unlink()  # If it were a link, writing would change a file outside the copy.
                copy.write_bytes(
                    texts[name] if name in texts else (self._checkout / name).read_bytes()
                )
        self._edited = texts

    def _copy_all(self, names: list[str], builds: set[str]) -> None:
        Path(self.root).mkdir(parents=True)
        for other in self._roots[1:]:  # The builds were made for several checkouts.
            Path(self._mirror + other).parent.mkdir(parents=True, exist_ok=True)
            if not Path(self._mirror + other).exists():
                Path(self._mirror + other).symlink_to(self.root)
        copies = {file: self._mirror + file for build in builds for file in _files_in(Path(build))}
        wanted = {target: file for file, target in copies.items()}
        wanted |= {f"{self.root}/{name}": str(self._checkout / name) for name in names}
        # Links come last, so that no file is written through one.
        for target in sorted(wanted, key=lambda target: Path(wanted[target]).is_symlink()):
            self._copy(Path(wanted[target]), Path(target))
        self.files = [target for target in wanted if Path(target).is_file()]

    def _link_the_surroundings(self) -> None:
        """A path such as checkout/../library must still lead to the real library."""
        tops = [Path(top) for top in self._originals]
        folders = {*tops, *(Path(command.directory) for command in self.commands)}
        around = {above for folder in folders for above in folder.parents}
        for above in (one for one in around if not any(map(one.is_relative_to, tops))):
            with suppress(OSError):  # A folder that cannot be listed shows nothing.
                for entry in above.iterdir():
                    link = Path(f"{self._mirror}{entry}")
                    if not os.path.lexists(link) and (entry.is_dir() or is_c_family(entry.name)):
                        link.symlink_to(entry)

    def _copy(self, file: Path, copy: Path) -> None:
        if not copy.parent.resolve().is_relative_to(self._mirror):
            return  # A link above it leads out of the copy.
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.is_symlink():
            real = file.resolve()
            is_own = real.is_relative_to(self._checkout)
            inside = Path(self.root, real.relative_to(self._checkout)) if is_own else None
            if not os.path.lexists(copy):
                copy.symlink_to(inside or self.moved(str(real)))
        elif file.is_dir():  # Even an empty one counts, in a path such as build/src/../include.
            copy.mkdir(exist_ok=True)
        elif is_c_family(file.name):  # A unity file includes its sources by their absolute paths.
            text = file.read_bytes()
            is_naming = any(os.fsencode(folder) in text for folder in self._originals)
            copy.write_bytes(os.fsencode(self.moved(os.fsdecode(text))) if is_naming else text)
        else:
            shutil.copyfile(file, copy)


def _build_folders(commands: list[Command], build: str | None, root: str) -> set[str]:
    """A folder above the checkout may hold anything, so then only the commands' own count."""
    if build and (build == root or not Path(root).is_relative_to(build)):
        return {build}
    searched = (f for c in commands for f in (c.directory, *c.options.folders))
    near = (folder for folder in searched if build and Path(folder).is_relative_to(build))
    own = {*near, *(command.directory for command in commands)}
    return {folder for folder in own if not Path(root).is_relative_to(folder)}


def _files_in(top: Path) -> Iterator[str]:
    """Yields the files that a unit may read, and every folder and link."""
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if name not in (".git", ".hg", ".svn")]
        for location in (f"{folder}/{name}" for name in (*inner, *names)):
            if Path(location).is_symlink() or Path(location).is_dir() or may_be_included(location):
                yield location
