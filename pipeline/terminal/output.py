"""Results on stdout as a table, JSON or CSV, and everything else on stderr."""

import csv
import json
import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from numbers import Number
from types import SimpleNamespace
from typing import Any, TextIO

from doxtrend.pipeline.text.escaping import markdown_text, printable
from doxtrend.pipeline.text.wording import percentage

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def say(text: str) -> None:
    with _readers_may_leave(sys.stderr):
        print(printable(text), file=sys.stderr, flush=True)


def say_notes(notes: Iterable[str | None]) -> None:
    for note in filter(None, notes):
        say(f"Note: {note}")


def show_head(warning: str | None, form: str) -> None:
    """Shows a warning above an answer, or on stderr if the answer is data."""
    if warning and form == "table":
        show(warning)
        show()
    elif warning and form == "markdown":
        write(f"> {markdown_text(warning)}\n\n")
    else:
        say_notes([warning])


def write(text: str) -> None:
    """Writes text that is escaped already."""
    with _readers_may_leave(sys.stdout):
        sys.stdout.write(text)


def write_bytes(data: bytes) -> None:
    """Writes a patch, whose bytes must stay as they are."""
    flush()
    with _readers_may_leave(sys.stdout):
        sys.stdout.buffer.write(data)


def show(text: str = "") -> None:
    write(f"{printable(text)}\n")


def flush() -> None:
    with _readers_may_leave(sys.stdout):
        sys.stdout.flush()


@contextmanager
def _readers_may_leave(stream: TextIO) -> Iterator[None]:
    """Ignores a closed pipe, as after `| head`. The work goes on, and keeps its exit status."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show_table(names: Sequence[str], rows: Sequence[Sequence[object]], indent: str = "") -> None:
    from tabulate import tabulate  # Not at the top: JSON and CSV start faster without it.

    cells = [["NULL" if v is None else printable(_text(v)) for v in row] for row in rows]
    sides = [
        "right" if any(isinstance(row[n], Number | Figure) for row in rows) else "left"
        for n in range(len(names))
    ]
    headers = [printable(name) for name in names]
    table = tabulate(cells, headers, disable_numparse=True, colalign=sides if rows else None)
    for line in table.split("\n"):
        write(f"{indent}{line}\n")


class Figure(str):
    """A number, formatted for people."""


def figure(value: float | None, style: str = ",.0f") -> Figure:
    return Figure("unknown" if value is None else format(value, style))


def size(value: float | None) -> Figure:
    """Formats bytes to three digits."""
    if value is None:
        return figure(None)
    for unit in ("B", "kB", "MB", "GB"):
        if abs(value) < 999.5:
            return Figure(
                f"{value:.0f} B" if unit == "B" else f"{value:#.3g}".rstrip(".") + f" {unit}"
            )
        value /= 1000
    return Figure(f"{value:,.1f} TB")


def share_of(part: float, whole: float | None) -> Figure:
    return Figure(percentage(part / whole)) if whole else figure(None)


def with_share(amount: str, part: float, whole: float | None) -> str:
    """Adds the share to an amount in words, if the whole is known."""
    return f"{amount} ({share_of(part, whole)})" if whole else amount


def duration(seconds: float | None) -> Figure:
    return figure(None) if seconds is None else Figure(f"{seconds:,.{2 if seconds < 10 else 1}f} s")


def show_json(value: object) -> None:
    write(json.dumps(_plain(value), indent=2) + "\n")


def show_csv(names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(SimpleNamespace(write=write), lineterminator="\n")
    writer.writerow(map(csv_cell, names))
    writer.writerows(map(csv_cell, row) for row in rows)


def show_records(names: Sequence[str], records: Iterable[Mapping[str, Any]]) -> None:
    show_csv(names, ([record.get(name) for name in names] for record in records))


def csv_cell(value: object) -> str:
    """Formats a cell, so that no spreadsheet takes it for a formula."""
    text = "" if value is None else _text(value)
    guard = "'" if isinstance(value, str) and text.startswith(_FORMULA_STARTS) else ""
    return guard + "\n".join(map(printable, text.split("\n")))


def _text(value: object) -> str:
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(_plain(value), ensure_ascii=False)
    return str(value)


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
