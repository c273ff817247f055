"""What a project's real commits cost to rebuild, with the advised header and with a whole plan.

    python -m benchmarks.replay REPOSITORY TARGET [--commits 200] [--plain] [-- CMAKE_FLAG ...]

The header of `precompile` and the plan of `speedup --for edits` know only the history before the
first of these commits. Each commit on the main line is then built in turn, on top of the one
before. `--plain` does so without either too. This runs the project's CMake files.
"""

import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.measure import doxtrend
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.text.escaping import markdown_table

_RELEASES = 8
_FIRST_COMMIT = "v99999"  # This tag sorts after every real one.


def output_of(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), capture_output=True, check=True, text=True
    ).stdout


def configure(code: Path, build: Path, *flags: str) -> None:
    usual = ("-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=Debug")
    output_of("cmake", "-S", code, "-B", build, *usual, *flags)


def advice_file(code: Path, build: Path, target: str, scratch: Path) -> Path:
    """Returns a CMake file that pastes the advice below the project's own targets."""
    for later in output_of("git", "-C", code, "tag", "--no-merged").split():
        output_of("git", "-C", code, "tag", "--delete", later)
    output_of("git", "-C", code, "tag", _FIRST_COMMIT)
    options = ("--from-source", "--last", _RELEASES, "--compile-commands", build)
    doxtrend(scratch / "home", "run", code, *options)
    lines = doxtrend(scratch / "home", "precompile", "--target", target, "--format", "cmake").output
    print(lines, file=sys.stderr)
    (scratch / "advice.cmake").write_text(lines)
    hook = scratch / "hook.cmake"
    hook.write_text(f'cmake_language(DEFER CALL include "{scratch}/advice.cmake")\n')
    return hook


def plan_file(build: Path, scratch: Path) -> Path:
    plan = scratch / "doxtrend.cmake"
    print(doxtrend(scratch / "home", "speedup", build, "--output", plan).output, file=sys.stderr)
    return plan


def seconds_to_build(build: Path, target: str) -> float | None:
    """Returns the CPU time, or None if the build fails. CMake's own time is left out."""
    subprocess.run(["ninja", "-C", build, "build.ninja"], capture_output=True, check=False)
    line = ["ninja", "-C", str(build), "-j1", target]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as ninja:
        _, status, usage = os.wait4(ninja.pid, 0)
    return None if status else usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("target")
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--plain", action="store_true")
    given = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(cores_for(None)) as pool:
        scratch = Path(folder)
        code, plain, header, plan = (scratch / n for n in ("code", "plain", "header", "plan"))
        output_of("git", "clone", given.repository, code)
        newest = ("--first-parent", "--reverse", f"-{given.commits + 1}", "HEAD")
        commits = output_of("git", "-C", code, "rev-list", *newest).split()
        output_of("git", "-C", code, "checkout", commits[0])
        configure(code, plain, *given.flags)
        files = {header: advice_file(code, plain, given.target, scratch)}
        files[plan] = plan_file(plain, scratch)
        for build, file in files.items():
            configure(code, build, *given.flags, f"-DCMAKE_PROJECT_INCLUDE={file}")
        times: dict[Path, list[float | None]] = {plain: [], header: [], plan: []}
        for commit in commits:
            output_of("git", "-C", code, "checkout", "--force", commit)
            due = list(times if given.plain or commit == commits[0] else files)
            spent = list(pool.map(seconds_to_build, due, [given.target] * len(due)))
            for build, seconds in zip(due, spent, strict=True):
                times[build].append(seconds)
            print(commit[:10], *spent, file=sys.stderr, flush=True)
    print(markdown_table(["with", "clean build", "rebuilds", "failed builds"], _rows(times)))


def _rows(times: dict[Path, list[float | None]]) -> list[list[str]]:
    return [
        [
            build.name,
            f"{clean:.1f} s" if clean else "fails",
            f"{sum(filter(None, later)):.0f} s" if later else "",
            str(later.count(None)) if later else "",
        ]
        for build, (clean, *later) in times.items()
    ]


if __name__ == "__main__":
    main()
