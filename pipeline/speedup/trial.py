"""The whole of `speedup`: build as it is, plan, prove, and build again."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from doxtrend.pipeline.advice.proof.parallel import Cores
from doxtrend.pipeline.advice.proof.processes import Processes
from doxtrend.pipeline.advice.unity.cmake import cmake_text
from doxtrend.pipeline.advice.unity.costs import Estimate
from doxtrend.pipeline.advice.unity.plan import Aim, Plan
from doxtrend.pipeline.advice.unity.text import in_short
from doxtrend.pipeline.cpp.preprocessor.options import CLANG
from doxtrend.pipeline.ingest.source.builds.cmake import CMakeFolders
from doxtrend.pipeline.speedup.building import TRIAL_OPTION, Builder, Outcome, Timing
from doxtrend.pipeline.speedup.compiling import Compiler
from doxtrend.pipeline.speedup.configured import Configured
from doxtrend.pipeline.speedup.copy import Copy
from doxtrend.pipeline.speedup.culprits import first_culprit, take_out
from doxtrend.pipeline.speedup.programs import (
    Programs,
    changed_start_up,
    notes_on_programs,
    programs_in,
)
from doxtrend.pipeline.speedup.proving import Prover
from doxtrend.pipeline.speedup.reading import read_copy
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.terminal.output import say
from doxtrend.pipeline.terminal.progress import progress_bar
from doxtrend.pipeline.text.wording import abridged


@dataclass
class Result:
    plan: Plan
    before: Timing
    after: Timing | None  # It is None where nothing is left of the plan.
    estimates: tuple[Estimate, Estimate]  # These are without the plan, and with it.
    tests: int | None  # So many passed, both times.
    by_hand: list[str]  # Each is a sentence on what more could be had.
    dropped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def speed_up(configured: Configured, aim: Aim, cores: int, *, with_tests: bool) -> Result:
    with _scratch() as (scratch, processes):
        return _Trial(configured, scratch, processes, cores, with_tests).run(aim)


@contextmanager
def _scratch() -> Iterator[tuple[Path, Processes]]:
    processes = Processes()
    with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
        try:
            yield Path(folder).resolve(), processes
        finally:
            processes.stop()


class _Trial:
    def __init__(
        self, configured: Configured, scratch: Path, processes: Processes, cores: int, tests: bool
    ) -> None:
        say(f"Copying {configured.source}")
        self._copy, self._scratch, self._cores = Copy(configured, scratch), scratch, cores
        self._builder = Builder(configured, self._copy, scratch, processes, cores_for(cores))
        self._compiler = Compiler(scratch, processes, self._builder.environment)
        self._with_tests = tests
        self._passing: set[str] = set()
        self._programs: Programs = {}
        self._dropped: list[str] = []

    def run(self, aim: Aim) -> Result:
        before = self._build_as_it_is()
        say("Reading the code, and planning")
        planner, by_hand = read_copy(self._copy, self._scratch)
        plan = planner.plan(aim, self._cores)
        say(f"The plan: {in_short(plan)}")
        folders = CMakeFolders(str(self._copy.source), str(self._copy.build))
        commands = self._builder.commands()
        prover = Prover(commands, folders, self._compiler, self._scratch, self._drop)
        prover.leave_out_unbuilt(plan)
        after = self._proved_and_built(plan, prover)
        estimates = planner.estimate(None, self._cores), planner.estimate(plan, self._cores)
        tests = len(self._passing) if self._with_tests else None
        notes = [*plan.notes, *notes_on_programs(plan, self._programs, self._linked())]
        if any(command.options.compiler == CLANG for command in commands):
            notes.append("With clang, the proof does not compare the code in `catch` blocks.")
        return Result(plan, before, after, estimates, tests, by_hand, self._dropped, notes)

    def _build_as_it_is(self) -> Timing:
        self._copy.empty_build()
        outcome = self._configure_and_build("", "Building it as it is")
        if not outcome.is_done:
            raise DoxtrendError(f"The build fails as it is, so there is no plan.\n{outcome.error}")
        self._programs = self._linked()
        if self._with_tests:
            say("Running its tests")
            self._passing = self._builder.passing_tests()
        return outcome.timing

    def _proved_and_built(self, plan: Plan, prover: Prover) -> Timing | None:
        """Returns the time of a clean build, with what is left of the plan."""
        while plan.changes:
            say("Comparing each function, without and with the plan")
            with progress_bar("Comparing") as advance:
                prover.prove(plan, Cores(cores_for(None), advance))
            if not plan.changes:
                break
            self._copy.empty_build()
            outcome = self._configure_and_build(_text(plan), "Building it with the plan")
            if not (fault := self._fault_in(plan, outcome)):
                return outcome.timing
            say(f"Looking for the part of the plan with which {fault}")
            part = first_culprit(plan, self._fails)
            self._drop(f"{part} is dropped, since with it {fault}")
            take_out(plan, part, f"with its group, {fault}")
            # The proof needs the generated files, which a build that has failed may lack.
            self._configure_and_build(_text(plan), "Building it without that")
        return None

    def _fails(self, plan: Plan) -> str | None:
        return self._fault_in(plan, self._configure_and_build(_text(plan), "Trying a part of it"))

    def _fault_in(self, plan: Plan, outcome: Outcome) -> str | None:
        if not outcome.is_done:
            first, *_ = outcome.error.split("\n")
            return f"the build fails: {first.strip()}"
        if changed := changed_start_up(plan, self._programs, self._linked()):
            return changed
        if not self._passing:
            return None
        say("Running its tests")
        failing = self._passing - self._builder.passing_tests()
        if failing:  # A test that passes at its second try has failed by chance.
            failing -= self._builder.passing_tests("--rerun-failed")
        return f"tests fail: {abridged(sorted(failing))}" if failing else None

    def _configure_and_build(self, plan: str, title: str) -> Outcome:
        say(title)
        if not (configured := self._builder.configure(plan)).is_done:
            return configured
        with progress_bar("Building") as advance:
            return self._builder.build(advance)

    def _linked(self) -> Programs:
        return programs_in(self._copy.build, self._copy.checkout)

    def _drop(self, sentence: str) -> None:
        self._dropped.append(f"{self._copy.shown(sentence)}.")
        say(self._dropped[-1])


def _text(plan: Plan) -> str:
    return cmake_text(plan, "This is the plan on trial.", TRIAL_OPTION)
