"""A release's stored times, within its scope and summed over its graph."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from doxtrend.pipeline.figures.sizes import SizedGraph
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.timed_code import is_of
from doxtrend.pipeline.times.step import TIMES
from doxtrend.pipeline.weights.profile import load_profile


def sum_times(job: Job) -> Made:
    placed = job.placed
    stored = next((times for times in placed.times if is_of(times, placed.stored)), None)
    if stored is None:
        message = "Its times are NULL: they are of other code. Add new ones with `doxtrend times`."
        return Made({}, [Diagnostic("times_of_other_code", None, message)])
    release = placed.load()
    sized = SizedGraph(release, load_profile(placed.profile))
    files = set(release.tables["files"]["path"])
    targets = defaultdict(list)
    for path, target in job.inputs["figures"].read("unit_targets", "path", "target").rows():
        targets[path].append(target)
    units: dict[tuple[str, str | None], tuple[float, float | None]] = {}
    repeats = Counter[tuple[str, str | None]]()
    by_file: dict[int, list[float | None]] = defaultdict(list)
    by_target: dict[str | None, list[float | None]] = defaultdict(list)
    for as_stored, target, seconds, frontend in stored.read("compilations").rows():
        if as_stored is None:  # It makes a precompiled header.
            by_target[target].append(seconds)
        elif (path := placed.rebase.apply(as_stored)) in files:
            # A release that was read without the build has other names for its targets.
            own = target if target in targets[path] else min(targets[path], default=target)
            if seconds is not None:  # A target that compiles a file twice gets a number for that.
                repeats[path, target] += 1
                again = f" ({repeats[path, target]})" if repeats[path, target] > 1 else ""
                units[path, f"{target or own or ''}{again}"] = seconds, frontend
            by_target[own].append(seconds)
            for file in sized.reach[sized.graph.index[path]]:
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
    return Made({table.stem: table.frame(rows[table.stem]) for table in TIMES.tables})


def _sum(times: Iterable[float | None]) -> float | None:
    """A sum with an unknown part is unknown."""
    parts = list(times)
    return None if None in parts or not parts else round(sum(filter(None, parts)), 6)
