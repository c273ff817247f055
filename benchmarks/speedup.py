"""What `doxtrend speedup --for clean` gains on real projects, by their own builds.

    python -m benchmarks.speedup BUILD ...

Each BUILD is a folder that CMake has configured. This runs its build there: as it is, with the
plan, and with CMake's own unity build. So name only ones that you trust.
"""

import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.text.escaping import markdown_table
from doxtrend.pipeline.text.wording import percentage


def cpu_seconds(*command: object) -> float | None:
    """Returns None if the command fails."""
    with subprocess.Popen(list(map(str, command)), stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    return None if status else usage.ru_utime + usage.ru_stime


def clean_build(build: Path, option: str = "", value: object = "") -> float | None:
    """The option holds for this one build."""
    cpu_seconds("cmake", build, *([f"-D{option}={value}"] if option else []))
    cpu_seconds("cmake", "--build", build, "--target", "clean")
    seconds = cpu_seconds("cmake", "--build", build, "--parallel", cores_for(None))
    cpu_seconds("cmake", build, *([f"-U{option}"] if option else []))
    return seconds


def measure(build: Path, plan: Path) -> list[str]:
    speedup = ("-m", "doxtrend", "speedup", build, "--for", "clean", "--output", plan)
    cost, before = cpu_seconds(sys.executable, *speedup), clean_build(build)
    if not (cost and before):
        return [build.name, "fails", "", "", ""]
    after = clean_build(build, "CMAKE_PROJECT_INCLUDE", plan) if plan.exists() else before
    unity = clean_build(build, "CMAKE_UNITY_BUILD", "ON")
    changes = (percentage(one / before - 1, "+") if one else "fails" for one in (after, unity))
    return [build.name, f"{before:.1f} s", *changes, f"{cost / before:.1f}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", type=Path, metavar="BUILD")
    os.environ["CCACHE_DISABLE"] = "1"  # Some projects use ccache wherever they find it.
    rows = []
    for build in parser.parse_args().builds:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(build.resolve(), Path(folder, "doxtrend.cmake")))
    print(markdown_table(["project", "before", "plan", "CMake's unity", "cost in builds"], rows))


if __name__ == "__main__":
    main()
