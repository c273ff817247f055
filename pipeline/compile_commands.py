"""What a compile_commands.json tells: each unit, with its include paths and macros."""

import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.system.errors import UsageError

# Flags with a value, joined to them or as the next argument.
_VALUED = ("-isystem", "-iquote", "-idirafter", "-I", "-D", "-U", "-std=")


class Command(NamedTuple):
    file: str  # Absolute, as are the folders.
    directory: str
    flags: tuple[tuple[str, str], ...]

    def values(self, *flags: str) -> list[str]:
        return [value for flag, value in self.flags if flag in flags]


def read_compile_commands(path: Path) -> list[Command]:
    """No command in it is ever run."""
    path = path / "compile_commands.json" if path.is_dir() else path
    try:
        commands = [_command(entry, path.parent) for entry in json.loads(path.read_bytes())]
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist") from None
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        reason = f"an entry lacks {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{path} is not a compilation database: {reason}") from None
    if not commands:
        raise UsageError(f"{path} lists no file")
    return commands


def _command(entry: dict[str, str], beside: Path) -> Command:
    directory = os.path.normpath(beside / entry["directory"])
    arguments = entry.get("arguments") or shlex.split(entry["command"])
    file = os.path.normpath(Path(directory, entry["file"]))
    return Command(file, directory, tuple(_flags(iter(arguments), directory)))


def _flags(arguments: Iterator[str], directory: str) -> Iterator[tuple[str, str]]:
    for argument in arguments:
        if flag := next(filter(argument.startswith, _VALUED), None):
            value = argument.removeprefix(flag) or next(arguments, "")
            is_folder = flag.startswith(("-I", "-i"))
            yield flag, os.path.normpath(Path(directory, value)) if is_folder else value
