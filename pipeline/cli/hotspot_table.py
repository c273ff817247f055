"""The table of hotspots, as `hotspots` and each run show it."""

from collections.abc import Mapping, Sequence
from typing import Any

from doxtrend.pipeline.cli.output import figure, show_table, size


def show_hotspots(rows: Sequence[Mapping[str, Any]], *, by_expected: bool = False) -> None:
    def leading(row: Mapping[str, Any]) -> tuple[object, ...]:
        if by_expected:
            return row["path"], size(row["expected_bytes"]), figure(row["change_chance"], ".0%")
        return row["rank"], row["path"], figure(row["score"]), row["trend"] or ""

    names = (
        ("header", "expected", "chance") if by_expected else ("rank", "header", "score", "trend")
    )
    cells = [(*leading(row), size(row["rebuild_bytes"]), row["reason"]) for row in rows]
    show_table((*names, "rebuild bytes", "why"), cells)
