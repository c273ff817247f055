"""Edges, bytes and cuts of real projects, judged by g++: `python -m benchmarks.compiler`."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.real_code import PACKAGES, Compiler, Package, fetch, for_each
from doxtrend.pipeline.text.escaping import markdown_table

_BEST = 10
_CLOSE_ENOUGH = 0.25
_TURNS = 2


class Trial:
    """One package, read from source into a home of its own."""

    def __init__(self, package: Package, code: Path, scratch: Path, source: str = "") -> None:
        self.package, self.code, self.scratch = package, code, scratch
        self.compiler = Compiler(code, package.flags)
        source = source or f"{{ location = '{code}', release = '1', from_source = true }}"
        scratch.mkdir(exist_ok=True)
        settings = f"[projects.p]\nsources = [{source}]\n{package.settings}"
        (scratch / "doxtrend.toml").write_text(settings)
        self.doxtrend("run")

    def doxtrend(self, *arguments: object) -> "subprocess.CompletedProcess[bytes]":
        line = [sys.executable, "-m", "doxtrend", *map(str, arguments), "--home", str(self.scratch)]
        done = subprocess.run(line, capture_output=True)
        if done.returncode:
            sys.exit(done.stderr.decode())
        return done

    def query(self, sql: str) -> list[Any]:
        rows = json.loads(self.doxtrend("sql", sql, "--format", "json").stdout)
        return [tuple(row.values()) for row in rows]

    @cached_property
    def units(self) -> list[str]:
        """Those that compile as they are."""
        listed = [path for (path,) in self.query("select path from files where is_unit")]
        return [
            unit for unit, error in for_each(self.compiler.error_in, listed).items() if not error
        ]

    @cached_property
    def sizes(self) -> dict[str, int]:
        return for_each(self.compiler.bytes_of, self.units)

    @contextmanager
    def copy(self) -> Iterator[Compiler]:
        with tempfile.TemporaryDirectory() as folder:
            yield Compiler(
                Path(shutil.copytree(self.code, f"{folder}/code", symlinks=True)),
                self.package.flags,
            )

    @contextmanager
    def patched(self, *options: object) -> Iterator[tuple[Compiler, bytes, int]]:
        """A copy with the patch applied, the patch, and the bytes that it claims to save."""
        done = self.doxtrend("cuts", "--patch", self.code, *options)
        claimed = int(re.findall(r"saves ([\d,]+) bytes", done.stderr.decode())[0].replace(",", ""))
        with self.copy() as compiler:
            subprocess.run(["patch", "-sp1"], input=done.stdout, cwd=compiler.code, check=True)
            yield compiler, done.stdout, claimed

    def try_patch(self, *options: object) -> tuple[int, int, list[str]]:
        """What it claims and what it saves, in bytes, and the errors."""
        with self.patched(*options) as (compiler, diff, claimed):
            edited = set(re.findall(r"^\+\+\+ b/(.*?)\t?$", diff.decode("latin-1"), re.M))
            reaching = [unit for unit in self.units if edited & self._reach[unit]]
            errors = list(filter(None, for_each(compiler.error_in, reaching).values()))
            saved = sum(self.sizes[u] - n for u, n in for_each(compiler.bytes_of, reaching).items())
            return claimed, saved, errors

    @cached_property
    def _edges(self) -> dict[str, set[tuple[str, str]]]:
        files = {path for (path,) in self.query("select path from files")}
        return for_each(lambda unit: self.compiler.edges_of(unit, files), self.units)

    @cached_property
    def _reach(self) -> dict[str, set[str]]:
        """A unit that reaches no edited file compiles as it did."""
        return {unit: {unit, *(b for _, b in edges)} for unit, edges in self._edges.items()}

    def edge_accuracy(self) -> tuple[float, float]:
        """Precision and recall, over the files that the compiler opens."""
        true = set[tuple[str, str]]().union(*self._edges.values())
        opened = set[str]().union(*self._reach.values())
        found = self.query("select includer, included from includes where not is_external")
        ours = {edge for edge in found if edge[0] in opened}
        return len(ours & true) / len(ours), len(ours & true) / len(true)

    def byte_errors(self) -> list[float]:
        ours = dict(self.query("select path, expanded_bytes from include_depth"))
        return [abs(ours[unit] - size) / size for unit, size in self.sizes.items() if size]


def from_html(trial: Trial) -> Trial:
    """The same code through Doxygen's HTML, with the Doxyfile of docs/inputs.md."""
    flags = trial.package.flags.split()
    settings = {
        "OUTPUT_DIRECTORY": trial.scratch / "site",
        "INPUT": " ".join(path for (path,) in trial.query("select path from files")),
        "INCLUDE_PATH": " ".join(flag[2:] for flag in flags if flag.startswith("-I")),
        "PREDEFINED": " ".join(flag[2:] for flag in flags if flag.startswith("-D"))
        + " __linux__ __GNUC__=12"
        + ("" if trial.units[0].endswith(".c") else " __cplusplus=201703L"),
        "STRIP_FROM_PATH": ".",
    }
    _doxygen(
        trial.code, EXTRACT_ALL="YES", SOURCE_BROWSER="YES", STRIP_CODE_COMMENTS="NO", **settings
    )
    source = f"{{ location = '{trial.scratch / 'site'}', release = '1' }}"
    html = Trial(trial.package, trial.code, trial.scratch / "html", source)
    html.units, html.sizes = trial.units, trial.sizes
    return html


