"""Results on stdout as a table, JSON or CSV, and everything else on stderr."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from numbers import Number
from typing import Any

from doxtrend.pipeline.text import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    print(printable(text))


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
        print(indent + line)


class Figure(str):
    """A number, formatted for people."""


def figure(value: float | None, style: str = ",.0f") -> Figure:
    return Figure("unknown" if value is None else format(value, style))


def show_json(value: object) -> None:
    print(json.dumps(_plain(value), indent=2))


def show_csv(names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, names))
    writer.writerows(map(_csv_cell, row) for row in rows)


def show_records(names: Sequence[str], records: Iterable[Mapping[str, Any]]) -> None:
    show_csv(names, ([record.get(name) for name in names] for record in records))


def _csv_cell(value: object) -> str:
    """A spreadsheet must not take a file name for a formula, nor a terminal for a command."""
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
