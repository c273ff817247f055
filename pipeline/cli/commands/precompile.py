"""doxtrend precompile"""

from pathlib import Path

import click

from doxtrend.pipeline.answers.cuts import unjudged
from doxtrend.pipeline.answers.precompile import precompiled_headers
from doxtrend.pipeline.answers.selection import caveat, choose_release, missing_bytes, release_facts
from doxtrend.pipeline.cli import options
from doxtrend.pipeline.cli.output import say, say_notes, show_json, write
from doxtrend.pipeline.cli.precompile_text import cmake_text, header_text, notes_on, show_target
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.model.languages import is_named_for_its_language
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.text.wording import abridged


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
        why_none = None if targets else unjudged(connection, key) or f"{key} has no source file."
        say_notes([caveat(facts), missing_bytes(facts), why_none])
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
        return
    for number, one in enumerate(targets):
        if form == "table":
            write("\n" * bool(number))
            show_target(one)
        elif not one["lines"]:
            say(f"Note: {one['target']} gets no header: {one['reason_for_none']}.")
        else:
            say_notes(f"{one['target']}: {note}" for note in notes_on(one))
            is_named = not is_named_for_its_language(one["target"])
            write(
                header_text(one)
                if form == "header"
                else cmake_text(one, is_named_by_the_build=is_named)
            )