def _doxygen(code: Path, **settings: object) -> None:
    usual = {"GENERATE_LATEX": "NO", "HAVE_DOT": "NO", "QUIET": "YES", "WARNINGS": "NO"}
    doxyfile = "".join(f"{name} = {value}\n" for name, value in (usual | settings).items())
    subprocess.run(
        ["doxygen", "-"], input=doxyfile.encode(), cwd=code, check=True, capture_output=True
    )


def edges(trial: Trial) -> dict[str, str]:
    precision, recall = trial.edge_accuracy()
    return {"precision": f"{precision:.3f}", "recall": f"{recall:.3f}"}


def sizes(trial: Trial) -> dict[str, str]:
    html = from_html(trial)
    errors = html.byte_errors()
    seconds = [trial.compiler.seconds_for(unit) for unit in trial.units]
    rows = {
        p: rest
        for p, *rest in html.query("select path, expanded_bytes, expanded_lines from include_depth")
    }
    ranks = np.argsort(np.argsort([seconds, *zip(*(rows[u] for u in trial.units), strict=True)]))
    _, of_bytes, of_lines = np.asarray(np.corrcoef(ranks))[0]
    return {
        "units": str(len(errors)),
        "median error": f"{statistics.median(errors):.1%}",
        "greatest error": f"{max(errors):.1%}",
        "bytes and time": f"{of_bytes:.2f}",
        "lines and time": f"{of_lines:.2f}",
    }


def cuts(trial: Trial) -> dict[str, str]:
    ((known,),) = trial.query(f"select count(*) from include_advice where rank <= {_BEST}")
    alone = [trial.try_patch("--rank", rank) for rank in range(1, known + 1)]
    claimed, saved, errors = trial.try_patch()
    for error in [error for _, _, found in alone for error in found[:1]] + errors:
        print(f"{trial.package.name}: {error}", file=sys.stderr)
    close = sum(abs(real - said) <= _CLOSE_ENOUGH * said for said, real, _ in alone)
    whole = sum(trial.sizes.values())
    return {
        "compile": f"{sum(not found for _, _, found in alone)} of {known}",
        "save as claimed": f"{close} of {known}",
        "whole patch": f"{len(errors)} units fail" if errors else "compiles",
        "claims": f"{claimed / whole:.1%}",
        "saves": f"{saved / whole:.1%}",
    }


def iwyu(trial: Trial) -> dict[str, str]:
    """The whole patch, and include-what-you-use with its own fix_include."""
    with trial.patched() as (ours, _, _), trial.copy() as theirs:

        def advice(unit: str) -> bytes:
            line = ["include-what-you-use", *theirs.flags.split(), "-w", unit]
            return subprocess.run(line, cwd=theirs.code, capture_output=True).stderr

        found = b"".join(for_each(advice, trial.units).values())
        line = ["fix_include", "--nosafe_headers"]
        subprocess.run(line, input=found, cwd=theirs.code, capture_output=True)
        failing = sum(map(bool, for_each(theirs.error_in, trial.units).values()))
        # A unit that fails stops early, so its time says nothing.
        before, *after = _seconds(
            [trial.compiler, ours, *([] if failing else [theirs])], trial.units
        )
        left = [sum(for_each(one.bytes_of, trial.units).values()) for one in (ours, theirs)]
    whole = sum(trial.sizes.values())
    return {
        "bytes saved": f"{1 - left[0] / whole:.1%}",
        "CPU saved": f"{1 - after[0] / before:.0%}",
        "iwyu: units that fail": f"{failing} of {len(trial.units)}",
        "iwyu: bytes saved": f"{1 - left[1] / whole:.1%}",
        "iwyu: CPU saved": "not measured" if failing else f"{1 - after[1] / before:.0%}",
    }


def _seconds(trees: list[Compiler], units: list[str]) -> list[float]:
    """The trees take turns at each unit, so that a change in the machine's load meets them all."""
    times = [[[tree.seconds_for(unit) for tree in trees] for _ in range(_TURNS)] for unit in units]
    return list(np.min(times, axis=1).sum(axis=0))


def main() -> None:
    measures = {measure.__name__: measure for measure in (edges, sizes, cuts, iwyu)}
    parser = ArgumentParser(prog="python -m benchmarks.compiler", description=__doc__)
    parser.add_argument("--measure", nargs="+", choices=measures, default=list(measures))
    parser.add_argument("--packages", nargs="+", choices=PACKAGES, default=list(PACKAGES))
    parser.add_argument("--downloads", type=Path, default=Path(".tools/debian"))
    arguments = parser.parse_args()
    tables: dict[str, list[dict[str, str]]] = {name: [] for name in arguments.measure}
    for package in map(PACKAGES.__getitem__, arguments.packages):
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(package, fetch(package, arguments.downloads.absolute()), Path(scratch))
            for name, rows in tables.items():
                rows.append({"project": package.name, **measures[name](trial)})
                print(*rows[-1].items(), file=sys.stderr, flush=True)
    for rows in tables.values():
        print(markdown_table(list(rows[0]), [list(row.values()) for row in rows]), end="\n\n")


if __name__ == "__main__":
    main()
