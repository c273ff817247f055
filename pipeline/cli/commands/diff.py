from collections.abc import Callable, Iterator
from typing import Any

import click

from doxtrend.pipeline.answers import diff as differences
from doxtrend.pipeline.answers.selection import choose_release
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import (
    duration,
    figure,
    say,
    say_notes,
    show,
    show_head,
    show_json,
    show_records,
    size,
    write,
)
from doxtrend.pipeline.terminal.sections import (
    Quote,
    Section,
    commit_cell,
    link_sections,
    markdown_commit_cell,
    show_markdown_sections,
    show_sections,
    spelled,
)
from doxtrend.pipeline.text.escaping import markdown_code, markdown_text
from doxtrend.pipeline.text.wording import abridged, percentage

Answer = dict[str, Any]

_CSV = ("section", "name", "included", "old", "new", "value")
_EDGES = ("added_includes", "added_externals", "removed_includes", "removed_externals")
_EDGES_UNDER_CONDITIONS = {
    "newly_taken_includes": "Newly taken, though both have the line under an #if",
    "newly_skipped_includes": "No longer taken, though both have the line under an #if",
}


@options.command("diff 2.0 2.1 --format markdown")
@click.argument("old")
@click.argument("new")
@options.project
@click.option("--public", "is_public", is_flag=True, help="List only the public headers.")
@click.option("--path", "paths", metavar="GLOB", multiple=True, help="List only files that match.")
@options.limit(10, "Rows a list.")
@options.output_format("markdown")
def diff(
    home: Home,
    old: str,
    new: str,
    project: str | None,
    is_public: bool,
    paths: tuple[str, ...],
    limit: int,
    form: str,
) -> None:
    """Explain the change between two releases."""
    with open_current_warehouse(home, say) as connection:
        keys = (choose_release(connection, project, name) for name in (old, new))
        answer = differences.diff(connection, next(keys), next(keys), limit, paths, is_public)
    show_head(answer["missing_weights"], form)
    if form == "markdown":
        write(f"### {_headline(answer, markdown_code)}\n")
        for note in answer["notes"]:
            write(f"\n> {markdown_text(note)}\n")
        show_markdown_sections(_sections(answer, markdown_code, markdown_commit_cell))
        return
    say_notes(answer["notes"])
    if form == "json":
        show_json(answer)
    elif form == "csv":
        show_records(_CSV, (dict(zip(_CSV, row, strict=True)) for row in _csv_rows(answer)))
    else:
        show(_headline(answer, str))
        show_sections(_sections(answer, str, commit_cell))
        show_sections(link_sections(edge for name in _EDGES for edge in answer[name]))


def _headline(answer: Answer, quote: Quote) -> str:
    def share(old: float, new: float) -> str:
        return (
            f" ({percentage((new - old) / old, '+')})"
            if old and not answer["is_lower_bound"]
            else ""
        )

    line = (
        f"{quote(answer['project'])} {quote(answer['old'])} to {quote(answer['new'])}: build cost"
    )
    old, new = answer["old_build_cost"], answer["new_build_cost"]
    if old is None:
        return f"{line} unknown"
    line += f" {old:,} to {new:,} {answer['cost_unit']}{share(old, new)}"
    old, new = answer["old_build_bytes"], answer["new_build_bytes"]
    if old is not None:
        line += (
            f", {size(old)} to {size(new)}{'' if answer['missing_weights'] else share(old, new)}"
        )
    if answer["is_lower_bound"]:
        line += ", as far as is known"
    old, new = answer["old_build_seconds"], answer["new_build_seconds"]
    if old is None or new is None:
        return line
    return f"{line}, {duration(old)} to {duration(new)}{share(old, new)}"


