"""What the end of a run shows: the hotspots, the best advice, and commands to try next."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from doxtrend.pipeline.advice.question import Remedy
from doxtrend.pipeline.answers.hotspots import HeaderCosts
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Source
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.urls import local_path, redacted
from doxtrend.pipeline.terminal.output import duration, figure, show, show_table, size, with_share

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
    last = ["owner", "reason"] if any(row["owner"] for row in rows) else ["reason"]
    cells = [
        (*leading(row), worded(row[f"rebuild_{unit}"]), *(row[n] or "" for n in last))
        for row in rows
    ]
    show_table((*names, f"rebuild {unit}", *last[:-1], "why"), cells)


def show_header_costs(name: str, costs: HeaderCosts) -> None:
    """Stands in for the hotspots of a release that has no history. `name` names that release."""
    has_bytes = any(row["rebuild_bytes"] is not None for row in costs.costliest)
    show(f"The costliest headers of {name}, by what a change to each rebuilds:")
    unit = "bytes" if has_bytes else costs.cost_unit
    worded, cost = (size, "rebuild_bytes") if has_bytes else (figure, "rebuild_cost")
    rebuilt = [(row["path"], worded(row[cost]), figure(row["units"])) for row in costs.costliest]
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


def command_line(words: list[str], home: Home, project: str | None) -> str:
    """Spells a command that the user can paste. `project` is None where it needs none."""
    flags = ["--project", project] if project else []
    if home != Home.locate():
        flags += ["--home", str(home.root)]
    return shlex.join(["doxtrend", *words, *flags])


def show_remedies(remedies: list[Remedy], home: Home, project: str | None) -> None:
    show("What would help most, in bytes that the compiler no longer reads:")
    for number, (command, action, saved, whole) in enumerate(remedies, start=1):
        show(f"  {number}. {action}: {with_share(size(saved), saved, whole)}")
        show(f"     {command_line(command.split(), home, project)}")
        if command == "unity":
            show("     With CMake, `doxtrend speedup BUILD_DIR` proves and times it.")


def show_way_to_history(key: ReleaseKey, source: Source, home: Home) -> None:
    location = (
        redacted(source.location) if source.is_url else local_path(source.location, home.root)
    )
    words = ["run", str(location)]
    for name, value in source.model_dump(exclude={"location", "release"}).items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif value:
            words += [flag, str(value)]
    show()
    show(f"Each change of its source replaces {key}. For a history, take a release each week:")
    show(f"  {command_line([*words, '--every', 'week'], home, key.project)}")
