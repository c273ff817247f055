"""What the periods of a branch cost.

python -m benchmarks.periods REPOSITORY [--days N]

The last N commits of its first-parent line become one day each, in a copy.
"""

import os
import subprocess
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.measure import Cost, doxtrend
from doxtrend.pipeline.text.escaping import markdown_table

_SETTINGS = """[projects.p]
sources = {{ location = "{copy}", from_source = true, ref = "days", every = "day" }}
[projects.p.budgets]
build_bytes_growth_percent = 5
"""


def _git(folder: Path, *arguments: str, date: str = "") -> str:
    environment = dict(os.environ)
    for who in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{who}_NAME": "b", f"GIT_{who}_EMAIL": "b", f"GIT_{who}_DATE": date}
    return subprocess.check_output(["git", *arguments], cwd=folder, env=environment, text=True)


def _as_days(copy: Path, count: int) -> list[str]:
    """Returns the new commits, the oldest first."""
    line = _git(copy, "rev-list", "--first-parent", "--reverse", f"-{count}", "HEAD").split()
    start, made = datetime.now(UTC) - timedelta(days=len(line)), list[str]()
    for day, commit in enumerate(line):
        date, parent = (start + timedelta(days=day)).isoformat(), made[-1:]
        words = ("commit-tree", f"{commit}^{{tree}}", "-m", commit, *(f"-p{p}" for p in parent))
        made.append(_git(copy, *words, date=date).strip())
    return made


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--days", type=int, default=365)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        copy = scratch / "copy.git"
        _git(scratch, "clone", "--quiet", "--bare", str(arguments.repository.resolve()), str(copy))
        days = _as_days(copy, arguments.days + 1)

        def run(home: str, day: int) -> Cost:
            (scratch / home).mkdir(exist_ok=True)
            (scratch / home / "doxtrend.toml").write_text(_SETTINGS.format(copy=copy))
            _git(copy, "update-ref", "refs/heads/days", days[day - 1])
            return doxtrend(scratch / home, "run")

        costs = {"9 days": run("short", 9), "the tenth night": run("short", 10)}
        costs[f"{len(days) - 1} days"] = whole = run("long", len(days) - 1)
        costs["the next night"] = run("long", len(days))
        rows = [
            [n, f"{c.seconds:.1f} s", f"{c.peak_bytes / 1e6:,.0f} MB"] for n, c in costs.items()
        ]
        further = (whole.seconds - costs["9 days"].seconds) / (len(days) - 10)
        rows.append(["a further day of the backfill", f"{further:.2f} s", ""])
        print(markdown_table(["work", "time", "peak memory"], rows))
        for part in ("store", "cache", "warehouse.duckdb"):
            path = scratch / "long" / part
            size = sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
            print(f"{part}: {size / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
