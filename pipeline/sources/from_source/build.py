"""Fitting a compile_commands.json, which was written for one checkout, to any release."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.compile_commands import Command
from doxtrend.pipeline.model.languages import file_name, is_source
from doxtrend.pipeline.sources.from_source.code import CodeFile, find
from doxtrend.pipeline.system.errors import InputError

_GENERATED = "generated"  # The folder for generated headers that lie outside the checkout.
_STANDARDS = {"98": 199711, "03": 199711, "11": 201103, "14": 201402, "17": 201703, "20": 202002}
_STANDARDS |= {"0x": 201103, "1y": 201402, "1z": 201703, "2a": 202002, "23": 202302, "2b": 202302}


class Build(NamedTuple):
    include_paths: list[str]
    defines: list[str]
    units: list[str] | None = None
    generated: dict[str, CodeFile] = {}  # noqa: RUF012 - It is never changed.
    is_order_known: bool = False  # Every unit has the same include paths.


def fit_build(commands: list[Command], files: dict[str, CodeFile]) -> Build:
    root = _checkout(commands, files)
    commands = [command for command in commands if command.file.removeprefix(root) in files]
    searches = dict.fromkeys(tuple(c.values("-I", "-iquote", "-isystem")) for c in commands)
    folders = [folder for search in searches for folder in search]
    build_folder = os.path.commonpath([command.directory for command in commands])
    places = {}  # The folders on disk, by their path in the release.
    for folder in dict.fromkeys(folders):
        if f"{folder}/".startswith(root):
            places[f"{folder}/".removeprefix(root).rstrip("/")] = Path(folder)
        elif Path(folder).is_relative_to(build_folder):
            inner = Path(_GENERATED, Path(folder).relative_to(build_folder))
            places[inner.as_posix()] = Path(folder)
    units = sorted({command.file.removeprefix(root) for command in commands})
    return Build(
        list(places), _defines(commands), units, _generated(places, files), len(searches) == 1
    )


def stamp_of_generated(commands: list[Command]) -> list[tuple[str, int, int]]:
    """The headers that a build folder has now, so that a change of one is seen."""
    folders = {
        Path(folder)
        for command in commands
        for folder in command.values("-I", "-iquote", "-isystem")
        if Path(folder).is_relative_to(command.directory)
        and not Path(command.file).is_relative_to(command.directory)
    }
    headers = sorted({path for folder in folders for path in folder.rglob("*.h*")})
    return [(str(p), s.st_size, s.st_mtime_ns) for p in headers if p.is_file() and (s := p.stat())]


def _checkout(commands: list[Command], files: Collection[str]) -> str:
    """The folder that makes most of the commands' files paths of this release."""
    by_name = defaultdict(list)
    for path in filter(is_source, files):
        by_name[file_name(path)].append(path)
    votes = Counter(
        command.file.removesuffix(path)
        for command in commands
        for path in by_name[file_name(command.file)]
        if command.file.endswith(f"/{path}")
    )
    if not votes:
        raise InputError(f"it has none of the files in the compile commands ({commands[0].file})")
    return min(votes, key=lambda root: (-votes[root], len(root)))


def _defines(commands: list[Command]) -> list[str]:
    """The graph has one configuration. Where units differ, the commonest value counts."""
    votes = Counter(define for command in commands for define in command.values("-D"))
    for standard in (value for command in commands for value in command.values("-std=")):
        if year := _STANDARDS.get(standard.partition("++")[2]):
            votes[f"__cplusplus={year}L"] += 1
    chosen: dict[str, str] = {}
    for define, _ in votes.most_common():
        chosen.setdefault(define.partition("=")[0], define)
    return list(chosen.values())


def _generated(places: dict[str, Path], files: dict[str, CodeFile]) -> dict[str, CodeFile]:
    """The headers that the release lacks, and that the build's folders have."""
    found: dict[str, CodeFile] = {}
    pending = list(files.items())
    while pending:
        path, file = pending.pop()
        for spelled, is_quoted in file.includes:
            folders = [posixpath.dirname(path)] * is_quoted + list(places)
            if ".." in spelled or spelled.startswith("/") or find(spelled, folders, files):
                continue
            place = next(
                (p for p, on_disk in places.items() if (on_disk / spelled).is_file()), None
            )
            if place is not None and (name := posixpath.join(place, spelled)) not in found:
                found[name] = CodeFile.of((places[place] / spelled).read_bytes())
                pending.append((name, found[name]))
    return found
