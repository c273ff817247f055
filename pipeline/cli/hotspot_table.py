"""The table of hotspots, as `hotspots` and each run show it."""

from collections.abc import Mapping, Sequence
from typing import Any

from doxtrend.pipeline.cli.output import figure, show_table


def show_hotspots(rows: Sequence[Mapping[str, Any]]) -> None:
    show_table(
        ("rank", "header", "score", "trend", "why"),
        [(r["rank"], r["path"], figure(r["score"]), r["trend"] or "", r["reason"]) for r in rows],
    )
