"""Backtests the rankings of headers on a home's histories: `python -m benchmarks.forecast HOME`."""

import sys
from pathlib import Path

import duckdb

from doxtrend.pipeline.text.escaping import markdown_table

RANKINGS = {
    "score": "score",
    "cost alone": "rebuild_cost",
    "change_chance": "change_chance * rebuild_cost",
}
# For each release with a step behind it: the share of the next release's rebuild work, which is
# the rebuild_cost of the headers that it changes, that falls on the top tenth.
_SHARES = """
with ranked as (
    select h.project, r.ordinal, h.rebuild_cost * c.is_changed::int as work,
        row_number() over (partition by h.project, r.ordinal order by {key} desc nulls last, rank)
        <= count(*) over (partition by h.project, r.ordinal) / 10 as is_top
    from hotspot_headers h join releases r using (project, release)
    join releases n on n.project = r.project and n.ordinal = r.ordinal + 1
    left join churn c on (c.project, c.release, c.previous_path) = (n.project, n.release, h.path)
        and c.status != 'removed'
    where r.ordinal > (select min(ordinal) from releases where project = r.project)
), shares as (
    select project, coalesce(sum(work) filter (is_top), 0) / sum(work) as share
    from ranked group by project, ordinal having sum(work) > 0
)
select project, avg(share) from shares group by project order by project
"""


def backtest(home: Path) -> dict[str, dict[str, float]]:
    """The mean share, by project and ranking."""
    shares: dict[str, dict[str, float]] = {}
    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as connection:
        for name, key in RANKINGS.items():
            for project, share in connection.sql(_SHARES.format(key=key)).fetchall():
                shares.setdefault(project, {})[name] = share
    return shares


if __name__ == "__main__":
    found = {p: row for home in sys.argv[1:] for p, row in backtest(Path(home)).items()}
    rows = [
        [project, *(f"{share:.0%}" for share in row.values())] for project, row in found.items()
    ]
    print(markdown_table(["history", *RANKINGS], rows))
