"""Building a target with and without a precompiled header, in the scratch copy."""

import tempfile
import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from doxtrend.pipeline.builds.compile_commands import read_compile_commands
from doxtrend.pipeline.builds.layout import checkout_root
from doxtrend.pipeline.proof.compiling import Compilation, Outcome
from doxtrend.pipeline.proof.objects import difference
from doxtrend.pipeline.proof.parallel import Advance, Cores
from doxtrend.pipeline.proof.scratch import Scratch
from doxtrend.pipeline.system.errors import InputError, UsageError

Line = tuple[str, bool]  # It has the path or name of a header, and whether that is external.


@dataclass
class Tried:
    units: int = 0
    seconds_before: float = 0
    seconds_after: float = 0
    dropped: dict[int, str] = field(default_factory=dict)  # The key is the index of a line.
    broken: dict[str, str] = field(default_factory=dict)  # These units fail without the header.
    changed: list[str] = field(default_factory=list)  # These units give another object with it.


@contextmanager
def trying_headers(
    databases: Sequence[Path], units: Collection[str], cores: int, advance: Advance
) -> Iterator["Bench"]:
    """The checkout is the one that the first of the compile commands were made for."""
    try:
        root = Path(checkout_root([c.file for c in read_compile_commands(databases[0])], units))
    except InputError as error:
        raise UsageError(f"The release does not fit {databases[0]}: {error}.") from None
    if not root.is_dir():
        raise UsageError(f"{databases[0]} was made for the checkout {root}, which is not there.")
    with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
        yield Bench(Scratch(Path(folder), root, databases), Cores(cores, advance))


class Bench:
    def __init__(self, scratch: Scratch, cores: Cores) -> None:
        self._scratch, self._cores = scratch, cores
        commands = (command for command in scratch.commands if not command.is_of_a_header)
        self._units = [Compilation(one, scratch, without_precompiled=True) for one in commands]
        self._without_header = cache(self._compile_plainly)

    def try_header(self, target: str, paths: Collection[str], lines: list[Line]) -> Tried:
        units = [unit for unit in self._units if unit.name in paths]
        units = [unit for unit in units if unit.command.target == target] or units
        tried = Tried()
        self._without_header.cache_clear()
        while kept := [n for n in range(len(lines)) if n not in tried.dropped]:
            if not (failing := self._build(units, [lines[n] for n in kept], tried)):
                break
            place, reason = self._to_blame(failing, [lines[n] for n in kept])
            tried.dropped[kept[place]] = reason
            units.sort(key=lambda unit: unit is not failing)
        for unit, (error, seconds, _) in self._cores.each(self._without_header, units):
            if error:
                tried.broken[unit.name] = error
            else:
                tried.units, tried.seconds_before = tried.units + 1, tried.seconds_before + seconds
        if not kept:
            tried.seconds_after, tried.changed = tried.seconds_before, []
        return tried

    def _compile_plainly(self, unit: Compilation) -> Outcome:
        outcome = unit.compile()
        return outcome._replace(output=zlib.compress(outcome.output, 1))

    def _build(
        self, units: list[Compilation], lines: list[Line], tried: Tried
    ) -> Compilation | None:
        """Returns the first unit that fails. Units with other flags need a header of their own."""
        tried.seconds_after, tried.changed = 0, []
        makers: dict[tuple[str, ...], Compilation] = {}
        for unit in units:
            if unit.flags not in makers and not self._without_header(unit).error:
                makers[unit.flags] = unit
        with tempfile.TemporaryDirectory(dir=self._scratch.folder) as folder:
            headers = {
                flags: self._header(Path(folder, f"{n}.h"), lines) for n, flags in enumerate(makers)
            }

            def with_header(unit: Compilation) -> Outcome | None:
                """It follows the plain one at once, so that both meet the machine's same load."""
                if self._without_header(unit).error:
                    return None
                return unit.compile("-Winvalid-pch", "-include", str(headers[unit.flags]))

            for flags, (error, seconds, _) in self._cores.each(
                lambda flags: makers[flags].precompile(headers[flags]), list(makers)
            ):
                tried.seconds_after += seconds
                if error:
                    return makers[flags]
            for unit, outcome in self._cores.each(with_header, units):
                if outcome and outcome.error:
                    return unit
                if outcome:
                    tried.seconds_after += outcome.seconds
                    before = zlib.decompress(self._without_header(unit).output)
                    tried.changed += [unit.name] * bool(difference(before, outcome.output))
        return None

    def _to_blame(self, unit: Compilation, lines: list[Line]) -> tuple[int, str]:
        """Halving finds the first line with which the unit fails."""

        def error(last: int) -> str:
            with tempfile.TemporaryDirectory(dir=self._scratch.folder) as folder:
                header = self._header(Path(folder, "precompiled.h"), lines[: last + 1])
                return (
                    unit.precompile(header).error
                    or unit.compile("-include", str(header)).error
                    or ""
                )

        first = bisect_left(range(len(lines) - 1), True, key=lambda last: bool(error(last)))
        return first, error(first)

    def _header(self, file: Path, lines: list[Line]) -> Path:
        root = self._scratch.root
        operands = (
            f"<{name}>" if is_external else f'"{root}/{name}"' for name, is_external in lines
        )
        file.write_text("".join(f"#include {operand}\n" for operand in operands), encoding="utf-8")
        return file
