"""What the commands that write share: the lock, the run, and its summary."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from doxtrend.pipeline.cli.hotspot_table import show_hotspots
from doxtrend.pipeline.cli.output import say, show
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.runs.journal import is_run_in_progress, recorded_run
from doxtrend.pipeline.runs.plan import Planner
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.sources.versions import in_order
from doxtrend.pipeline.text import count, some
from doxtrend.pipeline.warehouse.published import current_overview, report_path

_TOP = 5


@contextmanager
def exclusively(home: Home) -> Iterator[None]:
    if is_run_in_progress(home):
        say("Waiting for another run to end")
    with home.lock():
        yield


def refresh_home(
    planner: Planner, projects: Collection[str] | None, forgotten: Iterable[ReleaseKey] = ()
) -> Refresh:
    home = planner.home
    with exclusively(home), recorded_run(home) as entry:
        refresh = Refresh(home, planner.settings, planner.plan(projects), say)
        for note in refresh.plan.notes:
            say(f"Note: {note}.")
        if refresh.has_work or forgotten:
            with refresh.reading():
                # Dagster takes seconds to import, which the workers spend reading.
                from doxtrend.assets.launch import materialise

                materialise(refresh, forgotten)
        else:
            refresh.tidy()
        entry["outcome"] = refresh.summary
    return refresh


def summarise(refresh: Refresh, projects: Collection[str] | None) -> int:
    """Returns the exit status."""
    contents = refresh.contents
    overview = current_overview(refresh.home, contents) or {"warnings": [], "hotspots": {}}
    known = {*contents.projects, *(key.project for key, _ in contents.errors)}
    names = sorted(known if projects is None else known.intersection(projects))
    read = {*refresh.new, *refresh.replaced}
    warnings = [w for w in overview["warnings"] if (w["project"], w["release"]) in read]
    _say_warnings(warnings)
    errors = [f"{key}: {error.message}" for key, error in contents.errors if key.project in names]
    errors += [f"{name}: {problem}." for name, problem in refresh.plan.problems.items()]
    for error in errors:
        say(f"Error: {error}")
    for name in names:
        releases = list(contents.projects.get(name, ()))
        failed = [key for key, _ in contents.errors]
        skipped = [k for r in releases if (k := ReleaseKey(name, r)) not in {*read, *failed}]
        groups = {"new": refresh.new, "replaced": refresh.replaced, "skipped as unchanged": skipped}
        parts = [
            f"{len(found)} {word} ({_span(found)})"
            for word, keys in (groups | {"failed": failed}).items()
            if (
                found := in_order(
                    {k.release for k in keys if k.project == name}, refresh.settings.project(name)
                )
            )
        ]
        show(f"{name}: {', '.join(parts)}")
        if top := overview["hotspots"].get(name):
            show()
            show(f"Top hotspots of {name} {releases[-1]}:")
            show_hotspots(top[:_TOP])
            show()
    if refresh.home.warehouse.exists():
        show(f"Warehouse: {refresh.home.warehouse}")
        if len(names) == 1 and names[0] in contents.projects:
            show(f"Report:    {report_path(refresh.home, names[0])}")
    return 1 if errors else 0


def _span(releases: list[str]) -> str:
    return some(releases, 5) if len(releases) <= 5 else f"{releases[0]} to {releases[-1]}"


def _say_warnings(warnings: list[dict[str, str]]) -> None:
    """One line for each kind, with its latest example."""
    kinds: dict[tuple[str, str], list[dict[str, str]]] = {}
    for warning in warnings:
        kinds.setdefault((warning["project"], warning["code"]), []).append(warning)
    for (project, code), found in kinds.items():
        last, total = found[-1], sum(int(warning["findings"]) for warning in found)
        where = f" {last['path']}:" if last["path"] else ""
        more = f" ({count(total, 'row')} like this in `diagnostics`)" if total > 1 else ""
        say(f"Warning: {project}@{last['release']}: {code}:{where} {last['message']}{more}")
