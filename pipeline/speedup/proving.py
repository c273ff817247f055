"""Proving that a plan changes no function, and taking out of it whatever does."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.precompile.text import operand_of
from doxtrend.pipeline.advice.proof.parallel import Cores
from doxtrend.pipeline.advice.unity.plan import Plan, Source, TargetPlan
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.speedup.assembly import read_assembly
from doxtrend.pipeline.speedup.compiling import Compiled, Compiler
from doxtrend.pipeline.speedup.messages import (
    errors_in,
    first_error,
    new_warnings_in,
    with_plain_names,
)
from doxtrend.pipeline.speedup.plain import PlainCode
from doxtrend.pipeline.speedup.same_code import differences
from doxtrend.pipeline.system.digests import digest

_MOST_GROUPS = 3  # A source that has failed in so many groups stays alone.


class _Trial(NamedTuple):
    """One run of the compiler in the plan."""

    target: str
    sources: tuple[Source, ...]
    header: Path | None


class _Result(NamedTuple):
    seconds: float
    faults: dict[Source, str]  # Each has a clause that says how it has changed.


class Prover:
    def __init__(
        self, plain: PlainCode, compiler: Compiler, scratch: Path, drop: Callable[[str], None]
    ) -> None:
        """`drop` is told of each part that goes."""
        self._plain, self._commands = plain, plain.commands
        self._compiler, self._scratch, self._drop = compiler, scratch, drop
        self._headers: dict[Path, Compiled] = {}
        self._results: dict[_Trial, _Result] = {}
        self._faults: Counter[str] = Counter()  # Each source has failed in so many groups.
        self.failed_with: dict[str, set[str]] = defaultdict(set)

    def leave_out_unbuilt(self, plan: Plan) -> None:
        """What the default build has not compiled cannot be proved."""
        reason = "the default build does not compile it"
        for target in plan.targets:
            sources = target.sources
            unbuilt = [s for s in sources if (target.name, s.cmake_path) not in self._commands]
            if len(unbuilt) == len(sources):
                target.undo(reason)
                continue
            for source in unbuilt:
                plan.move_out(source.path, reason)
                plan.skip_header(source.path, reason)

    def prove(self, plan: Plan, cores: Cores) -> None:
        while True:
            self._make_headers(plan, cores)
            trials = [trial for target in plan.changes for trial in self._trials_of(target)]
            due = [trial for trial in trials if trial not in self._results]
            self._plain.compile((one for trial in due for one in self._commands_of(trial)), cores)
            self._results.update(cores.each(self._try, sorted(due, key=lambda t: -len(t.sources))))
            failed = {t.sources: t for t in trials if self._results[t].faults}
            if not failed:
                break
            for trial in failed.values():
                self._take_out(plan, trial, self._results[trial].faults)

    def _take_out(self, plan: Plan, trial: _Trial, faults: dict[Source, str]) -> None:
        """Those that fail in a group mostly have one neighbour to blame, and so stay together."""
        if len(trial.sources) == 1:
            ((source, clause),) = faults.items()
            self._drop(f"{source.path} does without the precompiled header, with which {clause}")
            plan.skip_header(source.path, f"with it, {clause}")
            return
        self._faults.update(source.path for source in faults)
        staying = {source.path for source in trial.sources if source not in faults}
        for source in faults:
            self.failed_with[source.path] |= staying or {one.path for one in faults} - {source.path}
        again = [one.path for one in faults if self._faults[one.path] < _MOST_GROUPS]
        if not 1 < len(again) < len(trial.sources):
            again = []
        for source, clause in faults.items():
            self._drop(f"{source.path} leaves its group, in which {clause}")
            if source.path not in again:
                plan.move_out(source.path, f"in its group, {clause}")
        plan.split_off(again)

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
                self._drop(f"{target.name} gets no header, since it fails: {first_error(messages)}")
                target.header, target.pool, target.skips = [], None, {}

    def _operand(self, line: dict[str, str]) -> str:
        if line["is_external"] or line["spelled"]:
            return operand_of(line)
        return f'"{self._plain.folders.location_of(line["cmake_path"])}"'

    def _try(self, trial: _Trial) -> _Result:
        commands, sources = self._commands_of(trial), trial.sources
        plain = [self._plain.compiled[command] for command in commands]
        if unproved := [s for s, one in zip(sources, plain, strict=True) if not one.packed]:
            return _Result(0, dict.fromkeys(unproved, "nothing can be proved, as it fails at -O0"))
        compiled, files = self._compiler.compile(commands, trial.header), [c.file for c in commands]
        if compiled.messages is not None:
            errors = errors_in(compiled.messages, files).items()
            return _Result(0, {sources[n]: f"it does not compile: {error}" for n, error in errors})
        apart, together = [one.assembly() for one in plain], read_assembly(compiled.assembly)
        in_order = [place for place, source in enumerate(sources) if source.starts_up]
        known = frozenset[str]().union(*(one.warnings for one in plain))
        warnings = new_warnings_in(compiled.warnings, files, known).items()
        faults = {sources[n]: f"it has a new warning: {warning}" for n, warning in warnings}
        for one in differences(apart, together, in_order):
            faults.setdefault(sources[one.source], one.clause)
        return _Result(compiled.seconds, {s: with_plain_names(c) for s, c in faults.items()})

    def drop_what_is_slower(self, plan: Plan, cores: Cores) -> None:
        """A shared header is judged with all of its targets."""
        parts = defaultdict(list)
        for target in plan.changes:
            parts[target.pool or target.key].append(target)
        for targets in parts.values():
            trials = [trial for target in targets for trial in self._trials_of(target)]
            if not self._is_faster(trials, cores):
                for target in targets:
                    self._drop(f"{target.name} stays as it is, since its plan is not faster")
                    target.undo("its plan is not faster")

    def _is_faster(self, trials: list[_Trial], cores: Cores) -> bool:
        """The machine may have slowed since the plain code was timed, so a loss is timed again."""
        headers = {trial.header for trial in trials if trial.header}
        writing = sum(self._headers[header].seconds for header in headers)
        if sum(map(self._saving_so_far, trials)) > writing:
            return True
        return sum(dict(cores.each(self._saving_now, trials)).values()) > writing

    def _saving_so_far(self, trial: _Trial) -> float:
        apart = sum(self._plain.compiled[one].seconds for one in self._commands_of(trial))
        return apart - self._results[trial].seconds

    def _saving_now(self, trial: _Trial) -> float:
        commands = self._commands_of(trial)
        apart = sum(self._compiler.compile([one], None).seconds for one in commands)
        return apart - self._compiler.compile(commands, trial.header).seconds
