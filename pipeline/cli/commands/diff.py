"""doxtrend diff"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from doxtrend.pipeline.answers.diff import diff
from doxtrend.pipeline.answers.selection import choose_release
from doxtrend.pipeline.cli.output import (
    Figure,
    figure,
    say,
    show,
    show_json,
    show_records,
    show_table,
)
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.text import markdown_code, markdown_text, some
from doxtrend.pipeline.warehouse.database import open_warehouse

Answer = dict[str, Any]

_CSV = ("section", "name", "included", "old", "new", "value")


class _Section(NamedTuple):
    title: str
    names: tuple[str, ...]
    rows: list[tuple[str, ...]]


def execute(home: Home, arguments: Namespace) -> int:
    with open_warehouse(home) as connection:
        old = choose_release(connection, arguments.project, arguments.old)
        new = choose_release(connection, arguments.project, arguments.new)
        answer = diff(connection, old, new, arguments.limit)
    if arguments.format == "markdown":
        _show_markdown(answer)
        return 0
    for note in answer["notes"]:
        say(f"Note: {note}")
    if arguments.format == "json":
        show_json(answer)
    elif arguments.format == "csv":
        show_records(_CSV, _records(answer))
    else:
        show(_headline(answer, str))
        for title, names, rows in _sections(answer, str):
            show()
            show(title)
            if rows:
                show_table(names, rows, indent="  ")
    return 0


def _show_markdown(answer: Answer) -> None:
    print(f"### {_headline(answer, markdown_code)}")
    for note in answer["notes"]:
        print(f"\n> {markdown_text(note)}")
    for title, names, rows in _sections(answer, markdown_code):
        print(f"\n**{title}**")
        if rows:
            rule = ["---:" if isinstance(cell, Figure) else "---" for cell in rows[0]]
            print("", *(f"| {' | '.join(row)} |" for row in (names, rule, *rows)), sep="\n")


def _headline(answer: Answer, quote: Callable[[str], str]) -> str:
    start = (
        f"{quote(answer['project'])} {quote(answer['old'])} to {quote(answer['new'])}: build cost"
    )
    old, new = answer["old_build_cost"], answer["new_build_cost"]
    if old is None:
        return f"{start} unknown"
    share = f" ({(new - old) / old:+.1%})" if old else ""
    return f"{start} {old:,} to {new:,} {answer['cost_unit']}{share}"


def _sections(answer: Answer, quote: Callable[[str], str]) -> Iterator[_Section]:
    def listed(name: str, title: str, names: tuple[str, ...], rows: list[Any]) -> _Section:
        total = answer["counts"][name]
        shown = f"{len(rows)} of {total:,}" if total > len(rows) else f"{total or 'none'}"
        return _Section(f"{title}: {shown}", names, rows)

    if answer["change"] is None:
        return
    parts = {**answer["parts"], "total": answer["change"]}
    yield _Section(
        "Where the change comes from",
        ("part", answer["cost_unit"]),
        [(name.replace("_", " "), figure(value, "+,")) for name, value in parts.items()],
    )
    for name, title in (
        ("added_includes", "Added includes, the costliest first"),
        ("removed_includes", "Removed includes, by what they cost before"),
    ):
        edges = [
            (quote(e["includer"]), quote(e["included"]), figure(e["added_cost"]))
            for e in answer[name]
        ]
        yield listed(name, title, ("includer", "included", "cost"), edges)
    cycles = [
        (
            some([quote(path) for path in cycle["files"]], 6),
            some(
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


def _records(answer: Answer) -> Iterator[dict[str, Any]]:
    def record(*values: object) -> dict[str, Any]:
        return dict(zip(_CSV, values, strict=True))

    costs = answer["old_build_cost"], answer["new_build_cost"], answer["change"]
    yield record("build_cost", answer["cost_unit"], None, *costs)
    for name, value in answer["parts"].items():
        yield record("part", name, None, None, None, value)
    for section in ("added_includes", "removed_includes"):
        for edge in answer[section]:
            yield record(
                section, edge["includer"], edge["included"], None, None, edge["added_cost"]
            )
    for number, cycle in enumerate(answer["new_cycles"], start=1):
        for path in cycle["files"]:
            yield record("new_cycles", path, None, None, None, number)
    for file in answer["deeper_files"]:
        old, new = file["old_depth"], file["new_depth"]
        yield record("deeper_files", file["path"], None, old, new, new - old)
