"""Projects with their own compile commands, judged by the compiler and timed.

python -m benchmarks.builds CODE:BUILD ...

CODE is the folder of a project, and BUILD the one with its compile_commands.json. The commands
are run with -M, so name only builds that you trust.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.dependencies import bytes_by_compiler, read_by_compiler, read_by_units
from benchmarks.measure import Cost, doxtrend, side_by_side
from doxtrend.pipeline.model.languages import is_c_family
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.text.escaping import markdown_table

_CORES = cores_for(None)


def _read(home: Path, code: Path, build: Path, release: str) -> Cost:
    options = ("--from-source", "--compile-commands", build, "--release", release)
    return doxtrend(home, "run", code, "--project", "p", *options)


def _is_of_a_unit(entry: dict[str, Any]) -> bool:
    """A command that makes a precompiled header is none."""
    return is_c_family(entry["file"]) and not re.search(r"-x\W+c\S*-header", json.dumps(entry))


def agreement(code: Path, build: Path, scratch: Path) -> dict[str, str]:
    """A unit agrees if it reads the same files of the project and its build as the compiler."""
    _read(scratch, code, build, "1")
    ours = read_by_units(scratch)
    entries = json.loads((build / "compile_commands.json").read_bytes())
    entries = [entry for entry in entries if _is_of_a_unit(entry)]

    def path_of(file: Path) -> str | None:
        if file.is_relative_to(code):
            return str(file.relative_to(code))
        return f"generated/{file.relative_to(build)}" if file.is_relative_to(build) else None

    theirs: dict[str | None, set[str]] = defaultdict(set)
    refused = set()
    with ThreadPoolExecutor(_CORES) as pool:
        for entry, files in zip(entries, pool.map(read_by_compiler, entries), strict=True):
            unit = path_of(Path(entry["directory"], entry["file"]).resolve())
            theirs[unit] |= set(filter(None, map(path_of, files or ())))
            if files is None:
                refused.add(unit)
        units = (path_of(Path(one["directory"], one["file"]).resolve()) for one in entries)
        sizes = dict(reversed(list(zip(units, pool.map(bytes_by_compiler, entries), strict=True))))
    judged = {unit: files for unit, files in theirs.items() if unit and unit not in refused}
    sql = "select path, is_exact, expanded_bytes from include_depth"
    rows = json.loads(doxtrend(scratch, "sql", sql, "--format", "json").output)
    exact = {row["path"] for row in rows if row["is_exact"]}
    errors = [
        abs(row["expanded_bytes"] / size - 1) for row in rows if (size := sizes.get(row["path"]))
    ]
    wrong = [unit for unit, files in judged.items() if ours.get(unit) != files]
    for unit in wrong:
        print(unit, sorted(judged[unit] ^ ours.get(unit, set())), file=sys.stderr)
    return {
        "units": str(len(judged)),
        "agree": str(len(judged) - len(wrong)),
        "called exact": str(len(exact & judged.keys())),
        "wrong, yet called exact": str(len(exact.intersection(wrong))),
        "median error in bytes": f"{statistics.median(errors):.1%}",
    }


def speed(code: Path, build: Path, scratch: Path, repeat: int = 3) -> dict[str, str]:
    """Whole commands, with their start-up. The further release changes every tenth file."""
    home, changed = scratch / "home", shutil.copytree(code, scratch / "changed", symlinks=True)
    for file in sorted(path for path in changed.rglob("*") if is_c_family(path.name))[::10]:
        file.write_bytes(file.read_bytes() + b"\nextern int one_more;\n")
    scanner = shutil.which("clang-scan-deps") or "clang-scan-deps-14"

    def scan() -> Cost:
        start, database = time.perf_counter(), build / "compile_commands.json"
        line = [scanner, f"--compilation-database={database}", "-j", str(_CORES)]
        subprocess.run(line, capture_output=True, check=True)
        return Cost(time.perf_counter() - start, 0)

    def first() -> Cost:
        shutil.rmtree(home, ignore_errors=True)
        return _read(home, code, build, "1")

    def gate() -> Cost:
        options = ("--from-source", "--compile-commands", build)
        return doxtrend(scratch / "none", "check", changed, "--baseline", code, *options)

    theirs, one, further, gated = side_by_side(
        repeat, scan, first, lambda: _read(home, changed, build, "2"), gate
    )
    return {
        "clang-scan-deps": f"{theirs.seconds:.1f} s",
        "one release": f"{one.seconds:.1f} s, {one.seconds / theirs.seconds:.1f}x",
        "the gate": f"{gated.seconds:.1f} s, {gated.seconds / theirs.seconds:.1f}x",
        "a further release": f"{further.seconds:.1f} s, {further.seconds / one.seconds:.0%}",
        "memory": f"{max(c.peak_bytes for c in (one, further, gated)) / 1e6:,.0f} MB",
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", metavar="CODE:BUILD")
    parser.add_argument("--speed", action="store_true", help="time them beside clang-scan-deps")
    arguments = parser.parse_args()
    rows = []
    for project in arguments.projects:
        code, build = (Path(folder).resolve() for folder in project.split(":"))
        with tempfile.TemporaryDirectory() as scratch:
            measure = speed if arguments.speed else agreement
            rows.append({"project": code.name, **measure(code, build, Path(scratch))})
        print(*rows[-1].items(), file=sys.stderr, flush=True)
    print(markdown_table(list(rows[0]), [list(row.values()) for row in rows]))


if __name__ == "__main__":
    main()
