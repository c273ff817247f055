"""What the last days of a branch cost, and then the next night.

python -m benchmarks.periods REPOSITORY [--days N] [--against CHECKOUT]

CHECKOUT is another version of doxtrend, which is measured in the same run.
"""

import os
import subprocess
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import python
from doxtrend.pipeline.text.escaping import markdown_table

_DAY_SECONDS = 86_400
_SETTINGS = """[projects.p]
sources = {{ location = "{copy}", from_source = true, ref = "days", every = "day", last = {days} }}
"""


def _git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True).strip()


def _day_before(copy: Path) -> str:
    """Returns the last commit before the day of the newest one."""
    newest = int(_git(copy, "log", "-1", "--format=%ct"))
    midnight = newest - newest % _DAY_SECONDS
    return _git(copy, "rev-list", "-1", "--first-parent", f"--before=@{midnight - 1}", "HEAD")


def _measure(checkout: Path, copy: Path, days: int, home: Path) -> list[str]:
    home.mkdir()
    (home / "doxtrend.toml").write_text(_SETTINGS.format(copy=copy, days=days))
    cells = []
    for commit in (_day_before(copy), "HEAD"):
        _git(copy, "update-ref", "refs/heads/days", commit)
        with patch.dict(os.environ, PYTHONPATH=str(checkout.resolve() / "src")):
            cost = python("-m", "doxtrend", "run", "--home", home)
        cells += [f"{cost.seconds:.1f} s", f"{cost.peak_bytes / 1e6:,.0f} MB"]
    stored = sum(file.stat().st_size for file in (home / "store").rglob("*") if file.is_file())
    return [str(checkout), *cells, f"{stored / 1e6:,.0f} MB"]


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--days", type=int, default=40)
    parser.add_argument("--against", type=Path, action="append", default=[])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name, "copy.git")
        _git(Path(), "clone", "--quiet", "--bare", "--shared", str(arguments.repository), str(copy))
        rows = [
            _measure(checkout, copy, arguments.days, Path(name, f"home{number}"))
            for number, checkout in enumerate([Path(__file__).parents[1], *arguments.against])
        ]
    columns = ["checkout", "the days", "peak", "the next night", "peak", "store"]
    print(markdown_table(columns, rows))


if __name__ == "__main__":
    main()
