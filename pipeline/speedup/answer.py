"""What `speedup` tells its user."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from doxtrend.pipeline.advice.builds.cmake import OPTION, groups_in
from doxtrend.pipeline.advice.builds.text import in_short, show_why_alone, what_for
from doxtrend.pipeline.speedup.proving import Result
from doxtrend.pipeline.speedup.trial import Trial, Verdict
from doxtrend.pipeline.terminal.output import duration, say_notes, show, show_table
from doxtrend.pipeline.text.wording import abridged, counted, percentage
from doxtrend.pipeline.toolchain.cmake_build import SECONDS_OF_A_TEST, speed_ratio
from doxtrend.pipeline.toolchain.cmake_cache import Configured
from doxtrend.pipeline.toolchain.launcher import TWIN, is_optimised

_LEAST_GAIN = 0.05  # Less than this is lost in the noise of one build.
_SLOWEST = 5


def show_result(result: Result, bolder_command: str) -> bool:
    """Returns whether the plan gains. The sandbox of its trial is still there."""
    plan, trial, after = result.proved.plan, result.trial, result.after
    before = trial.before
    speed = speed_ratio(before.speed, after.timing.speed) if after else None
    gains = bool(after and after.timing.cpu * (speed or 1) < (1 - _LEAST_GAIN) * before.cpu)
    say_notes(plan.notes)
    if after and gains:
        show(f"The plan {what_for(plan)}: {in_short(plan)}.")
        show_proof(trial, after)
        show()
        show_table(("", "before", "after", "change", "figure"), list(_rows(result, after, speed)))
        if speed:
            show(f"The machine ran {speed:.1f} times as fast in the second build as in the first.")
    else:
        show(f"There is nothing to gain. The build takes {duration(before.cpu)} of CPU time.")
    if result.dropped:
        show()
        show("What the proof has dropped:")
        for sentence in result.dropped:
            show(f"  {sentence}")
    show_why_alone(plan)
    if result.with_inlining:
        change = percentage(result.with_inlining.clean / result.estimates[0].clean - 1, "+")
        show()
        show(
            "Optimised sources stay alone, since together they are inlined as under LTO, which no"
            f" comparison can prove. With groups, the change would be about {change}:"
        )
        show(f"  {bolder_command}")
    _show_slowest(trial, after if gains else None)
    return gains


def show_proof(trial: Trial, after: Verdict) -> None:
    """Says what was proved, and what was not."""
    linked = " and each linked program" if trial.plain.records.programs else ""
    show(f"Each object{linked} has the same code, data and static initialisers as before.")
    groups = groups_in(trial.builder.copy.build)
    grouped = [one for one in after.records.compilations.values() if one.source in groups]
    if any(is_optimised(one.line) for one in grouped):
        show("Not proved: the optimised code of the groups. They were compared at -O0.")
    if grouped and trial.builder.has_clang:
        show("Not proved: the `catch` blocks in the groups, which clang's objects do not show.")
    if trial.tests is None:
        return
    failing = [name for name, has_passed in trial.tests.values() if not has_passed]
    if passing := len(trial.tests) - len(failing):
        show(
            f"The {counted(passing, 'test')} that passed still {'does' if passing == 1 else 'do'}."
        )
    else:
        show("No test checks it, since CTest passes none in the plain build.")
    if failing:
        show(f"These fail as it is, or take over {SECONDS_OF_A_TEST} s: {abridged(failing)}.")


def show_how_to_turn_on(configured: Configured, file: Path) -> None:
    """Shows the command that turns the plan on, and keeps the user's CMAKE_PROJECT_INCLUDE."""
    variables = ("CMAKE_PROJECT_INCLUDE", configured.include_of_the_project)
    free = [name for name in variables if configured.value(name) in ("", str(file))]
    if free:
        words = ["cmake", f"-D{free[0]}={file}", f"-D{OPTION}=ON", str(configured.build)]
        show(f"  {shlex.join(words)}")
    else:
        show(f"  Add include({file.name}) to the top CMakeLists.txt of {configured.source}.")


def _rows(result: Result, after: Verdict, speed: float | None) -> Iterator[tuple[str, ...]]:
    before, (old, new), cpu = result.trial.before, result.estimates, after.timing.cpu
    yield _row("clean build, CPU time", before.cpu, cpu, "measured")
    if not any(Path(path + TWIN).exists() for path in after.records.compilations):
        yield _row("clean build, wall time", before.wall, after.timing.wall, "measured")
    if speed:
        cpu *= speed
        yield _row("CPU time, adjusted for the machine's load", before.cpu, cpu, "estimated")
    if old.commit and new.commit:
        times = old.commit * before.cpu / old.clean, new.commit * cpu / new.clean
        yield _row("mean commit, CPU time", *times, "estimated")


def _row(title: str, before: float, after: float, how: str) -> tuple[str, ...]:
    return title, duration(before), duration(after), percentage(after / before - 1, "+"), how


def _show_slowest(trial: Trial, after: Verdict | None) -> None:
    copy = trial.builder.copy
    groups = groups_in(copy.build) if after else {}
    compilations = (after.records if after else trial.plain.records).compilations.values()
    show()
    show("The slowest compilations that are left:")
    for one in sorted(compilations, key=lambda one: -one.seconds)[:_SLOWEST]:
        sources = groups[one.source].members if one.source in groups else [one.source]
        names = [trial.builder.sandbox.shown(s.removeprefix(f"{copy.checkout}/")) for s in sources]
        what = "a precompiled header" if one.is_of_a_header else abridged(names, 2)
        show(f"  {duration(one.seconds):>7}  {what}")
