"""What the commits, and the advice to split and to precompile, add to a cold run.

python -m benchmarks.additions SETTINGS ...

Each is a doxtrend.toml with absolute paths. The runs take turns, and each time is a median.
"""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import Cost, python, side_by_side
from doxtrend.pipeline.advice.kinds import part_of
from doxtrend.pipeline.steps.step import Made
from doxtrend.pipeline.text.escaping import markdown_table

_LEFT_OUT = "DOXTREND_BENCHMARK_WITHOUT"  # It reaches the workers of a run too.
_REPEAT = 5


def _leave_out(part: str) -> None:
    if part == "commits":
        patch("doxtrend.pipeline.runs.refresh.start_commits", lambda *_, **__: iter(())).start()
    elif part == "advice":
        for kind in ("splits", "precompile"):
            patch(part_of(kind, "step").STEP.work.replace(":", "."), lambda _: Made({})).start()


def _cold_run(settings: str, without: str) -> Cost:
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, {_LEFT_OUT: without}):
        shutil.copy(settings, Path(home, "doxtrend.toml"))
        return python("-m", "benchmarks.additions", "run", "--home", home)


def main() -> None:
    rows = []
    for settings in sys.argv[1:]:
        runs = (partial(_cold_run, settings, part) for part in ("nothing", "commits", "advice"))
        whole, *others = side_by_side(_REPEAT, *runs)
        shares = (f"{whole.seconds / other.seconds - 1:.0%}" for other in others)
        rows.append([Path(settings).stem, f"{whole.seconds:.1f} s", *shares])
    print(markdown_table(["settings", "run", "commits add", "splits and precompiling add"], rows))


_leave_out(os.environ.get(_LEFT_OUT, ""))
if __name__ == "__main__" and _LEFT_OUT in os.environ:
    from doxtrend.pipeline.cli.main import main as doxtrend

    sys.exit(doxtrend(sys.argv[1:]))
elif __name__ == "__main__":
    main()
