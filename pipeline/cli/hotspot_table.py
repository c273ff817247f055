"""The table of hotspots, as `hotspots` and each run show it."""

from collections.abc import Mapping, Sequence
from typing import Any

from doxtrend.pipeline.terminal.output import duration, figure, show_table, size


def show_hotspots(rows: Sequence[Mapping[str, Any]], by: str = "score") -> None:
    unit, worded = ("seconds", duration) if by == "seconds" else ("bytes", size)

    def leading(row: Mapping[str, Any]) -> tuple[object, ...]:
        if by == "score":
            return row["rank"], row["path"], figure(row["score"]), row["trend"] or ""
        return row["path"], worded(row[f"expected_{unit}"]), figure(row["change_chance"], ".0%")

    names = (
        ("rank", "header", "score", "trend") if by == "score" else ("header", "expected", "chance")
    )
    cells = [(*leading(row), worded(row[f"rebuild_{unit}"]), row["reason"]) for row in rows]
    show_table((*names, f"rebuild {unit}", "why"), cells)