def _sections(answer: Answer, quote: Quote, commit: Callable[[Answer], str]) -> Iterator[Section]:
    has_commits = any(edge["commit"] for name in _EDGES for edge in answer[name])

    def listed(name: str, title: str, names: tuple[str, ...], rows: list[Any]) -> Section:
        total = answer["counts"][name]
        shown = f"{len(rows)} of {total:,}" if total > len(rows) else f"{total or 'none'}"
        return Section(f"{title}: {shown}", names, rows)

    def edges(name: str, title: str, *columns: str) -> Section:
        measure = "units" if "external" in name else "added_cost"
        rows = [
            (
                quote(e["includer"]),
                quote(spelled(e) if name in _EDGES_UNDER_CONDITIONS else e["included"]),
                figure(e[measure]),
                figure(e["added_bytes"]),
                *([commit(e)] if has_commits else []),
            )
            for e in answer[name]
        ]
        names = ("includer", *columns, "bytes")
        return listed(name, title, (*names, "commit") if has_commits else names, rows)

    if answer["old_build_cost"] is None:
        return
    parts = {**answer["parts"], "total": answer["change"]}
    in_bytes = {**answer["bytes_parts"], "total": answer["bytes_change"]}
    yield Section(
        f"Where the change{' of what is known' if answer['is_lower_bound'] else ''} comes from",
        ("part", answer["cost_unit"], "bytes"),
        [
            (n.replace("_", " "), figure(v, "+,"), figure(in_bytes[n], "+,"))
            for n, v in parts.items()
        ],
    )
    yield edges("added_includes", "Added includes, the costliest first", "included", "cost")
    yield edges("added_externals", "Added externals, the costliest first", "external", "units")
    yield edges(
        "removed_includes", "Removed includes, by what they cost before", "included", "cost"
    )
    yield edges("removed_externals", "Removed externals", "external", "units")
    for name, title in _EDGES_UNDER_CONDITIONS.items():
        if answer[name]:
            yield edges(name, title, "included", "cost")
    has_edits = any(file["commits"] for file in answer["grown_files"])
    grown = [
        (
            quote(f["path"]),
            figure(f["units"]),
            figure(f["change"], "+,"),
            *([commit(f["commits"][0]) if f["commits"] else "unknown"] if has_edits else []),
        )
        for f in answer["grown_files"]
    ]
    unit = answer["cost_unit"] if answer["bytes_change"] is None else "bytes"
    if answer["change"] is not None:
        names = ("file", "units", unit, *(["last commit"] if has_edits else []))
        yield listed("grown_files", "Files that grew, by what that adds", names, grown)
    if new_units := [(quote(f["path"]), figure(f["change"], "+,")) for f in answer["added_units"]]:
        yield listed("added_units", "New units, the largest first", ("unit", unit), new_units)
    cycles = [
        (
            abridged([quote(path) for path in cycle["files"]], 6),
            abridged(
                [
                    f"{quote(e['includer'])} includes {quote(e['included'])}"
                    for e in cycle["added_includes"]
                ]
            ),
        )
        for cycle in answer["new_cycles"]
    ]
    yield listed("new_cycles", "New cycles", ("files", "closed by"), cycles)
    deeper = [
        (quote(f["path"]), figure(f["old_depth"]), figure(f["new_depth"]))
        for f in answer["deeper_files"]
    ]
    yield listed("deeper_files", "Files that got deeper", ("file", "was", "is"), deeper)


def _csv_rows(answer: Answer) -> Iterator[tuple[object, ...]]:
    costs = answer["old_build_cost"], answer["new_build_cost"], answer["change"]
    yield "build_cost", answer["cost_unit"], None, *costs
    for name, value in answer["parts"].items():
        yield "part", name, None, None, None, value
    for section in ("added_includes", "removed_includes"):
        for edge in answer[section]:
            yield section, edge["includer"], edge["included"], None, None, edge["added_cost"]
    for number, cycle in enumerate(answer["new_cycles"], start=1):
        for path in cycle["files"]:
            yield "new_cycles", path, None, None, None, number
    for file in answer["deeper_files"]:
        old, new = file["old_depth"], file["new_depth"]
        yield "deeper_files", file["path"], None, old, new, new - old
    sizes = answer["old_build_bytes"], answer["new_build_bytes"], answer["bytes_change"]
    yield "build_bytes", "bytes", None, *sizes
    for name, value in answer["bytes_parts"].items():
        yield "bytes_part", name, None, None, None, value
    for section in ("added_externals", "removed_externals", *_EDGES_UNDER_CONDITIONS):
        for edge in answer[section]:
            yield section, edge["includer"], edge["included"], None, None, edge["added_bytes"]
    for file in answer["grown_files"]:
        yield "grown_files", file["path"], None, None, None, file["change"]
    for unit in answer["added_units"]:
        yield "added_units", unit["path"], None, None, None, unit["change"]
    for section in _EDGES:
        for edge in (edge for edge in answer[section] if edge["commit"]):
            sides = (None, edge["commit"]) if "added" in section else (edge["commit"], None)
            yield "commits", edge["includer"], edge["included"], *sides, None
