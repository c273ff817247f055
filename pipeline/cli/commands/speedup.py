"""doxtrend speedup"""

import shlex
from pathlib import Path

import click

from doxtrend.pipeline.advice.unity import flags
from doxtrend.pipeline.advice.unity.cmake import OPTION, cmake_text
from doxtrend.pipeline.advice.unity.plan import Aim
from doxtrend.pipeline.advice.unity.text import in_short, show_why_alone, what_for
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.speedup.building import Timing
from doxtrend.pipeline.speedup.configured import Configured, read_configured
from doxtrend.pipeline.speedup.trial import Result, speed_up
from doxtrend.pipeline.system.disk import write_atomically
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import duration, say_notes, show, show_table
from doxtrend.pipeline.text.wording import counted, percentage

_LEAST_GAIN = 0.05  # Less than this is lost in the noise of one build.
_OWN_START = "# doxtrend has "


@options.command("speedup build", "speedup build --for clean --cores 16 --test")
@click.argument("build_dir")
@flags.aim
@flags.cores("this machine's")
@click.option("--test", "with_tests", is_flag=True, help="Run CTest without and with the plan.")
@click.option("--output", metavar="FILE", default="doxtrend.cmake", show_default=True)
def speedup(
    home: Home, build_dir: str, aim: Aim, cores: int | None, with_tests: bool, output: str
) -> None:
    """Plan a faster CMake build, and prove and time it in a scratch copy.

    This runs the project's build. It needs no earlier `run`.
    """
    configured = read_configured(local_path(build_dir, Path.cwd()))
    file = local_path(output, Path.cwd())
    _refuse_another_file(file)
    result = speed_up(configured, aim, cores or cores_for(None), with_tests=with_tests)
    say_notes(result.notes)
    if result.after and result.cpu_at_one_pace < (1 - _LEAST_GAIN) * result.before.cpu:
        comment = f"doxtrend has proved this plan {what_for(result.plan)}."
        write_atomically(file, cmake_text(result.plan, comment).encode(errors="surrogateescape"))
        _show_gain(result, result.after, configured, file)
    else:
        show(
            "There is nothing to gain, so no file is written. The build takes"
            f" {duration(result.before.cpu)} of CPU time."
        )
    show_why_alone(result.plan)
    if result.by_hand:
        show()
        show("What more could be had by hand:")
        for sentence in result.by_hand:
            show(f"  {sentence}")


def _refuse_another_file(file: Path) -> None:
    if not file.parent.is_dir():
        raise UsageError(f"{file.parent} is no folder, so {file.name} cannot be written there.")
    if file.is_dir() or (file.exists() and not file.read_bytes().startswith(_OWN_START.encode())):
        raise UsageError(f"{file} is no plan of doxtrend's, and stays. Name another --output.")


def _show_gain(result: Result, after: Timing, configured: Configured, file: Path) -> None:
    before, (old, new) = result.before, result.estimates
    show(f"The plan {what_for(result.plan)}: {in_short(result.plan)}.")
    tests = _on_tests(result.tests)
    show(f"It builds and links, and each function and object is as before.{tests}")
    for sentence in result.dropped:
        show(f"  {sentence}")
    cells = [
        _row("clean build, CPU time", before.cpu, after.cpu, "measured"),
        _row("clean build, on the clock", before.clock, after.clock, "measured"),
    ]
    levelled = result.cpu_at_one_pace
    if result.drift:
        cells.append(_row("clean build, CPU time at one pace", before.cpu, levelled, "estimated"))
    if old.commit and old.commit_clock and new.commit and new.commit_clock:
        then, now = before.cpu / old.clean, levelled / new.clean  # Seconds for each byte.
        cells += [
            _row("mean commit, CPU time", old.commit * then, new.commit * now, "estimated"),
            _row(
                "mean commit, on the clock",
                old.commit_clock * then,
                new.commit_clock * now,
                "estimated",
            ),
        ]
    show()
    show_table(("", "before", "after", "change", "figure"), cells)
    if result.drift:
        show(
            f"The machine ran {result.drift:.1f} times as fast in the second build as in the first,"
            " so the measured change is not the plan's alone."
        )
    if not old.commit:
        show("The cost of the mean commit is unknown, for lack of recent commits.")
    show()
    show(f"Wrote {file}. To turn it on:")
    words = ["cmake", f"-DCMAKE_PROJECT_INCLUDE={file}", str(configured.build)]
    show(f"  {shlex.join(words)}")
    show(f"Or include() it in the top CMakeLists.txt. -D{OPTION}=OFF turns it off.")


def _on_tests(passing: int | None) -> str:
    if passing is None:
        return ""
    if not passing:
        return " No test vouches for it, since CTest passes none in the plain build."
    return f" The {counted(passing, 'test')} that passed still {'does' if passing == 1 else 'do'}."


def _row(title: str, before: float, after: float, how: str) -> tuple[str, ...]:
    return title, duration(before), duration(after), percentage(after / before - 1, "+"), how
