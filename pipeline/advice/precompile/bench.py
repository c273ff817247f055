"""Building a target with and without a precompiled header, as CMake would, in the scratch copy."""

import os
import shutil
import tempfile
import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.proof.compiling import Compiled, ScratchCommand
from doxtrend.pipeline.advice.proof.objects import difference
from doxtrend.pipeline.advice.proof.parallel import Advance, Cores
from doxtrend.pipeline.advice.proof.scratch import Scratch, scratch_copy
from doxtrend.pipeline.ingest.source.builds.cmake import BUILD, CMakeFolders, configured_folders
from doxtrend.pipeline.ingest.source.builds.compile_commands import (
    database_file,
    read_compile_commands,
)
from doxtrend.pipeline.ingest.source.builds.flags import with_own_flags
from doxtrend.pipeline.ingest.source.builds.layout import build_folder, checkout_root
from doxtrend.pipeline.model.languages import has_its_own_language, is_precompiled_header
from doxtrend.pipeline.system.errors import InputError, UsageError


class TriedLine(NamedTuple):
    operand: str  # It has its quotes or angle brackets.
    saved_bytes: int


class Advised(NamedTuple):
    target: str
    is_cpp: bool
    units: Collection[str]
    lines: list[TriedLine]
    skipped: Collection[str]  # These are paths in CMake's folders.


@dataclass
class Tried:
    units: int = 0
    seconds_before: float = 0
    seconds_after: float = 0
    dropped: dict[int, str] = field(default_factory=dict)  # The key is the index of a line.
    skipped: dict[str, str] = field(default_factory=dict)  # The key is a path in CMake's folders.
    broken: dict[str, str] = field(default_factory=dict)  # These units fail without the header.
    obstacle: str | None = None


@contextmanager
def trying_headers(
    databases: Sequence[Path], units: Collection[str], cores: int, advance: Advance
) -> Iterator["Bench"]:
    """The checkout is the one that the first of the compile commands were made for."""
    commands = read_compile_commands(databases[0])
    try:
        root = Path(checkout_root([command.file for command in commands], units))
    except InputError as error:
        raise UsageError(f"The release does not fit {databases[0]}: {error}.") from None
    if not root.is_dir():
        raise UsageError(f"{databases[0]} was made for the checkout {root}, which is not there.")
    build = build_folder(commands, database_file(databases[0]))
    folders = configured_folders(build) or CMakeFolders(str(root), build)
    with scratch_copy(root, databases) as scratch:
        yield Bench(scratch, folders, Cores(cores, advance))


class _Round(NamedTuple):
    """One build of some units with the header."""

    seconds_of_headers: float
    seconds: dict[ScratchCommand, float]
    problems: dict[ScratchCommand, str]


