"""What `doxtrend speedup` gains on real projects.

python -m benchmarks.speedup BUILD ... [--for=clean] [--test] [--against-unity]

Each BUILD is a folder that CMake has configured. This runs its build, so name only ones you trust.
"""

import re
import resource
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

from doxtrend.pipeline.advice.proof.processes import Processes
from doxtrend.pipeline.speedup.building import Builder
from doxtrend.pipeline.speedup.configured import Entry, read_configured
from doxtrend.pipeline.speedup.copy import Copy
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.text.markdown import markdown_table

_ROW = r"clean build, {} +([\d,.]+) s +([\d,.]+) s +(\S+)"


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(build: Path, flags: list[str], scratch: Path) -> dict[str, str]:
    line = [sys.executable, "-m", "doxtrend", "speedup", str(build), *flags]
    start = _cpu_of_children()
    done = subprocess.run(line, cwd=scratch, capture_output=True, text=True)
    spent = _cpu_of_children() - start
    print(done.stderr, done.stdout, file=sys.stderr, flush=True)
    cpu, clock = (re.search(_ROW.format(n), done.stdout) for n in ("CPU time", "on the clock"))
    tests = re.search(r"The (\S+) tests? that passed", done.stdout)
    if not cpu or not clock:
        outcome = "failed" if done.returncode else "no gain"
        return dict.fromkeys(("CPU time", "change", "clock", "tests", "dropped", "cost"), outcome)
    return {
        "CPU time": f"{cpu[1]} s to {cpu[2]} s",
        "change": cpu[3],
        "clock": clock[3],
        "tests": tests[1] if tests else "",
        "dropped": str(len(re.findall(r"leaves its|does without|dropped|stays as", done.stdout))),
        "cost": f"{spent / float(cpu[1].replace(',', '')):.1f} builds",
    }


def with_cmakes_unity(build: Path, scratch: Path) -> str:
    configured = read_configured(build)
    configured.entries["CMAKE_UNITY_BUILD"] = Entry("BOOL", "ON")
    copy = Copy(configured, scratch)
    copy.empty_build()
    builder = Builder(configured, copy, scratch, Processes(), cores_for(None))
    builder.configure()
    outcome = builder.build(lambda *_: None)
    return f"{outcome.timing.cpu:.1f} s" if outcome.is_done else "fails"


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", type=Path, metavar="BUILD")
    parser.add_argument("--against-unity", action="store_true")
    arguments, flags = parser.parse_known_args()
    rows = []
    for build in (folder.resolve() for folder in arguments.builds):
        with tempfile.TemporaryDirectory() as scratch:
            rows.append({"project": build.name, **measure(build, flags, Path(scratch))})
            if arguments.against_unity:
                rows[-1]["CMAKE_UNITY_BUILD"] = with_cmakes_unity(build, Path(scratch))
        print(*rows[-1].items(), file=sys.stderr, flush=True)
    print(markdown_table(list(rows[0]), [list(row.values()) for row in rows]))


if __name__ == "__main__":
    main()
