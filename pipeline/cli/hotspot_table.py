"""The table of hotspots, as `hotspots` and each run show it."""

from collections.abc import Mapping, Sequence
from typing import Any

from doxtrend.pipeline.answers.hotspots import HeaderCosts
from doxtrend.pipeline.terminal.output import duration, figure, show, show_table, size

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


def show_header_costs(name: str, costs: HeaderCosts) -> None:
    """Stands in for the hotspots of a release that has no history. `name` names that release."""
    has_bytes = any(row["rebuild_bytes"] is not None for row in costs.costliest)
    show(f"The costliest headers of {name}, by what a change to each rebuilds:")
    rebuilt = [
        (
            row["path"],
            size(row["rebuild_bytes"]) if has_bytes else figure(row["rebuild_cost"]),
            figure(row["units"]),
        )
        for row in costs.costliest
    ]
    unit = "bytes" if has_bytes else costs.cost_unit
    show_table(("header", f"rebuild {unit}", "translation units"), rebuilt)
    show()
    show("The deepest headers, by the longest chain of includes below each:")
    depths = [
        (row["path"], figure(row["depth"]), figure(row["transitive_includes"]))
        for row in costs.deepest
    ]
    show_table(("header", "depth", "files reached"), depths)
    show()
    show(
        "Hotspots also count how often a header changes, so they need a history. Add a second"
        " release, or read a git repository with --from-source --every week."
    )
