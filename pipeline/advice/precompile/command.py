from pathlib import Path

import click

from doxtrend.pipeline.advice.precompile.answer import precompiled_headers
from doxtrend.pipeline.advice.precompile.text import cmake_text, header_text, notes_on, show_targets
from doxtrend.pipeline.advice.question import Question, unjudged
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say, say_notes, show_json, write
from doxtrend.pipeline.text.wording import abridged

EXAMPLES = [
    "precompile",
    "precompile --target engine --format header > pch.hpp",
    "precompile --format cmake --verify --compile-commands build",
]


@click.option("--target", metavar="NAME", help="Only this target.")
@options.output_format("header", "cmake", has_csv=False)
@click.option("--verify", is_flag=True, help="Build with and without it, and drop what breaks.")
@options.databases
def precompile(
    question: Question, target: str | None, form: str, verify: bool, databases: tuple[str, ...]
) -> None:
    """Say which headers each target should precompile."""
    if verify != bool(databases):
        raise UsageError("To try the headers, give both --verify and --compile-commands FILE.")
    (home, connection, facts), key = question, question.key
    targets = precompiled_headers(connection, key, target, to_verify=verify)
    why_none = None if targets else unjudged(connection, facts) or f"{key} has no source file."
    question.show_caveats(form, why_none)
    whole = whole_bytes(facts)
    gaining = [one["target"] for one in targets if one["lines"]]
    if form == "header" and len(gaining) > 1:
        raise UsageError(
            f"Each target has its own header. Choose one with --target: {abridged(gaining, 20)}."
        )
    if verify and gaining:
        # Not at the top: the plain answer starts faster without it.
        from doxtrend.pipeline.advice.precompile.verify import verified

        files = [local_path(text, Path()) for text in databases]
        targets = verified(targets, files, cores_for(load_settings(home).jobs))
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
