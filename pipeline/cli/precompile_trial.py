"""Trying the advised precompiled headers, and saying what the compiler has made of them."""

from pathlib import Path

from doxtrend.pipeline.answers.precompile import shown, with_lines
from doxtrend.pipeline.cli.output import say
from doxtrend.pipeline.cli.progress import progress_bar
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.proof.precompiled import Bench, Tried, trying_headers
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.text.wording import abridged, counted
from doxtrend.pipeline.warehouse.database import Row


def verified(home: Home, targets: list[Row], databases: list[Path]) -> list[Row]:
    cores, units = cores_for(load_settings(home).jobs), [u for one in targets for u in one["units"]]
    with (
        progress_bar("Compiling") as advance,
        trying_headers(databases, units, cores, advance) as bench,
    ):
        return [_tried(bench, target) if target["lines"] else target for target in targets]


def _tried(bench: Bench, target: Row) -> Row:
    lines = target["lines"]
    names = [(line["included"], line["is_external"]) for line in lines]
    tried = bench.try_header(target["target"], target["units"], names)
    _report(target, tried)
    if not tried.units:
        return with_lines(target | {"reason_for_none": "no working command compiles it"}, [])
    is_faster = tried.seconds_after < tried.seconds_before
    kept = [line for number, line in enumerate(lines) if is_faster and number not in tried.dropped]
    measured = {"seconds_before": tried.seconds_before, "seconds_after": tried.seconds_after}
    return with_lines(target | {"reason_for_none": "it would not be faster"}, kept) | measured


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
    if tried.changed:
        say(f"Note: with the header, {abridged(sorted(tried.changed))} give other objects.")
