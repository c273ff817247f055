"""The scratch copy in which every trial runs.

Each file keeps its absolute path below one folder, so that relative paths stay right.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from doxtrend.pipeline.model.languages import is_c_family
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.toolchain.processes import Processes


@contextmanager
def new_sandbox() -> Iterator["Sandbox"]:
    """Makes a sandbox. At the exit, it ends every program in it, and removes it."""
    with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
        sandbox = Sandbox(Path(folder).resolve())
        try:
            yield sandbox
        finally:
            sandbox.processes.stop()


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.folder, self.processes = folder, Processes(folder)
        self.mirror = f"{folder}/files"
        self.outside = f"{folder}/outside"  # What a build would write elsewhere goes below this.
        self._originals: list[str] = []

    def stand_in_for(self, folders: Iterable[str]) -> None:
        """Makes the copy take the place of these folders in every path from now on."""
        self._originals = sorted(folders, key=len, reverse=True)
        starts = "|".join(map(re.escape, self._originals))
        self._original = re.compile(rf"(?:^-[\w-]+|(?<![\w./-]))(?P<path>{starts})(?![\w.+-])")

    def inside(self, original: Path | str) -> Path:
        return Path(f"{self.mirror}{original}")

    def moved(self, text: str) -> str:
        """Replaces each path into one of the original folders with its path in the copy."""
        return self._original.sub(
            lambda found: found[0].removesuffix(found["path"]) + self.mirror + found["path"], text
        )

    def shown(self, text: str) -> str:
        """Gives a message of a build the paths that the user knows."""
        return text.replace(self.mirror, "").replace(self.outside, "")

    def copy(self, top: Path, place: Path, is_wanted: Callable[[Path], bool]) -> list[Path]:
        """Returns the copies of the files. Sockets and pipes stay behind."""
        copies, links = [], []
        try:
            for folder, inner, names in os.walk(top):
                target = place / Path(folder).relative_to(top)
                target.mkdir(parents=True, exist_ok=True)
                paths = (Path(folder, name) for name in (*inner, *names))
                wanted = [path for path in paths if path != self.folder and is_wanted(path)]
                inner[:] = set(inner).intersection(path.name for path in wanted)
                for path in wanted:
                    if path.is_symlink():
                        links.append((target / path.name, path.resolve()))
                    elif path.is_file():
                        copies.append(self._copy_file(path, target / path.name))
        except OSError as error:
            raise DoxtrendError(
                f"Cannot copy {top} to {self.folder.parent}: {error.strerror}: {error.filename}."
                " The variable TMPDIR can name another folder for the copy."
            ) from None
        # Links come last, so that no file is written through one.
        for link, real in (one for one in links if not os.path.lexists(one[0])):
            is_own = real.is_relative_to(top.resolve())
            own = place / real.relative_to(top.resolve()) if is_own else None
            link.symlink_to(own or self.moved(str(real)))
        return copies + [link for link, _ in links if link.is_file()]

    def link_the_surroundings(self, working_folders: Iterable[str] = ()) -> None:
        """Links what lies around the copy, so that checkout/../library still leads there."""
        tops = [Path(top) for top in self._originals]
        folders = {*tops, *map(Path, working_folders)}
        for folder in folders:
            self.inside(folder).mkdir(parents=True, exist_ok=True)
        around = {above for folder in folders for above in folder.parents}
        for above in (one for one in around if not any(map(one.is_relative_to, tops))):
            with suppress(OSError):  # A folder that cannot be listed shows nothing.
                for entry in above.iterdir():
                    if not os.path.lexists(link := self.inside(entry)):
                        link.symlink_to(entry)

    def confined(self, path: str, folder: Path) -> str:
        """Returns a path that a compiler may write to, and that has what the given one has."""
        moved = self.moved(path)
        real = (folder / moved).resolve()
        if real.is_relative_to(self.folder) or real == Path(os.devnull):
            return moved
        stand_in = Path(f"{self.outside}{real}")
        stand_in.parent.mkdir(parents=True, exist_ok=True)
        if real.is_dir():
            stand_in.mkdir(exist_ok=True)
        elif real.is_file():
            shutil.copyfile(real, stand_in)
        return str(stand_in)

    def _copy_file(self, file: Path, copy: Path) -> Path:
        """Copies a file, and moves the absolute paths in it, as generated code may have."""
        copy.unlink(missing_ok=True)
        text = os.fsdecode(file.read_bytes()) if is_c_family(file.name) else ""
        if any(folder in text for folder in self._originals):
            copy.write_bytes(os.fsencode(self.moved(text)))
        else:
            shutil.copy2(file, copy)
        return copy
