"""Trying the advised precompiled headers, and saying what the compiler has made of them."""

from pathlib import Path

from doxtrend.pipeline.advice.precompile.answer import shown, with_lines
from doxtrend.pipeline.advice.precompile.bench import (
    Advised,
    Bench,
    Tried,
    TriedLine,
    trying_headers,
)
from doxtrend.pipeline.advice.precompile.text import operand_of
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.ingest.source.builds.cmake import shown_path
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.terminal.output import say
from doxtrend.pipeline.terminal.progress import progress_bar
from doxtrend.pipeline.text.wording import counted


def verified(home: Home, targets: list[Row], databases: list[Path]) -> list[Row]:
    cores, units = cores_for(load_settings(home).jobs), [u for one in targets for u in one["units"]]
    with (
        progress_bar("Compiling") as advance,
        trying_headers(databases, units, cores, advance) as bench,
    ):
        return [_tried(bench, target) if target["lines"] else target for target in targets]


def _tried(bench: Bench, target: Row) -> Row:
    skips = [_placed(bench, skip, skip["path"]) for skip in target["skips"]]
    lines = [_placed(bench, line, line["included"]) for line in target["lines"]]
    advised = Advised(
        target["target"],
        target["language"] == "c++",
        target["units"],
        [TriedLine(_operand(bench, line), line["saved_bytes"]) for line in lines],
        {skip["cmake_path"] for skip in skips},
    )
    tried = bench.try_header(advised)
    _report(target, tried)
    if not tried.units:
        reason = tried.obstacle or "no working command compiles it"
        return with_lines(target | {"reason_for_none": reason}, [])
    skips += [
        {"target": target["target"], "path": shown_path(path), "cmake_path": path, "reason": reason}
        for path, reason in sorted(tried.skipped.items())
        if path not in advised.skipped
    ]
    kept = [line for number, line in enumerate(lines) if number not in tried.dropped]
    reason = "it would not be faster" if kept else "each line breaks or changes a unit"
    target = target | {
        "skips": skips,
        "reason_for_none": reason,
        "seconds_before": tried.seconds_before,
        "seconds_after": tried.seconds_after,
    }
    return with_lines(target, kept if tried.seconds_after < tried.seconds_before else [])


def _placed(bench: Bench, row: Row, path: str) -> Row:
    guess = row["cmake_path"]
    return row | {"cmake_path": guess and bench.cmake_path(path, guess)}


def _operand(bench: Bench, line: Row) -> str:
    if line["is_external"] or line["spelled"]:
        return operand_of(line)
    return f'"{bench.location_in_the_copy(line["cmake_path"])}"'


def _report(target: Row, tried: Tried) -> None:
    for unit, error in sorted(tried.broken.items()):
        say(f"Note: {unit} proves nothing, since it fails without the header: {error}")
    for number, error in sorted(tried.dropped.items()):
        say(f"{target['target']}: {shown(target['lines'][number])} is dropped: {error}")
    if tried.units:
        say(
            f"{target['target']}: {counted(tried.units, 'unit')} take {tried.seconds_before:.1f} s"
            f" of CPU time without the header, and {tried.seconds_after:.1f} s with it, its own"
            " compilation counted."
        )
