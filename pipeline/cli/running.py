"""What the commands that write share: the lock, the run, and its summary."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from doxtrend.pipeline.advice.question import best_advice
from doxtrend.pipeline.answers.hotspots import costs_without_history, hotspots, meaning_of_score
from doxtrend.pipeline.answers.selection import newest_facts
from doxtrend.pipeline.answers.weights import missing_weights, repeated_compilations
from doxtrend.pipeline.cli.summary_text import (
    command_line,
    show_header_costs,
    show_hotspots,
    show_remedies,
    show_way_to_history,
)
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.config.versions import in_order
from doxtrend.pipeline.database.connection import Connection, Row, open_warehouse, rows, sql_text
from doxtrend.pipeline.database.published import refuse_foreign_file
from doxtrend.pipeline.findings.open import open_findings
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.report.published import INDEX, report_path
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.refresh import Progress, Refresh, refreshing
from doxtrend.pipeline.runs.state import is_run_in_progress
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.terminal.output import say, show, show_head
from doxtrend.pipeline.terminal.progress import progress_bar
from doxtrend.pipeline.text.wording import abridged, counted

_TOP = 5


@contextmanager
def exclusively(home: Home) -> Iterator[None]:
    Store(home)  # A newer format is refused before anything is written.
    refuse_foreign_file(home)
    if not home.lock().is_locked and is_run_in_progress(home):
        say("Waiting for another run to end")
    with home.lock():
        yield


def refresh_home(home: Home, request: Request, **overrides: object) -> Refresh:
    """Does one run. Those `overrides` that are not None replace settings."""
    with exclusively(home), progress_bar("Releases") as advance:
        # The settings are loaded under the lock, since an earlier run may have changed them.
        settings = load_settings(home).model_copy(update={n: v for n, v in overrides.items() if v})
        with refreshing(home, settings, request, Progress(say, advance)) as refresh:
            if refresh.was_needed:
                # Dagster takes seconds to import, which the workers spend reading.
                from doxtrend.assets.jobs import materialise

                materialise(refresh)
            else:
                refresh.ingest()
    return refresh


def summarise(refresh: Refresh) -> int:
    """Prints the outcome of a run, and returns the exit status."""
    projects, errors = refresh.selection.projects, refresh.errors
    known = {*projects, *(key.project for key, _ in errors)}
    asked = refresh.request.projects
    names = sorted(known if asked is None else known.intersection(asked))
    troubles = [t for t in refresh.plan.troubles if asked is None or t.project in asked]
    _warn_of_diagnostics(refresh)
    warn_of_open_findings(refresh.home, asked)
    for trouble in (trouble for trouble in troubles if not trouble.is_error):
        say(f"Warning: {trouble.project}: {trouble.message}. Its stored releases stay.")
    problems = [f"{key}: {error.message}" for key, error in errors if key.project in names]
    problems += [f"{t.project}: {t.message}." for t in troubles if t.is_error]
    for problem in problems:
        say(f"Error: {problem}")
    for name in names:
        show(f"{name}: {_outcomes(refresh, name, [key for key, _ in errors])}")
        with _warehouse_if_any(refresh.home) as connection:
            if connection and (facts := newest_facts(connection, name)):
                _show_newest(connection, facts, refresh.home, is_alone=len(projects) == 1)
    if refresh.home.warehouse.exists():
        show(f"Warehouse: {refresh.home.warehouse}")
        report = report_path(refresh.home, names[0] if len(names) == 1 else INDEX)
        if report.exists():
            show(f"Report:    {report}")
    for key, offer in refresh.plan.offers.items():
        if offer.is_moving and key.project in names and key in refresh.selection.keys:
            show_way_to_history(key, offer.source, refresh.home)
    return 1 if problems else 0


def _warehouse_if_any(home: Home) -> AbstractContextManager[Connection | None]:
    try:
        return open_warehouse(home)
    except DoxtrendError:  # There is none yet, or a user has it open for writing.
        return nullcontext()


def _show_newest(connection: Connection, facts: Row, home: Home, *, is_alone: bool) -> None:
    name, ranking = f"{facts['project']} {facts['release']}", hotspots(connection, facts, _TOP)
    show()
    show_head(missing_weights(connection, facts), "table")
    if costs := costs_without_history(connection, facts, ranking, _TOP):
        show_header_costs(name, costs)
        show()
    elif ranking:
        show(f"Top hotspots of {name}, in {meaning_of_score(ranking, facts)}:")
        show_hotspots(ranking)
        show()
    if remedies := best_advice(connection, facts, 1).remedies:
        show_remedies(remedies, home, None if is_alone else facts["project"])
        show()
    show_head(repeated_compilations(connection, facts), "table")


def _outcomes(refresh: Refresh, project: str, failed: list[ReleaseKey]) -> str:
    touched = {*refresh.new, *refresh.replaced, *failed}
    groups = {
        "new": refresh.new,
        "replaced": refresh.replaced,
        "skipped as unchanged": [key for key in refresh.selection.keys if key not in touched],
        "failed": failed,
    }
    parts = []
    for word, keys in groups.items():
        names = {key.release for key in keys if key.project == project}
        if ordered := in_order(names, refresh.settings.project(project)):
            span = abridged(ordered, 5) if len(ordered) <= 5 else f"{ordered[0]} to {ordered[-1]}"
            parts.append(f"{len(ordered)} {word} ({span})")
    return ", ".join(parts)


def warn_of_open_findings(home: Home, projects: Collection[str] | None) -> None:
    found = [f for f in open_findings(home) or () if projects is None or f["project"] in projects]
    for finding in found:
        say(f"Warning: {finding['text']}")
    for project, count in Counter(finding["project"] for finding in found).items():
        command = command_line(["accept"], home, project)
        say(f"{project} has {counted(count, 'open finding')}. Fix the code, or: {command}")


def _warn_of_diagnostics(refresh: Refresh) -> None:
    """Gives one warning for each kind of problem in the releases that were read."""
    read = [str(key) for key in (*refresh.new, *refresh.replaced)]
    with _warehouse_if_any(refresh.home) if read else nullcontext() as connection:
        for row in (
            rows(connection, sql_text("queries", "warnings"), keys=read) if connection else ()
        ):
            say(f"Warning: {row['text']}")
