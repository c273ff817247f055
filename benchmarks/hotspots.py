"""Backtests the hotspots of weekly periods against git.

python -m benchmarks.hotspots HOME REPOSITORY

The home has one project, which was read from the repository with `--from-source --every week`.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import duckdb

from doxtrend.pipeline.text.escaping import markdown_table

_DAY = 86_400
_WEEKS = """
select commit, epoch(released_at), list(path order by rank), list(rebuild_cost order by rank)
from releases join hotspot_headers using (project, release) group by 1, 2, ordinal order by ordinal
"""


class _Week(NamedTuple):
    commit: str
    time: float
    costs: dict[str, int]  # The headers are in the order of their ranks.


def _commits_by_path(repository: Path, *revisions: str) -> Counter[str]:
    line = ["git", "log", "--no-merges", "--name-only", "--format=", *revisions, "--"]
    return Counter(subprocess.check_output(line, cwd=repository, text=True).splitlines())


def _by_a_years_commits(repository: Path, week: _Week) -> list[str]:
    counts = _commits_by_path(repository, f"--since=@{week.time - 365 * _DAY:.0f}", week.commit)
    return sorted(
        week.costs, key=lambda path: (-counts[path] * week.costs[path], -week.costs[path])
    )


def backtest(home: Path, repository: Path) -> list[list[str]]:
    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as connection:
        found = connection.sql(_WEEKS).fetchall()
    weeks = [
        _Week(c, time, dict(zip(paths, costs, strict=True))) for c, time, paths, costs in found
    ]
    rankings = {
        "hotspot_headers": [list(week.costs) for week in weeks],
        "a year's commits times cost": [_by_a_years_commits(repository, week) for week in weeks],
    }
    shares: dict[str, list[float]] = {name: [] for name in rankings}
    for place, week in enumerate(w for w in weeks if w.time + 90 * _DAY <= weeks[-1].time):
        last = [one for one in weeks if one.time <= week.time + 90 * _DAY][-1]
        counts = _commits_by_path(repository, f"{week.commit}..{last.commit}")
        work = {path: counts[path] * cost for path, cost in week.costs.items()}
        for name, orders in rankings.items() if any(work.values()) else ():
            top = orders[place][: len(work) // 10]
            shares[name].append(sum(map(work.__getitem__, top)) / sum(work.values()))
    rows = []
    for name, orders in rankings.items():
        kept = [
            len({*old[:10]} & {*new[:10]}) for old, new in zip(orders, orders[4:], strict=False)
        ]
        rows.append([name, f"{mean(shares[name]):.1%}", f"{mean(kept):.1f}", str(min(kept))])
    return rows


if __name__ == "__main__":
    names = ["ranking", "top tenth's share of 90 days", "top ten kept over four weeks", "at worst"]
    print(markdown_table(names, backtest(Path(sys.argv[1]), Path(sys.argv[2]))))
