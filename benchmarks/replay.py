"""What a project's real commits cost to rebuild, with and without the advised precompiled header.

    python -m benchmarks.replay REPOSITORY TARGET [--commits 200] [-- CMAKE_FLAG ...]

The advice knows only the tags before the first of these commits. Each commit on the main line is
then built in turn, on top of the one before. This runs the project's CMake files.
"""

import resource
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

from benchmarks.measure import doxtrend
from doxtrend.pipeline.text.markdown import markdown_table

_RELEASES = 8
_FIRST_COMMIT = "v99999"  # This tag sorts after every real one.


def output_of(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), capture_output=True, check=True, text=True
    ).stdout


def configure(code: Path, build: Path, *flags: str) -> None:
    usual = ("-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=None")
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


def seconds_to_build(build: Path, target: str) -> float | None:
    """Returns the CPU time, or None if the build fails. CMake's own time is left out."""
    subprocess.run(["ninja", "-C", build, "build.ninja"], capture_output=True, check=False)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(["ninja", "-C", build, "-j1", target], capture_output=True, check=False)
    return (
        None if done.returncode else sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("target")
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--commits", type=int, default=200)
    given = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        code, plain, advised = (Path(folder, name) for name in ("code", "plain", "advised"))
        output_of("git", "clone", given.repository, code)
        newest = ("--first-parent", "--reverse", f"-{given.commits + 1}", "HEAD")
        commits = output_of("git", "-C", code, "rev-list", *newest).split()
        output_of("git", "-C", code, "checkout", commits[0])
        configure(code, plain, *given.flags)
        hook = advice_file(code, plain, given.target, Path(folder))
        configure(code, advised, *given.flags, f"-DCMAKE_PROJECT_INCLUDE={hook}")
        times = []
        for commit in commits:
            output_of("git", "-C", code, "checkout", "--force", commit)
            times.append([seconds_to_build(build, given.target) for build in (plain, advised)])
            print(commit[:10], *times[-1], file=sys.stderr, flush=True)
    rows = [
        [name, f"{sum(filter(None, side[1:])):.0f} s", str(side.count(None))]
        for name, side in zip(("without", "with"), zip(*times, strict=True), strict=True)
    ]
    print(markdown_table(["the advice", "rebuilds", "failed builds"], rows))


if __name__ == "__main__":
    main()
