"""Compiling each target without and with its precompiled header, as CMake would."""

import tempfile
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path

from doxtrend.pipeline.advice.precompile.answer import with_lines
from doxtrend.pipeline.advice.precompile.text import includes_of
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.ingest.source.builds.compile_commands import (
    database_file,
    read_compile_commands,
)
from doxtrend.pipeline.ingest.source.builds.flags import with_own_flags
from doxtrend.pipeline.ingest.source.builds.layout import (
    CMakeFolders,
    build_folder,
    checkout_root,
    configured_folders,
    shown_path,
)
from doxtrend.pipeline.model.languages import has_its_own_language
from doxtrend.pipeline.system.errors import InputError, UsageError
from doxtrend.pipeline.terminal.output import say
from doxtrend.pipeline.terminal.progress import progress_bar
from doxtrend.pipeline.text.wording import counted
from doxtrend.pipeline.toolchain.command_copy import CommandCopy
from doxtrend.pipeline.toolchain.compiling import Compiled, ScratchCommand
from doxtrend.pipeline.toolchain.processes import Cores
from doxtrend.pipeline.toolchain.sandbox import new_sandbox
from doxtrend.pipeline.verify.comparison import difference, first_to_blame


def verified(targets: list[Row], databases: list[Path], cores: int) -> list[Row]:
    """Tries each target's header in a copy of the checkout of the first compile commands."""
    commands = read_compile_commands(databases[0])
    units = [unit for target in targets for unit in target["units"]]
    try:
        root = Path(checkout_root([command.file for command in commands], units))
    except InputError as error:
        raise UsageError(f"The release does not fit {databases[0]}: {error}.") from None
    if not root.is_dir():
        raise UsageError(f"{databases[0]} was made for the checkout {root}, which is not there.")
    build = build_folder(commands, database_file(databases[0]))
    folders = configured_folders(build) or CMakeFolders(str(root), build)
    with progress_bar("Compiling") as advance, new_sandbox() as sandbox:
        bench = _Bench(CommandCopy(sandbox, root, databases), folders, Cores(cores, advance))
        return [bench.tried(target) if target["lines"] else target for target in targets]


class _Bench:
    def __init__(self, copy: CommandCopy, folders: CMakeFolders, cores: Cores) -> None:
        self._copy, self._folders, self._cores = copy, folders, cores
        self._plain: dict[ScratchCommand, Compiled] = {}  # The objects are compressed.

    def tried(self, target: Row) -> Row:
        """Tries a target's header.

        It drops a line that breaks most units, and skips other failing units.
        """
        name, lines, builds = target["target"], list(target["lines"]), self._builds_of(target)
        units = [unit for some in builds for unit in some]
        self._plain = dict(self._cores.each(_compressed, units))
        odd = {command for some in builds for command in with_own_flags(u.command for u in some)}
        skips = {}
        for unit in units:
            if error := self._plain[unit].error:
                say(f"Note: {unit.name} proves nothing, since it fails without the header: {error}")
                skips[unit] = "no working command compiles it"
            elif has_its_own_language(unit.command.file) or unit.command in odd:
                skips[unit] = "it has flags or a language of its own"
        builds = [[unit for unit in some if unit not in skips] for some in builds]
        if not any(builds):
            return with_lines(target | {"reason_for_none": "no working command compiles it"}, [])
        while lines:
            problems, saved = self._build(builds, lines)
            if 2 * len(problems) <= sum(map(len, builds)):
                break
            unit = min(problems, key=lambda one: one.name)
            line, problem = first_to_blame(lines, partial(self._problem_of, unit))
            say(f"{name}: <{line['included']}> is dropped: {problem}")
            lines.remove(line)
        if not lines:
            return with_lines(
                target | {"reason_for_none": "each line breaks or changes a unit"}, []
            )
        before = sum(plain.seconds for plain in self._plain.values())
        say(
            f"{name}: {counted(len(units), 'unit')} take {before:.1f} s of CPU time without the"
            f" header, and {before - saved:.1f} s with it, its own compilation counted."
        )
        paths = {
            self._folders.path_of(u.command.file): why for u, why in (skips | problems).items()
        }
        outcome = {
            "skips": [
                {"target": name, "path": shown_path(path), "cmake_path": path, "reason": why}
                for path, why in sorted(paths.items())
            ],
            "reason_for_none": "it would not be faster",
            "seconds_before": before,
            "seconds_after": before - saved,
        }
        return with_lines(target | outcome, lines if saved > 0 else [])

    def _builds_of(self, target: Row) -> list[list[ScratchCommand]]:
        """Groups the commands that would share a header.

        Advice without target names covers several.
        """
        found, known = defaultdict(list), set(target["units"])
        for number, commands in enumerate(self._copy.builds):
            for one in commands:
                if not one.is_of_a_header and one.options.is_cpp == (target["language"] == "c++"):
                    found[one.target, number, one.configuration].append(
                        ScratchCommand(one, self._copy)
                    )
        named = [units for key, units in found.items() if key[0] == target["target"]]
        return named or [some for some in found.values() if any(u.name in known for u in some)]

    def _build(
        self, builds: list[list[ScratchCommand]], lines: list[Row]
    ) -> tuple[dict[ScratchCommand, str], float]:
        """Returns the units that fail or change with the header, and the seconds that it saves."""
        problems, saved = {}, 0.0
        for units in filter(None, builds):
            header = Path(tempfile.mkdtemp(dir=self._copy.sandbox.folder), "precompiled.h")
            header.write_text(f"#pragma GCC system_header\n{includes_of(lines)}", encoding="utf-8")
            made = units[0].precompile(header)
            if made.error:
                return dict.fromkeys((unit for some in builds for unit in some), made.error), 0
            saved -= made.seconds
            for unit, after in self._cores.each(
                partial(ScratchCommand.compile, header=header), units
            ):
                plain = self._plain[unit]
                if after.error:
                    problems[unit] = after.error
                elif place := difference(zlib.decompress(plain.output), after.output):
                    problems[unit] = f"the object of {unit.name} changes, in {place}"
                else:
                    saved += plain.seconds - after.seconds
            Path(f"{header}.gch").unlink()
        return problems, saved

    def _problem_of(self, unit: ScratchCommand, lines: list[Row]) -> str | None:
        return self._build([[unit]], lines)[0].get(unit)


def _compressed(unit: ScratchCommand) -> Compiled:
    outcome = unit.compile()
    return outcome._replace(output=zlib.compress(outcome.output, 1))
