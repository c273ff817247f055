"""The whole of `speedup`: build as it is, plan, prove, and build again."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from doxtrend.pipeline.advice.proof.parallel import Cores
from doxtrend.pipeline.advice.proof.processes import Processes
from doxtrend.pipeline.advice.unity.batches import KEPT_OUT
from doxtrend.pipeline.advice.unity.cmake import cmake_text
from doxtrend.pipeline.advice.unity.costs import Estimate
from doxtrend.pipeline.advice.unity.evidence import Evidence
from doxtrend.pipeline.advice.unity.plan import Aim, Plan
from doxtrend.pipeline.advice.unity.planner import Planner
from doxtrend.pipeline.advice.unity.text import in_short
from doxtrend.pipeline.ingest.source.builds.cmake import CMakeFolders
from doxtrend.pipeline.speedup.building import TRIAL_OPTION, Builder, Outcome, Timing
from doxtrend.pipeline.speedup.compiling import Compiler, may_catch
from doxtrend.pipeline.speedup.configured import Configured
from doxtrend.pipeline.speedup.copy import Copy
from doxtrend.pipeline.speedup.culprits import first_culprit, named_in, take_out
from doxtrend.pipeline.speedup.described import evidence_in
from doxtrend.pipeline.speedup.pace import drift
from doxtrend.pipeline.speedup.plain import PlainCode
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

    @property
    def drift(self) -> float | None:
        """The machine was so many times as fast in the second build, where that is clear."""
        return drift(self.before.pace, self.after.pace) if self.after else None

    @property
    def cpu_at_one_pace(self) -> float:
        """The CPU time with the plan, had the machine been as fast as in the first build."""
        return (self.after or self.before).cpu * (self.drift or 1)


def speed_up(configured: Configured, aim: Aim, cores: int, *, with_tests: bool) -> Result:
    with scratch_folder() as (scratch, processes):
        return Trial(configured, scratch, processes, cores, with_tests).run(aim)


@contextmanager
def scratch_folder() -> Iterator[tuple[Path, Processes]]:
    processes = Processes()
    with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
        try:
            yield Path(folder).resolve(), processes
        finally:
            processes.stop()


class Trial:
    def __init__(
        self, configured: Configured, scratch: Path, processes: Processes, cores: int, tests: bool
    ) -> None:
        say(f"Copying {configured.source}")
        self._copy, self._scratch, self._cores = Copy(configured, scratch), scratch, cores
        self._builder = Builder(configured, self._copy, scratch, processes, cores_for(cores))
        self._compiler = Compiler(scratch, processes, self._builder.environment)
        self._folders = CMakeFolders(str(self._copy.source), str(self._copy.build))
        self._with_tests, self._has_one_configuration = tests, configured.configuration is None
        self._passing: set[str] = set()
        self._programs: Programs = {}
        self._dropped: list[str] = []

    def run(self, aim: Aim) -> Result:
        before = self._build_as_it_is()
        plain = PlainCode(self._builder.commands(), self._folders, self._compiler)
        evidence = self.evidence(plain)
        say("Reading the code, and planning")
        planner, by_hand = read_copy(self._copy, self._scratch, evidence)
        plan = planner.plan(aim, self._cores)
        say(f"The plan: {in_short(plan)}")
        prover = Prover(plain, self._compiler, self._scratch, self._drop)
        self._leave_out_what_cannot_join(plan, prover)
        after = self._proved_and_built(plan, planner, prover)
        estimates = planner.estimate(None, self._cores), planner.estimate(plan, self._cores)
        tests = len(self._passing) if self._with_tests else None
        notes = [*plan.notes, *notes_on_programs(plan, self._programs, self._linked())]
        if plain.has_clang:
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

    def evidence(self, plain: PlainCode) -> Evidence | None:
        """A build with several configurations has none, since the proof covers only one."""
        if not self._has_one_configuration:
            return None
        say("Compiling each source for the proof")
        with progress_bar("Compiling") as advance:
            start_ups = plain.start_ups(Cores(cores_for(None), advance))

        @cache
        def is_compared_whole(path: str) -> bool:
            return not (plain.has_clang and may_catch(self._copy.location_of(path)))

        return evidence_in(
            self._copy.build, start_ups, is_compared_whole, has_clang=plain.has_clang
        )

    def _leave_out_what_cannot_join(self, plan: Plan, prover: Prover) -> None:
        """A project may keep a source out of unity builds, which only CMake's answer shows."""
        prover.leave_out_unbuilt(plan)
        if not plan.changes or not self._builder.configure(_text(plan)).is_done:
            return
        commands = self._builder.commands()
        single = {(one.target, self._folders.path_of(one.file)) for one in commands}
        for target in plan.changes:
            for source in target.sources:
                if source.path in target.groups and (target.name, source.cmake_path) in single:
                    plan.move_out(source.path, KEPT_OUT)

    def _proved_and_built(self, plan: Plan, planner: Planner, prover: Prover) -> Timing | None:
        """Returns the time of a clean build, with what is left of the plan."""
        has_failed = False
        while plan.changes:
            say("Comparing each function, without and with the plan")
            with progress_bar("Comparing") as advance:
                cores = Cores(cores_for(None), advance)
                prover.prove(plan, cores)
                if not has_failed:  # A part that the build has failed with must not come back.
                    self._mend(plan, planner, prover, cores)
                prover.drop_what_is_slower(plan, cores)
            if not plan.changes:
                break
            self._copy.empty_build()
            outcome = self._configure_and_build(_text(plan), "Building it with the plan")
            if not (fault := self._fault_in(plan, outcome)):
                return outcome.timing
            say(f"Looking for the part of the plan with which {fault}")
            has_failed, part = True, named_in(plan, outcome) or first_culprit(plan, self._fails)
            self._drop(f"{part} is dropped, since with it {fault}")
            take_out(plan, part, f"with its group, {fault}")
            # The proof needs the generated files, which a build that has failed may lack.
            self._configure_and_build(_text(plan), "Building it without that")
        return None

    def _mend(self, plan: Plan, planner: Planner, prover: Prover, cores: Cores) -> None:
        """The sources that the proof has moved out may gain by another group, or by a header."""
        if prover.failed_with:
            planner.regroup(plan, prover.failed_with)
            self._leave_out_what_cannot_join(plan, prover)
            prover.prove(plan, cores)
        planner.add_headers(plan)
        prover.leave_out_unbuilt(plan)
        prover.prove(plan, cores)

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
        return programs_in(self._copy.root)

    def _drop(self, sentence: str) -> None:
        """A source may leave several groups for one reason, which is told once."""
        if (shown := f"{self._copy.shown(sentence)}.") not in self._dropped:
            self._dropped.append(shown)
            say(shown)


def _text(plan: Plan) -> str:
    return cmake_text(plan, "This is the plan on trial.", TRIAL_OPTION)
