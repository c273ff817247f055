"""A release's stored times, within its scope and summed over its graph."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from doxtrend.pipeline.figures.sizes import sized_release
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.timed_code import is_of
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.times.step import TABLES


def sum_times(job: Job) -> Made:
    placed = job.placed
    stored = next((times for times in placed.times if is_of(times, placed.stored)), None)
    if stored is None:
        message = "Its times are NULL: they are of other code. Add new ones with `doxtrend times`."
        return Made({}, [Diagnostic("times_of_other_code", None, message)])
    release, sized = sized_release(job)
    files = set(release.tables["files"]["path"])
    targets: dict[str, list[str]]
    targets = grouped(job.inputs["figures"].read("target_units", "path", "target").rows())
    units: dict[tuple[str, str | None], tuple[object, ...]] = {}
    every_target = sorted({target for some in targets.values() for target in some})
    repeats = Counter[tuple[str, str | None]]()
    by_file: dict[int, list[float | None]] = defaultdict(list)
    by_target: dict[str | None, list[float | None]] = defaultdict(list)
    for row in stored.read("compilations").rows(named=True):
        target, seconds = row["target"], row["seconds"]
        # Times from before these columns have no path for a precompiled header.
        is_a_header = row["path"] is None or bool(row.get("is_precompiled_header"))
        path = placed.rebase.apply(row["path"] or "")
        if path not in files and not is_a_header:
            continue
        own = _target_in_the_release(target, targets[path] or every_target)
        if seconds is not None and path:
            repeats[path, target] += 1  # A target may compile one file twice.
            again = f" ({repeats[path, target]})" if repeats[path, target] > 1 else ""
            measured = seconds, row["frontend_seconds"], row.get("measured_by"), is_a_header
            units[path, f"{target or own or ''}{again}"] = measured
        by_target[own].append(seconds)
        for file in sized.reach[sized.graph.index[path]] if path in files else ():
            by_file[file].append(seconds)
    headers = [
        (path if is_external else placed.rebase.apply(path), is_external, *figures)
        for path, is_external, *figures in stored.read("headers").rows()
    ]
    rows: dict[str, list[Any]] = {
        "unit_times": [(*unit, *times) for unit, times in units.items()],
        "header_times": [(p, is_external or p not in files, *x) for p, is_external, *x in headers],
        "header_seconds": [
            (sized.graph.paths[f], _sum(by_file[f])) for f in by_file if f < sized.files
        ],
        "target_seconds": [(target, _sum(times)) for target, times in by_target.items()],
        "release_seconds": [(_sum(one for times in by_target.values() for one in times),)],
    }
    return Made(TABLES.frames(**rows))


def _target_in_the_release(target: str | None, own: list[str]) -> str | None:
    """Finds the release's name for a target, which differs if it was read without the build."""
    return target if target in own else min(own, default=target)


def _sum(times: Iterable[float | None]) -> float | None:
    """Sums the times, or returns None if any is unknown."""
    parts = list(times)
    return None if None in parts or not parts else round(sum(filter(None, parts)), 6)
