"""Reading the two records of build times: clang's -ftime-trace files, and .ninja_log."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from doxtrend.pipeline.system.errors import UsageError

_MICROSECONDS = 1e6
_START_BYTES = 200

_FIRST_LINE = re.compile(r"# ninja log v\d+")
_ENTRY = re.compile(r"(\d+)\t(\d+)\t-?\d+\t([^\t]+)\t\w+")


class NinjaLog(NamedTuple):
    seconds: dict[str, float]  # The key is an output, as ninja spells it.
    damaged_lines: int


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
    """Reads a trace, or returns None if it is truncated or damaged."""
    try:
        return _trace(json.loads(path.read_bytes())["traceEvents"])
    except (ValueError, KeyError, TypeError, IndexError, AttributeError):
        return None


def _trace(events: list[dict[str, Any]]) -> Trace:
    """Sums a trace's events. From clang 19 on, a header has a `b` and an `e` event, not one `X`."""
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


def read_ninja_log(path: Path) -> NinjaLog:
    """Reads the log. It keeps earlier builds too, so the last line for an output counts."""
    first, *lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() or [""]
    if not _FIRST_LINE.fullmatch(first):
        raise UsageError(f"{path} is no log of ninja: it does not start with `# ninja log`.")
    entries = [_ENTRY.fullmatch(line) for line in lines if line and not line.startswith("#")]
    seconds = {one[3]: (int(one[2]) - int(one[1])) / 1000 for one in entries if one}
    return NinjaLog(seconds, entries.count(None))
