"""Telling which source and which target an object file belongs to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.ingest.source.builds.compile_commands import read_compile_commands, target_in
from doxtrend.pipeline.ingest.source.builds.layout import checkout_root
from doxtrend.pipeline.ingest.source.builds.options import absolute
from doxtrend.pipeline.model.languages import file_name, is_source
from doxtrend.pipeline.system.errors import InputError

_OBJECT = re.compile(r"\.(?:o|obj|json)$")
_PRECOMPILED = re.compile(r"\.[gp]ch$|cmake_pch\.\w+$")
_FOLDER_OF_A_TARGET = re.compile(r"CMakeFiles/[^/]+\.dir/|[^/]+\.p/|(?:\.\.|__)[/_]")


class BuiltFrom(NamedTuple):
    path: str | None  # It is None for a precompiled header.
    target: str | None


def stem_of(output: str) -> str:
    """An object and its trace differ only in their last suffix."""
    return _OBJECT.sub("", posixpath.normpath(output.replace("\\", "/")))


class Outputs:
    """compile_commands.json tells, if the folder has one. Otherwise the path of the object does."""

    def __init__(self, folder: Path, paths: Collection[str]) -> None:
        """`paths` are those of the release."""
        self.root: str | None = None  # The build was made for the checkout there.
        self.directory = str(folder.resolve())  # The commands ran there.
        self.expected: dict[str, BuiltFrom] | None = None
        self._by_ending = defaultdict(list)
        for path in filter(is_source, paths):
            self._by_ending[_last_word(path)].append(path)
        if (folder / "compile_commands.json").is_file():
            self._read_commands(folder, paths)

    def of(self, stem: str) -> BuiltFrom | None:
        """`stem` starts at the build folder. Returns None for what is no unit of the release."""
        if self.expected is not None:
            return self.expected.get(stem)
        target = target_in(f"/{stem}")
        if _PRECOMPILED.search(stem):
            return BuiltFrom(None, target)
        # Meson writes src/a.cpp as src_a.cpp, and make may drop the suffix.
        whole, tail = (
            _flat(_FOLDER_OF_A_TARGET.sub("", stem)),
            _flat(_FOLDER_OF_A_TARGET.split(stem)[-1]),
        )
        has_suffix = is_source(stem)
        named = {
            path: _flat(path if has_suffix else path.rpartition(".")[0])
            for path in self._by_ending[_last_word(stem)]
        }
        fits = [path for path, name in named.items() if name == whole]
        fits = fits or [path for path, name in named.items() if name == tail]
        fits = fits or [
            path for path, name in named.items() if name.endswith(tail) or whole.endswith(name)
        ]
        return BuiltFrom(fits[0], target) if len(fits) == 1 else None

    def _read_commands(self, folder: Path, paths: Collection[str]) -> None:
        commands = read_compile_commands(folder)
        try:
            self.root = root = checkout_root([c.file for c in commands], paths)
        except InputError:
            raise InputError(
                f"it has none of the files that were built, such as {commands[0].file}"
            ) from None
        top = posixpath.commonpath([command.directory for command in commands])
        # The folder may have been moved since, or copied from another machine.
        self.directory = self.directory if Path(top).is_relative_to(self.directory) else top
        self.expected = {}
        for command in commands:
            path = command.file.removeprefix(root)
            if path not in paths:
                path = f"generated/{posixpath.relpath(command.file, self.directory)}"
            made = command.output or absolute(command.directory, f"{Path(command.file).stem}.o")
            if command.is_of_a_header or path in paths:
                stem = stem_of(posixpath.relpath(made, self.directory))
                self.expected[stem] = BuiltFrom(
                    None if command.is_of_a_header else path, command.target
                )


def _flat(path: str) -> str:
    return f"_{path}".replace("/", "_")


def _last_word(path: str) -> str:
    return file_name(path).partition(".")[0].rpartition("_")[2]