class Bench:
    def __init__(self, scratch: Scratch, folders: CMakeFolders, cores: Cores) -> None:
        self._scratch, self._folders, self._cores = scratch, folders, cores
        self._plain, self._today = cache(self._compile), cache(self._compile_as_today)

    def cmake_path(self, path: str, guess: str) -> str:
        """Corrects a guess, which a release that was read without this build has made."""
        if Path(self._folders.location_of(guess)).exists() or guess.startswith(BUILD):
            return guess
        return self._folders.path_of(self._scratch.original(path))

    def location_in_the_copy(self, cmake_path: str) -> str:
        return self._scratch.moved(self._folders.location_of(cmake_path))

    def try_header(self, advised: Advised) -> Tried:
        """Where a unit fails or gives another object, drops the line to blame or skips the unit."""
        self._plain.cache_clear()
        self._today.cache_clear()
        targets, tried = self._targets_of(advised), Tried()
        for command in (unit.command for units in targets for unit in units):
            if command.header_of not in (None, command.target):
                reused = f"{command.target} has the header of {command.header_of} by REUSE_FROM"
                return Tried(obstacle=reused)
        groups = [self._sharing(units, advised, tried) for units in targets]
        last, suspects = _Round(0, {}, {}), groups
        while kept := [n for n in range(len(advised.lines)) if n not in tried.dropped]:
            lines = [advised.lines[number] for number in kept]
            last = self._build(suspects, lines)
            if last.problems:
                unit = min(last.problems, key=lambda one: one.name)
                place, reason = self._to_blame(unit, lines)
                if not self._is_better_to_skip(last.problems, lines, place, sum(map(len, groups))):
                    tried.dropped[kept[place]] = reason
                    suspects = [[u for u in units if u in last.problems] for units in groups]
                    continue
                tried.skipped |= {self._path_of(u): why for u, why in last.problems.items()}
            if suspects is groups:
                break
            groups = suspects = [[u for u in units if u not in last.problems] for units in groups]
        self._sum_up(tried, targets, last if kept else _Round(0, {}, {}))
        return tried

    def _targets_of(self, advised: Advised) -> list[list[ScratchCommand]]:
        """Each target of each build has one header. Advice without names may be for several."""
        found = defaultdict(list)
        for number, commands in enumerate(self._scratch.builds):
            for command in commands:
                if not command.is_of_a_header and command.options.is_cpp == advised.is_cpp:
                    found[command.target, number, command.configuration].append(command)
        is_named = any(target == advised.target for target, _, _ in found)
        targets = []
        for (target, _, _), commands in found.items():
            if target == advised.target or not is_named:
                units = [
                    ScratchCommand(c, self._scratch, without_precompiled=True) for c in commands
                ]
                if own := [unit for unit in units if is_named or unit.name in advised.units]:
                    targets.append(units if target else own)
        return targets

    def _path_of(self, unit: ScratchCommand) -> str:
        return self._folders.path_of(unit.command.file)

    def _sharing(
        self, units: list[ScratchCommand], advised: Advised, tried: Tried
    ) -> list[ScratchCommand]:
        """Returns the units that can get the header, which is made with their target's flags."""
        odd, sharing = with_own_flags(unit.command for unit in units), []
        for unit in (unit for unit in units if self._path_of(unit) not in advised.skipped):
            if has_its_own_language(unit.command.file) or unit.command in odd:
                tried.skipped[self._path_of(unit)] = "it has flags or a language of its own"
            else:
                sharing.append(unit)
        return sharing

    def _compile(self, unit: ScratchCommand) -> Compiled:
        outcome = unit.compile()
        return outcome._replace(output=zlib.compress(outcome.output, 1))

    def _compile_as_today(self, unit: ScratchCommand) -> Compiled:
        """A unit that has a precompiled header already may mean something else without it."""
        if any(map(is_precompiled_header, unit.command.options.forced)):
            return self._compile(ScratchCommand(unit.command, self._scratch))
        return self._plain(unit)

    def _build(self, groups: list[list[ScratchCommand]], lines: list[TriedLine]) -> _Round:
        groups = [units for units in groups if units]
        with self._folder() as folder:
            headers = [_write_header(folder / f"{n}.h", lines) for n in range(len(groups))]
            making = self._cores.each(
                lambda n: groups[n][0].precompile(headers[n]), range(len(groups))
            )
            made = dict(making)
            for number, outcome in made.items():
                if outcome.error:
                    return _Round(0, {}, dict.fromkeys(groups[number], outcome.error))
            jobs = [(unit, headers[n]) for n, units in enumerate(groups) for unit in units]
            found = _Round(sum(outcome.seconds for outcome in made.values()), {}, {})
            for (unit, _), (problem, seconds) in self._cores.each(lambda j: self._try(*j), jobs):
                if problem:
                    found.problems[unit] = problem
                elif not self._today(unit).error:
                    found.seconds[unit] = seconds
        return found

    def _try(self, unit: ScratchCommand, header: Path) -> tuple[str | None, float]:
        """It follows the plain compilation at once, so that both meet the machine's same load."""
        self._plain(unit)
        if (today := self._today(unit)).error:
            return None, 0
        error, seconds, made = unit.compile(header)
        place = None if error else difference(zlib.decompress(today.output), made)
        return error or (place and f"the object of {unit.name} changes, in {place}"), seconds

    def _to_blame(self, unit: ScratchCommand, lines: list[TriedLine]) -> tuple[int, str]:
        """Halving finds the first line with which the unit has its problem."""

        @cache
        def problem(last: int) -> str:
            with self._folder() as folder:
                header = _write_header(folder / "precompiled.h", lines[: last + 1])
                return unit.precompile(header).error or self._try(unit, header)[0] or ""

        first = bisect_left(range(len(lines) - 1), True, key=lambda last: bool(problem(last)))
        return first, problem(first)

    def _is_better_to_skip(
        self, units: Collection[ScratchCommand], lines: list[TriedLine], blamed: int, sharing: int
    ) -> bool:
        for unit in units:
            plain, today = self._plain(unit), self._today(unit)
            if plain.error or difference(*map(zlib.decompress, (plain.output, today.output))):
                return False  # It needs the header that it has today.
        lost = sum(line.saved_bytes for line in lines) * len(units) / sharing
        return len(units) < sharing and lost < lines[blamed].saved_bytes

    def _sum_up(self, tried: Tried, targets: list[list[ScratchCommand]], last: _Round) -> None:
        """The skipped units count too, with one time on both sides."""
        tried.seconds_after = last.seconds_of_headers
        units = [unit for units in targets for unit in units]
        for unit, today in self._cores.each(self._today, units):
            if today.error:
                tried.broken[unit.name] = today.error
                tried.skipped.setdefault(self._path_of(unit), "no working command compiles it")
                continue
            plain = self._plain(unit)
            seconds = today.seconds if plain.error else plain.seconds
            tried.units += 1
            tried.seconds_before += seconds
            tried.seconds_after += last.seconds.get(unit, seconds)

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        """After an interrupt, compilers may still write there. It then goes with the whole copy."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch.folder))
        yield folder
        shutil.rmtree(folder)


def _write_header(file: Path, lines: list[TriedLine]) -> Path:
    includes = "".join(f"#include {line.operand}\n" for line in lines)
    file.write_bytes(os.fsencode(f"#pragma GCC system_header\n{includes}"))
    return file
