"""Proving that a plan changes no function, and taking out of it whatever does."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.precompile.text import operand_of
from doxtrend.pipeline.advice.proof.parallel import Cores
from doxtrend.pipeline.advice.unity.plan import Plan, Source, TargetPlan
from doxtrend.pipeline.ingest.source.builds.cmake import CMakeFolders
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.speedup.assembly import read_assembly
from doxtrend.pipeline.speedup.compiling import Compiled, Compiler
from doxtrend.pipeline.speedup.same_code import differences
from doxtrend.pipeline.system.digests import digest

_ERROR = re.compile(r"^(.*?):\d+(?::\d+)?: (?:fatal )?error: (.*)", re.MULTILINE)


class _Trial(NamedTuple):
    """One run of the compiler in the plan."""

    target: str
    sources: tuple[Source, ...]
    header: Path | None


class _Result(NamedTuple):
    seconds: float
    faults: dict[Source, str]  # Each has a clause that says how it has changed.


class _Plain(NamedTuple):
    seconds: float
    packed: bytes | None  # It is the assembly of a source alone, or None if that has failed.


class Prover:
    def __init__(
        self,
        commands: list[Command],
        folders: CMakeFolders,
        compiler: Compiler,
        scratch: Path,
        drop: Callable[[str], None],
    ) -> None:
        """`commands` are those of the plain build. `drop` is told of each part that goes."""
        self._commands = {(one.target, folders.path_of(one.file)): one for one in commands}
        self._folders, self._compiler, self._scratch, self._drop = folders, compiler, scratch, drop
        self._plain: dict[Command, _Plain] = {}
        self._headers: dict[Path, Compiled] = {}
        self._results: dict[_Trial, _Result] = {}

    def leave_out_unbuilt(self, plan: Plan) -> None:
        """What the default build has not compiled cannot be proved."""
        reason = "the default build does not compile it"
        for target in plan.targets:
            commands = {s: self._commands.get((target.name, s.cmake_path)) for s in target.sources}
            unbuilt = [s for s, c in commands.items() if not (c and Path(c.output or "").is_file())]
            if len(unbuilt) == len(target.sources):
                target.undo(reason)
                continue
            for source in unbuilt:
                plan.move_out(source.path, reason)
                plan.skip_header(source.path, reason)

    def prove(self, plan: Plan, cores: Cores) -> None:
        while True:
            self._make_headers(plan, cores)
            trials = [trial for target in plan.changes for trial in self._trials_of(target)]
            if not (due := [trial for trial in trials if trial not in self._results]):
                break
            commands = {one for trial in due for one in self._commands_of(trial)}
            self._plain.update(cores.each(self._compile_plain, list(commands - self._plain.keys())))
            self._results.update(cores.each(self._try, sorted(due, key=lambda t: -len(t.sources))))
            for trial in due:
                for source, clause in self._results[trial].faults.items():
                    self._take_out(plan, trial, source, clause)
        self._drop_what_is_slower(plan)

    def _take_out(self, plan: Plan, trial: _Trial, source: Source, clause: str) -> None:
        if len(trial.sources) > 1:
            self._drop(f"{source.path} leaves its group, in which {clause}")
            plan.move_out(source.path, f"in its group, {clause}")
        else:
            self._drop(f"{source.path} does without the precompiled header, with which {clause}")
            plan.skip_header(source.path, f"with it, {clause}")

    def _trials_of(self, target: TargetPlan) -> Iterator[_Trial]:
        for job in target.jobs():
            header = self._header_of(target) if target.has_header(job) else None
            if header or len(job) > 1:
                yield _Trial(target.name, tuple(job), header)

    def _commands_of(self, trial: _Trial) -> list[Command]:
        return [self._commands[trial.target, source.cmake_path] for source in trial.sources]

    def _header_of(self, target: TargetPlan) -> Path:
        return self._scratch / f"{digest(target.pool or target.name, target.is_cpp)}.h"

    def _make_headers(self, plan: Plan, cores: Cores) -> None:
        due: dict[Path, Command] = {}
        for target in plan.changes:
            users = [job[0] for job in target.jobs() if target.has_header(job)]
            if not users:
                target.header, target.pool = [], None
            elif (path := self._header_of(target)) not in self._headers and path not in due:
                lines = (f"#include {self._operand(line)}\n" for line in target.header)
                path.write_bytes(os.fsencode("".join(lines)))
                due[path] = self._commands[target.name, users[0].cmake_path]
        made = cores.each(lambda path: self._compiler.precompile(due[path], path), list(due))
        self._headers.update(made)
        for target in plan.changes:
            if target.header and (messages := self._headers[self._header_of(target)].messages):
                self._drop(
                    f"{target.name} gets no header, since it fails: {_first_error(messages)}"
                )
                target.header, target.pool, target.skips = [], None, {}

    def _operand(self, line: dict[str, str]) -> str:
        if line["is_external"] or line["spelled"]:
            return operand_of(line)
        return f'"{self._folders.location_of(line["cmake_path"])}"'

    def _compile_plain(self, command: Command) -> _Plain:
        compiled = self._compiler.compile([command], None)
        packed = zlib.compress(compiled.assembly.encode("latin-1"), 1)
        return _Plain(compiled.seconds, None if compiled.messages else packed)

    def _try(self, trial: _Trial) -> _Result:
        commands = self._commands_of(trial)
        packed = [self._plain[command].packed for command in commands]
        if unproved := [s for s, one in zip(trial.sources, packed, strict=True) if one is None]:
            return _Result(0, dict.fromkeys(unproved, "nothing can be proved, as it fails at -O0"))
        compiled = self._compiler.compile(commands, trial.header)
        if compiled.messages:
            culprit = trial.sources[_blamed(compiled.messages, commands)]
            return _Result(0, {culprit: f"it does not compile: {_first_error(compiled.messages)}"})
        apart = [read_assembly(zlib.decompress(one).decode("latin-1")) for one in packed if one]
        found = reversed(list(differences(apart, read_assembly(compiled.assembly))))
        return _Result(compiled.seconds, {trial.sources[one.source]: one.clause for one in found})

    def _drop_what_is_slower(self, plan: Plan) -> None:
        """A shared header is judged with all of its targets."""
        parts = defaultdict(list)
        for target in plan.changes:
            parts[target.pool or (target.name, target.is_cpp)].append(target)
        for targets in parts.values():
            trials = [trial for target in targets for trial in self._trials_of(target)]
            headers = {trial.header for trial in trials if trial.header}
            after = sum(self._results[trial].seconds for trial in trials)
            after += sum(self._headers[header].seconds for header in headers)
            before = sum(
                self._plain[c].seconds for trial in trials for c in self._commands_of(trial)
            )
            if after >= before:
                for target in targets:
                    self._drop(f"{target.name} stays as it is, since its plan is not faster")
                    target.undo("its plan is not faster")


def _first_error(messages: str) -> str:
    found = _ERROR.search(messages)
    return found[2] if found else messages.strip().partition("\n")[0]


def _blamed(messages: str, commands: list[Command]) -> int:
    """The place of the source that the compiler was reading at its first error."""
    found = _ERROR.search(messages)
    before = messages[: found.end()] if found else messages
    places = [before.rfind(f"{command.file}:") for command in commands]
    return places.index(max(places)) if max(places) >= 0 else len(commands) - 1
