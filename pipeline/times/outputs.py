"""Telling which source and which target an object file belongs to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.ingest.source.builds.compile_commands import (
    Command,
    of_one_configuration,
    read_compile_commands,
    target_in,
    with_targets,
)
from doxtrend.pipeline.ingest.source.builds.layout import checkout_root
from doxtrend.pipeline.ingest.source.builds.options import absolute
from doxtrend.pipeline.model.languages import file_name, is_header, is_source
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.system.errors import InputError

_OBJECT = re.compile(r"\.(?:o|obj|json|[gp]ch)$")
_TRACE_FLAG = "-ftime-trace="
_FOLDER_OF_A_TARGET = re.compile(r"CMakeFiles/[^/]+\.dir/|[^/]+\.p/|(?:\.\.|__)[/_]")


class BuiltFrom(NamedTuple):
    path: str
    target: str | None
    is_a_header: bool = False  # The build precompiles it. The release need not have it.


def stem_of(output: str) -> str:
    """Returns the name that an object and its trace share."""
    return _OBJECT.sub("", posixpath.normpath(output.replace("\\", "/")))


class Outputs:
    """Maps objects to sources, by compile_commands.json or else by the object's path."""

    def __init__(self, folder: Path, paths: Collection[str], made: Collection[str]) -> None:
        """`paths` are those of the release. `made` has the stems that the folder has times of."""
        # For each trace that a flag sends elsewhere, the stems of the compilations that write it.
        self.moved_traces: dict[Path, list[str]] = defaultdict(list)
        self.root: str | None = None  # The build was made for the checkout there.
        self.directory = str(folder.resolve())  # The commands ran there.
        self.expected: dict[str, BuiltFrom] | None = None
        self._by_ending = grouped((_last_word(path), path) for path in filter(is_source, paths))
        if (folder / "compile_commands.json").is_file():
            self._read_commands(folder, paths, made)

    def of(self, output: str) -> BuiltFrom | None:
        """Finds the unit that an output in the build folder is compiled from, if any."""
        stem = stem_of(output)
        if self.expected is not None:
            return self.expected.get(stem)
        target = target_in(f"/{stem}")
        if output.endswith((".gch", ".pch")) or (output.endswith(".json") and is_header(stem)):
            return BuiltFrom(f"generated/{stem}", target, is_a_header=True)
        # Meson writes src/a.cpp as src_a.cpp, and make may drop the suffix.
        whole = _flat(_FOLDER_OF_A_TARGET.sub("", stem))
        tail = _flat(_FOLDER_OF_A_TARGET.split(stem)[-1])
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

    def _read_commands(self, folder: Path, paths: Collection[str], made: Collection[str]) -> None:
        commands = read_compile_commands(folder)
        try:
            self.root = root = checkout_root([c.file for c in commands], paths)
        except InputError:
            raise InputError(
                f"it has none of the files that were built, such as {commands[0].file}"
            ) from None
        self.directory = _where_it_was(folder, commands, made)
        built = [command for command in commands if _stem(command, self.directory) in made]
        self.expected = {}
        for command in with_targets(of_one_configuration(commands, built), root):
            stem = _stem(command, self.directory)
            # CMake compiles an empty cmake_pch.hxx.cxx, and forces the header into that.
            file = re.sub(r"(cmake_pch\.h\w*)\.c\w*$", r"\1", command.file)
            path = file.removeprefix(root)
            if path not in paths:
                path = f"generated/{posixpath.relpath(file, self.directory)}"
            if command.is_of_a_header or path in paths:
                self.expected[stem] = BuiltFrom(path, command.target, command.is_of_a_header)
            if trace := _moved_trace(command, stem):
                if Path(trace).is_relative_to(self.directory):
                    trace = str(folder / Path(trace).relative_to(self.directory))
                self.moved_traces[Path(trace)].append(stem)


def _where_it_was(folder: Path, commands: list[Command], made: Collection[str]) -> str:
    """The folder as the commands spell it. They may name a link to it, or its place before a move.

    With make, they run in its subfolders.
    """
    top = Path(posixpath.commonpath([command.directory for command in commands]))
    places = [top, *top.parents]
    same = (place for place in places if place.resolve() == folder.resolve())
    fitting = (p for p in places if any(_stem(command, str(p)) in made for command in commands))
    return str(next(same, None) or next(fitting, top))


def _stem(command: Command, directory: str) -> str:
    output = command.output or absolute(command.directory, f"{Path(command.file).stem}.o")
    return stem_of(posixpath.relpath(output, directory))


def _moved_trace(command: Command, stem: str) -> str | None:
    """Returns where -ftime-trace=PLACE puts a trace. PLACE may be a file or a folder."""
    given = [word for word in command.arguments if word.startswith(_TRACE_FLAG)]
    if not given:
        return None
    place = absolute(command.directory, given[-1].removeprefix(_TRACE_FLAG))
    is_a_file = place.endswith(".json") or Path(place).is_file()
    return place if is_a_file else f"{place}/{file_name(stem)}.json"


def _flat(path: str) -> str:
    return f"_{path}".replace("/", "_")


def _last_word(path: str) -> str:
    return file_name(path).partition(".")[0].rpartition("_")[2]
