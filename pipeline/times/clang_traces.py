"""The traces that clang writes with -ftime-trace, one beside each object."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

_MICROSECONDS = 1e6
_START_BYTES = 200


class Trace(NamedTuple):
    seconds: float | None
    frontend_seconds: float | None
    headers: dict[str, float]  # A header's seconds count all that it includes.


def find_traces(folder: Path) -> Iterator[Path]:
    for place, inner, names in os.walk(folder):
        inner.sort()
        for path in (Path(place, name) for name in sorted(names) if name.endswith(".json")):
            if path.is_file():
                with path.open("rb") as file:
                    if b'"traceEvents"' in file.read(_START_BYTES):
                        yield path


def read_trace(path: Path) -> Trace | None:
    """Returns None for one that is cut short or damaged."""
    try:
        return _trace(json.loads(path.read_bytes())["traceEvents"])
    except (ValueError, KeyError, TypeError, IndexError, AttributeError):
        return None


def _trace(events: list[dict[str, Any]]) -> Trace:
    """From clang 19 on, a header is a pair of `b` and `e` events, and no longer one `X`."""
    headers, totals = Counter[str](), Counter[str]()
    begun = defaultdict(list)
    for event in events:
        name = event.get("name")
        if name == "Source" and event["ph"] == "b":
            begun[event.get("tid")].append(event)
        elif name == "Source" and event["ph"] == "e":
            start = begun[event.get("tid")].pop()
            headers[start["args"]["detail"]] += event["ts"] - start["ts"]
        elif name == "Source":
            headers[event["args"]["detail"]] += event["dur"]
        elif name in ("ExecuteCompiler", "Frontend", "Total ExecuteCompiler", "Total Frontend"):
            totals[name] += event["dur"]
    whole, frontend = (
        (totals[f"Total {name}"] or totals[name]) / _MICROSECONDS or None
        for name in ("ExecuteCompiler", "Frontend")
    )
    return Trace(whole, frontend, {name: time / _MICROSECONDS for name, time in headers.items()})
