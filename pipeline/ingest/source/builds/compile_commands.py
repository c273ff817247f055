"""What a compile_commands.json tells: each compilation, with its flags and its target."""

import json
import posixpath
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from doxtrend.pipeline.cpp.lexing import as_utf_8
from doxtrend.pipeline.cpp.preprocessor.options import Options
from doxtrend.pipeline.cpp.words import CPP, C
from doxtrend.pipeline.ingest.source.builds.options import (
    absolute,
    is_like_msvc,
    is_named_like_a_compiler,
    read_flags,
    split_at_compiler,
)
from doxtrend.pipeline.model.languages import is_c_family, is_header
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.system.errors import UsageError

_TARGET = re.compile(r"/CMakeFiles/([^/]+)\.dir/|/([^/]+)\.p/|/_objs/([^/]+)/")
# Under a plan of `speedup`, a target of this suffix lists the plain commands of the real one.
_LISTING = re.compile(r"\.doxtrend\d*$")
_WINDOWS_WORD = re.compile(r'(?:\\"|[^\s"]|"(?:\\"|[^"])*")+')
_PLAIN_COMMAND = re.compile(r"[^\\\"']*")
_MAX_RESPONSE_NESTING = 10


class Command(NamedTuple):
    file: str  # The file's path is absolute, as are the other paths.
    directory: str
    options: Options
    output: str | None
    is_of_a_header: bool  # The command makes a precompiled header, and so is no unit.
    missing_files: tuple[str, ...]  # The response files that could not be read.
    arguments: tuple[str, ...]  # Response files in the arguments are expanded.
    target: str | None

    @property
    def configuration(self) -> str | None:
        """Returns the configuration's name, in a build with several, such as Debug and Release."""
        return dict(self.options.macros).get("CMAKE_INTDIR")


def target_in(output: str) -> str | None:
    """Returns the target that CMake, Meson or Bazel names in the path of an object."""
    found = _TARGET.findall(output)
    return _LISTING.sub("", "".join(found[-1])) if found else None


def database_file(path: Path) -> Path:
    return path / "compile_commands.json" if path.is_dir() else path


def read_compile_commands(path: Path) -> list[Command]:
    """Reads a compilation database, and runs none of its commands."""
    path = database_file(path)
    try:
        commands = [_command(entry, path.parent) for entry in json.loads(path.read_bytes())]
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist") from None
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        reason = f"an entry lacks {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{path} is not a compilation database: {reason}") from None
    if found := list(filter(None, commands)):
        return _with_distinct_targets(found)
    raise UsageError(f"{path} lists no compilation of C or C++")


def of_one_configuration(
    commands: Sequence[Command], built: Sequence[Command] = ()
) -> list[Command]:
    """Keeps the commands of one configuration, such as Debug: the first built, or listed."""
    first = next((one.configuration for one in (*built, *commands) if one.configuration), None)
    return [command for command in commands if command.configuration in (first, None)]


def _with_distinct_targets(commands: list[Command]) -> list[Command]:
    """Where targets in several folders have one name, each gets its folder before that."""
    folders = {command: _folder_of_target(command.output or "") for command in commands}
    homes = defaultdict(set)
    for command, folder in folders.items():
        homes[command.target].add(folder)
    renamed = []
    for command, folder in folders.items():
        if command.target and len(homes[command.target]) > 1:
            own = posixpath.relpath(folder, posixpath.commonpath(homes[command.target]))
            command = command._replace(target=posixpath.normpath(f"{own}/{command.target}"))
        renamed.append(command)
    return renamed


def _folder_of_target(output: str) -> str:
    marks = list(_TARGET.finditer(output))
    return (output[: marks[-1].start()] if marks else "") or "/"


def _command(entry: dict[str, Any], beside: Path) -> Command | None:
    directory = absolute(str(beside.absolute()), entry["directory"])
    file = absolute(directory, entry["file"])
    is_of_windows = directory[2:3] == ":"
    arguments = entry.get("arguments") or _words(entry["command"], is_of_windows)
    # Bear also records the second process that clang starts for each file.
    if not is_c_family(file) or not arguments or "-cc1" in arguments:
        return None
    missing: list[str] = []
    arguments = list(_with_responses(arguments, directory, is_like_msvc(arguments), missing, 0))
    options, output, is_of_a_header = read_flags(arguments, directory, file)
    output = output or (absolute(directory, entry["output"]) if entry.get("output") else None)
    is_of_a_header |= (output or "").endswith((".gch", ".pch"))
    if not is_of_a_header and (is_header(file) or not _compiles(arguments)):
        return None
    written = tuple(missing), tuple(arguments), target_in(output or "")
    return Command(file, directory, options, output, is_of_a_header, *written)


def _compiles(arguments: list[str]) -> bool:
    """Tells a compiler's command from other tools', which `ninja -t compdb` lists too."""
    _, program, words = split_at_compiler(arguments)
    is_known = is_named_like_a_compiler(program) or is_like_msvc(arguments)
    return is_known or not {"-c", "/c", "--compile", "-dc"}.isdisjoint(words)


def _words(text: str, is_of_windows: bool) -> list[str]:
    """Splits a command into words, by the rules of a POSIX shell or of Windows."""
    if _PLAIN_COMMAND.fullmatch(text):
        return text.split()
    words = [re.sub(r'\\(")|"', r"\1", word) for word in _WINDOWS_WORD.findall(text)]
    return words if is_of_windows or is_like_msvc(words) else shlex.split(text)


def _with_responses(
    arguments: list[str], directory: str, is_of_windows: bool, missing: list[str], nesting: int
) -> Iterator[str]:
    words = iter(arguments)
    for word in words:
        name = next(words, "") if word == "--options-file" else word.removeprefix("@")
        if name == word:
            yield word
            continue
        path = Path(absolute(directory, name))
        if path.is_file() and nesting < _MAX_RESPONSE_NESTING:
            inner = _words(as_utf_8(path.read_bytes()).decode(), is_of_windows)
            yield from _with_responses(inner, directory, is_of_windows, missing, nesting + 1)
        elif path.suffix != ".modmap":  # CMake writes that while it builds, with no macro in it.
            missing.append(name)


def with_targets(commands: Iterable[Command], root: str) -> list[Command]:
    """Gives each command a target, also where the build names none. `root` is the checkout."""
    every = list(commands)
    names = _names_for_targets([c for c in every if not c.target and not c.is_of_a_header], root)
    return [c if c.target else c._replace(target=names.get(c.options)) for c in every]


def _names_for_targets(commands: list[Command], root: str) -> dict[Options, str]:
    """Makes a target of the units that share their flags, and names it after their folder."""
    files = grouped((command.options, posixpath.dirname(command.file)) for command in commands)
    names, taken = {}, Counter[str]()
    for options, folders in sorted(files.items(), key=lambda one: (-len(one[1]), one[1])):
        folder = f"{posixpath.commonpath(folders)}/"
        place = folder.removeprefix(root).rstrip("/") if folder.startswith(root) else ""
        name = (
            f"{CPP if options.is_cpp else C} in {place}" if place else CPP if options.is_cpp else C
        )
        taken[name] += 1
        names[options] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return names
