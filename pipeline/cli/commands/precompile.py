"""doxtrend precompile"""

from pathlib import Path

import click

from doxtrend.pipeline.answers.cuts import unjudged
from doxtrend.pipeline.answers.precompile import bytes_of_all_targets, precompiled_headers
from doxtrend.pipeline.answers.selection import caveat, choose_release, missing_bytes, release_facts
from doxtrend.pipeline.answers.weights import missing_weights
from doxtrend.pipeline.cli import options
from doxtrend.pipeline.cli.output import say, say_notes, show_head, show_json, write
from doxtrend.pipeline.cli.precompile_cmake import cmake_text
from doxtrend.pipeline.cli.precompile_text import header_text, notes_on, show_targets
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.text.wording import abridged
from doxtrend.pipeline.warehouse.database import Row


@options.command(
    "precompile",
    "precompile --target engine --format header > pch.hpp",
    "precompile --format cmake --verify --compile-commands build",
)
@options.project
@options.release
@click.option("--target", metavar="NAME", help="Only this target.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "header", "cmake"]),
    default="table",
    show_default=True,
)
@click.option("--verify", is_flag=True, help="Build with and without it, and drop what breaks.")
@options.databases
def precompile(
    home: Home,
    project: str | None,
    release: str | None,
    target: str | None,
    form: str,
    verify: bool,
    databases: tuple[str, ...],
) -> None:
    """Say which headers each target should precompile."""
    if verify != bool(databases):
        raise UsageError("To try the headers, give both --verify and --compile-commands FILE.")
    with open_current_warehouse(home, say) as connection:
        key = choose_release(connection, project, release)
        facts, targets = (
            release_facts(connection, key),
            precompiled_headers(connection, key, target),
        )
        why_none = None if targets else unjudged(connection, facts) or f"{key} has no source file."
        say_notes([caveat(facts), missing_bytes(facts), why_none])
        show_head(missing_weights(connection, facts), form)
        whole = bytes_of_all_targets(connection, facts)
    gaining = [one["target"] for one in targets if one["lines"]]
    if form == "header" and len(gaining) > 1:
        raise UsageError(
            f"Each target has its own header. Choose one with --target: {abridged(gaining, 20)}."
        )
    if verify and gaining:
        # Not at the top: the plain answer starts faster without it.
        from doxtrend.pipeline.cli.precompile_trial import verified

        targets = verified(home, targets, [local_path(text, Path()) for text in databases])
    if form == "json":
        show_json(targets)
    elif form == "table":
        show_targets(targets, whole)
    else:
        _write_code(targets, form)


def _write_code(targets: list[Row], form: str) -> None:
    for one in targets:
        if one["lines"]:
            say_notes(f"{one['target']}: {note}" for note in notes_on(one))
        else:
            say(f"Note: {one['target']} gets no header: {one['reason_for_none']}.")
    gaining = [one for one in targets if one["lines"]]
    write(cmake_text(gaining) if form == "cmake" else "".join(map(header_text, gaining)))
