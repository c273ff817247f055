"""The files that each unit reads: as the compiler lists them, and as a warehouse has them."""

import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

import duckdb

_WRITES_A_FILE = re.compile(r" -(?:o|MF|MT|MQ) \S+| -M?MD\b| -c\b")


def read_by_compiler(entry: dict[str, Any]) -> set[Path] | None:
    """Runs an entry of compile_commands.json with -M. None if the compiler refuses it."""
    done = _preprocessed(entry, "-M")
    names = shlex.split(done.stdout.decode().replace("\\\n", " ").partition(":")[2])
    return None if done.returncode else {Path(entry["directory"], n).resolve() for n in names}


def bytes_by_compiler(entry: dict[str, Any]) -> int | None:
    """What `-E -P` prints for an entry, without its white space."""
    done = _preprocessed(entry, "-E", "-P", "-g0")  # With -g3, gcc prints each #define too.
    return None if done.returncode else len(b"".join(done.stdout.split()))


def _preprocessed(entry: dict[str, Any], *flags: str) -> subprocess.CompletedProcess[bytes]:
    command = entry.get("command") or shlex.join(entry["arguments"])
    line = [*shlex.split(_WRITES_A_FILE.sub("", command)), *flags, "-w"]
    return subprocess.run(line, cwd=entry["directory"], capture_output=True)


def read_by_units(home: Path) -> dict[str, set[str]]:
    """For a home with one release. Each unit is among its own files."""
    with duckdb.connect((home / "warehouse.duckdb").resolve(), read_only=True) as connection:
        edges, untaken, units = (
            connection.execute(sql).fetchall()
            for sql in (
                "select includer, included from includes where not is_external",
                "select path, includer, included from internal.untaken_includes"
                " where not is_external",
                "select path, transitive_includes from include_depth"
                " join files using (path) where is_unit",
            )
        )
    children, skipped = defaultdict(list), set(untaken)
    for includer, included in edges:
        children[includer].append(included)
    read = {}
    for unit, count in units:
        found, pending = {unit}, [unit]
        while pending:
            file = pending.pop()
            new = {child for child in children[file] if (unit, file, child) not in skipped} - found
            found |= new
            pending += new
        assert len(found) == count + 1, f"include_depth counts other files for {unit}"
        read[unit] = found
    return read
