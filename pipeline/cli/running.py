"""What the commands that write share: the lock, the run, and its summary."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from doxtrend.pipeline.advice.remedies import Remedy, best_advice
from doxtrend.pipeline.answers.hotspots import (
    HeaderCosts,
    costs_without_history,
    hotspots,
    meaning_of_score,
)
from doxtrend.pipeline.answers.repeats import repeated_compilations
from doxtrend.pipeline.answers.weights import missing_weights
from doxtrend.pipeline.cli.hotspot_table import show_header_costs, show_hotspots
from doxtrend.pipeline.cli.next_steps import command_line, show_remedies, show_way_to_history
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.config.versions import in_order
from doxtrend.pipeline.database.connection import Row, open_warehouse, rows, sql_text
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


class _Newest(NamedTuple):
    release: str
    meaning_of_score: str
    hotspots: list[Row]
    costs: HeaderCosts | None
    remedies: list[Remedy]
    missing_weights: str | None
    repeats: str | None


@contextmanager
def exclusively(home: Home) -> Iterator[None]:
    Store(home)  # A newer format is refused before anything is written.
    refuse_foreign_file(home)
    if not home.lock().is_locked and is_run_in_progress(home):
        say("Waiting for another run to end")
    with home.lock():
        yield


def refresh_home(home: Home, request: Request, **overrides: object) -> Refresh:
    """`overrides` replace settings, where they are not None."""
    with exclusively(home), progress_bar("Releases") as advance:
        # Loaded under the lock: the run that was waited for may have changed them.
        settings = load_settings(home).model_copy(update={n: v for n, v in overrides.items() if v})
        with refreshing(home, settings, request, Progress(say, advance)) as refresh:
            if refresh.was_needed:
                # Dagster takes seconds to import, which the workers spend reading.
                from doxtrend.assets.launch import materialise

                materialise(refresh)
            else:
                refresh.ingest()
    return refresh


def summarise(refresh: Refresh) -> int:
    """Returns the exit status."""
    projects, errors = refresh.selection.projects, refresh.errors
    known = {*projects, *(key.project for key, _ in errors)}
    asked = refresh.request.projects
    names = sorted(known if asked is None else known.intersection(asked))
    troubles = [t for t in refresh.plan.troubles if asked is None or t.project in asked]
    warnings, newest = _findings(refresh, names)
    for warning in warnings:
        say(f"Warning: {warning}")
    warn_of_open_findings(refresh.home, asked)
    for trouble in (trouble for trouble in troubles if not trouble.is_error):
        say(f"Warning: {trouble.project}: {trouble.message}. Its stored releases stay.")
    problems = [f"{key}: {error.message}" for key, error in errors if key.project in names]
    problems += [f"{t.project}: {t.message}." for t in troubles if t.is_error]
    for problem in problems:
        say(f"Error: {problem}")
    for name in names:
        show(f"{name}: {_outcomes(refresh, name, [key for key, _ in errors])}")
        if name in newest:
            _show_newest(name, newest[name], refresh.home, is_alone=len(projects) == 1)
    if refresh.home.warehouse.exists():
        show(f"Warehouse: {refresh.home.warehouse}")
        report = report_path(refresh.home, names[0] if len(names) == 1 else INDEX)
        if report.exists():
            show(f"Report:    {report}")
    for key, offer in refresh.plan.offers.items():
        if offer.is_moving and key.project in names and key in refresh.selection.keys:
            show_way_to_history(key, offer.source, refresh.home)
    return 1 if problems else 0


def _show_newest(project: str, newest: _Newest, home: Home, *, is_alone: bool) -> None:
    show()
    show_head(newest.missing_weights, "table")
    if newest.costs:
        show_header_costs(f"{project} {newest.release}", newest.costs)
        show()
    elif newest.hotspots:
        show(f"Top hotspots of {project} {newest.release}, in {newest.meaning_of_score}:")
        show_hotspots(newest.hotspots)
        show()
    if newest.remedies:
        show_remedies(newest.remedies, home, None if is_alone else project)
        show()
    if newest.repeats:
        show(newest.repeats)
        show()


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


def _findings(refresh: Refresh, projects: list[str]) -> tuple[list[str], dict[str, _Newest]]:
    """Returns the warnings about what was read, and what to tell of each project's last release."""
    try:
        connection = open_warehouse(refresh.home)
    except DoxtrendError:  # There is none yet, or a user has it open for writing.
        return [], {}
    with connection:
        read = [str(key) for key in (*refresh.new, *refresh.replaced)]
        warnings = rows(connection, sql_text("queries", "warnings"), keys=read) if read else []
        newest = rows(
            connection,
            "from releases join release_summary using (project, release)"
            " qualify ordinal = max(ordinal) over (partition by project)",
        )
        top = {
            facts["project"]: _Newest(
                facts["release"],
                meaning_of_score(ranking, facts),
                ranking,
                costs_without_history(connection, facts, ranking, _TOP),
                best_advice(connection, facts, 1).remedies,
                missing_weights(connection, facts),
                repeated_compilations(connection, facts),
            )
            for facts in newest
            if facts["project"] in projects
            for ranking in [hotspots(connection, facts, _TOP)]
        }
    return [_in_words(**warning) for warning in warnings], top


def warn_of_open_findings(home: Home, projects: Collection[str] | None) -> None:
    found = [f for f in open_findings(home) or () if projects is None or f["project"] in projects]
    for finding in found:
        say(f"Warning: {finding['text']}")
    for project, count in Counter(finding["project"] for finding in found).items():
        command = command_line(["accept"], home, project)
        say(f"{project} has {counted(count, 'open finding')}. Mend the code, or: {command}")


def _in_words(
    project: str, release: str, code: str, path: str, message: str, total: int, macros: list[str]
) -> str:
    if code == "unset_option":
        path = ""
        message = (
            f"Nothing sets {abridged(macros)}, whose absence hides includes. Give"
            " --compile-commands, or the settings `defines` and `undefines`."
        )
    where = f" {path}:" if path and not message.startswith(path) else ""
    more = f" ({counted(total, 'row')} like this in `diagnostics`)" if total > 1 else ""
    return f"{project}@{release}: {code}:{where} {message}{more}"
