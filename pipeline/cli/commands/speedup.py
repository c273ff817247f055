import shlex
from pathlib import Path

import click

from doxtrend.pipeline.advice.builds.cmake import OPTION, cmake_text, groups_in, uses_a_plan
from doxtrend.pipeline.advice.builds.plan import Aim
from doxtrend.pipeline.advice.builds.text import aim_option, cores_option, what_for
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.speedup.answer import show_how_to_turn_on, show_proof, show_result
from doxtrend.pipeline.speedup.proving import Prover
from doxtrend.pipeline.speedup.trial import Trial
from doxtrend.pipeline.system.disk import write_atomically
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import show
from doxtrend.pipeline.toolchain.cmake_build import Builder
from doxtrend.pipeline.toolchain.cmake_cache import Configured, read_configured
from doxtrend.pipeline.toolchain.sandbox import new_sandbox

_OWN_START = "# doxtrend has "


@options.command(
    "speedup build", "speedup debug release --for clean --test", "speedup --check build"
)
@click.argument("build_dirs", metavar="BUILD_DIR...", nargs=-1, required=True)
@aim_option
@cores_option("this machine's")
@click.option("--test", "with_tests", is_flag=True, help="Run CTest without and with the plan.")
@click.option("--allow-inlining", is_flag=True, help="Group the sources of an optimised build too.")
@click.option(
    "--check", is_flag=True, help="Prove the plan that the build uses. Exit 1 if it fails."
)
@click.option("--output", metavar="FILE", default="doxtrend.cmake", show_default=True)
def speedup(
    home: Home,
    build_dirs: tuple[str, ...],
    aim: Aim,
    cores: int | None,
    with_tests: bool,
    allow_inlining: bool,
    check: bool,
    output: str,
) -> int:
    """Plan a faster CMake build, and prove and time it in a scratch copy.

    This runs the project's build. It needs no earlier `run`.
    """
    builds = [read_configured(local_path(folder, Path.cwd())) for folder in build_dirs]
    if len({configured.source for configured in builds}) > 1:
        raise UsageError("One plan is for one project, and these folders build several.")
    here = cores_for(None)
    jobs, file = min(cores or here, here), local_path(output, Path.cwd())
    if check:
        return max(_check(configured, jobs, with_tests) for configured in builds)
    _refuse_another_file(file)
    bolder = ["doxtrend", "speedup", *build_dirs, "--allow-inlining"]
    bolder += ["--for", aim, "--output", output]
    plans = []
    for configured in builds:
        with new_sandbox() as sandbox:
            builder = Builder(configured, sandbox, jobs, may_inline=allow_inlining)
            trial = Trial(builder, with_tests=with_tests)
            result = Prover(trial, aim, cores or here, may_inline=allow_inlining).prove()
            if len(builds) > 1:
                show(f"{configured.build}:")
            plans += [result.proved] if show_result(result, shlex.join(bolder)) else []
            show()
    if not plans:
        show("No file is written.")
        return 0
    comment = f"doxtrend has proved this plan {what_for(plans[0].plan)}."
    write_atomically(file, cmake_text(plans, comment).encode(errors="surrogateescape"))
    show(f"Wrote {file}. To turn it on:")
    for configured in builds:
        show_how_to_turn_on(configured, file)
    show(f"Or include() it in the top CMakeLists.txt. -D{OPTION}=OFF turns it off.")
    return 0


def _check(configured: Configured, cores: int, with_tests: bool) -> int:
    make = shlex.join(["doxtrend", "speedup", str(configured.build)])
    if not uses_a_plan(configured.build):
        raise UsageError(f"{configured.build} uses no plan of this doxtrend. `{make}` makes one.")
    with new_sandbox() as sandbox:
        builder = Builder(configured, sandbox, cores, may_inline=bool(groups_in(configured.build)))
        trial = Trial(builder, with_tests=with_tests)
        verdict = trial.under("", {OPTION: "ON"})
        if verdict.passed_over:
            show(f"The plan no longer applies to {', '.join(verdict.passed_over)}.")
        if not verdict.problem:
            show(f"The plan of {configured.build} holds.")
            show_proof(trial, verdict)
            return 0
        show(f"The plan of {configured.build} fails:")
        for fault in verdict.faults:
            show(sandbox.shown(f"  {fault.source or fault.target}: {fault.problem}."))
        if not verdict.faults:
            show(f"  With it, {verdict.problem}.")
        show(f"Fix that, or run `{make}`.")
        return 1


def _refuse_another_file(file: Path) -> None:
    if not file.parent.is_dir():
        raise UsageError(f"{file.parent} is no folder, so {file.name} cannot be written there.")
    if file.is_dir() or (file.exists() and not file.read_bytes().startswith(_OWN_START.encode())):
        raise UsageError(f"{file} is no plan of doxtrend's, and stays. Name another --output.")
