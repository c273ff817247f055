"""What `doxtrend speedup --for clean` gains on real projects.

python -m benchmarks.speedup BUILD ... [--test] [--against-unity] [--by-rules]

Each BUILD is a folder that CMake has configured. This runs its build, so name only ones you trust.
Where the machine has changed its pace, a change is that at one pace, and has a star.
"""

import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

from doxtrend.pipeline.advice.proof.parallel import Cores
from doxtrend.pipeline.advice.unity.evidence import Evidence
from doxtrend.pipeline.speedup.building import Builder, Timing
from doxtrend.pipeline.speedup.configured import Configured, Entry, read_configured
from doxtrend.pipeline.speedup.copy import Copy
from doxtrend.pipeline.speedup.pace import drift
from doxtrend.pipeline.speedup.plain import PlainCode
from doxtrend.pipeline.speedup.proving import Prover
from doxtrend.pipeline.speedup.reading import read_copy
from doxtrend.pipeline.speedup.trial import Trial, scratch_folder
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.text.markdown import markdown_table
from doxtrend.pipeline.text.wording import percentage


def _cpu_so_far() -> float:
    return sum(os.times()[:4])


class _WithPlainUnity(Trial):
    """On its way, it asks the proof about the plan of `doxtrend unity` too."""

    faults: list[str]
    extra_seconds = 0.0

    def evidence(self, plain: PlainCode) -> Evidence | None:
        found, start, self.faults = super().evidence(plain), _cpu_so_far(), []
        (folder := self._scratch / "by rules").mkdir()
        plan = read_copy(self._copy, folder, None)[0].plan("clean", self._cores)
        prover = Prover(plain, self._compiler, folder, self.faults.append)
        prover.leave_out_unbuilt(plan)
        prover.prove(plan, Cores(self._cores, lambda *_: None))
        print("By the rules alone:", *self.faults, sep="\n  ", file=sys.stderr)
        self.extra_seconds = _cpu_so_far() - start
        return found


def measure(configured: Configured, given: Namespace) -> dict[str, str]:
    start, kind = _cpu_so_far(), _WithPlainUnity if given.by_rules else Trial
    with scratch_folder() as (scratch, processes):
        trial = kind(configured, scratch, processes, cores_for(None), given.test)
        result = trial.run("clean")
    spent, before, after = _cpu_so_far() - start, result.before, result.after or result.before
    row = {
        "CPU time": f"{before.cpu:.1f} s",
        "change": _change(before, after, "cpu"),
        "on the clock": _change(before, after, "clock"),
        "tests": str(result.tests or ""),
        "moved out": str(len(result.dropped)),
    }
    if isinstance(trial, _WithPlainUnity):
        spent -= trial.extra_seconds
        row["faults in the plan of `unity`"] = str(len(trial.faults))
    row["cost in builds"] = f"{spent / before.cpu:.1f}"
    if given.against_unity:
        unity = with_cmakes_unity(configured)
        row["CMake's unity"] = _change(before, unity, "cpu") if unity else "fails"
    return row


def _change(before: Timing, after: Timing, time: str) -> str:
    ratio, times = getattr(after, time) / getattr(before, time), drift(before.pace, after.pace)
    return f"{percentage(ratio * times - 1, '+')}*" if times else percentage(ratio - 1, "+")


def with_cmakes_unity(configured: Configured) -> Timing | None:
    configured.entries["CMAKE_UNITY_BUILD"] = Entry("BOOL", "ON")
    with scratch_folder() as (scratch, processes):
        copy = Copy(configured, scratch)
        copy.empty_build()
        builder = Builder(configured, copy, scratch, processes, cores_for(None))
        builder.configure()
        outcome = builder.build(lambda *_: None)
    return outcome.timing if outcome.is_done else None


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", type=Path, metavar="BUILD")
    for flag in ("--test", "--against-unity", "--by-rules"):
        parser.add_argument(flag, action="store_true")
    given, rows = parser.parse_args(), []
    for build in (folder.resolve() for folder in given.builds):
        rows.append({"project": build.name, **measure(read_configured(build), given)})
        print(*rows[-1].items(), file=sys.stderr, flush=True)
    print(markdown_table(list(rows[0]), [list(row.values()) for row in rows]))


if __name__ == "__main__":
    main()
