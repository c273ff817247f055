"""The table of hotspots, as `hotspots` and each run show it."""

from collections.abc import Mapping, Sequence
from typing import Any

from doxtrend.pipeline.terminal.output import duration, figure, show_table, size

_LEADING = {
    "score": ("rank", "header", "score", "trend"),
    "commits": ("header", "commits", "rebuilt in all"),
}


def show_hotspots(rows: Sequence[Mapping[str, Any]], by: str = "score") -> None:
    unit, worded = ("seconds", duration) if by == "seconds" else ("bytes", size)

    def leading(row: Mapping[str, Any]) -> tuple[object, ...]:
        if by == "score":
            return row["rank"], row["path"], figure(row["score"]), row["trend"] or ""
        if by == "commits":
            return row["path"], figure(row["commits"]), size(row["bytes_of_commits"])
        return row["path"], worded(row[f"expected_{unit}"]), figure(row["change_chance"], ".0%")

    names = _LEADING.get(by, ("header", "expected", "chance"))
    owner = ["owner"] if any(row["owner"] for row in rows) else []
    cells = [
        (
            *leading(row),
            worded(row[f"rebuild_{unit}"]),
            *(row[n] or "" for n in owner),
            row["reason"],
        )
        for row in rows
    ]
    show_table((*names, f"rebuild {unit}", *owner, "why"), cells)
