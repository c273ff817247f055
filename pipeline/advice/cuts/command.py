import math
import re
from pathlib import Path

import click

from doxtrend.pipeline.advice.cuts.answer import Choice, chosen_cuts, followers
from doxtrend.pipeline.advice.question import Question, unjudged
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import (
    figure,
    say,
    share_of,
    show,
    show_json,
    show_records,
    size,
    with_share,
    write,
)
from doxtrend.pipeline.terminal.sections import (
    Quote,
    Section,
    show_markdown_sections,
    spelled,
    with_its_bytes,
)
from doxtrend.pipeline.text.escaping import markdown_code, markdown_text

_CSV = ("rank", "includer", "included", "is_external", "line", "verdict", "net_bytes", "is_public")
_SPAN = re.compile(r" *0*([1-9][0-9]{0,17})(?:-([0-9]{1,18}))? *")
_BY_DEFAULT = click.core.ParameterSource.DEFAULT


def _ranks(_context: click.Context, _option: click.Parameter, text: str | None) -> list[range]:
    spans = [_SPAN.fullmatch(part) for part in text.split(",")] if text is not None else []
    ranks = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
    if len(ranks) < len(spans) or not all(ranks):
        raise click.BadParameter(f"{text!r} is no list of ranks from 1 on, such as 1,4-6.")
    return ranks


EXAMPLES = [
    "cuts --limit 5",
    "cuts --patch . --rank 1,4-6 | git apply",
    "cuts --patch . --verify --compile-commands build > cuts.diff",
]


@options.limit(10, "Cuts.")
@options.output_format("markdown")
@click.option("--rank", "ranks", metavar="LIST", callback=_ranks, help="Only these, as in 1,4-6.")
@click.option(
    "--min-saving",
    metavar="PERCENT",
    type=click.FloatRange(0, 100),
    default=0,
    help="Only cuts that save this much of the build.",
)
@click.option("--private", "is_private", is_flag=True, help="No cut in a public header.")
@click.option("--patch", metavar="DIR", help="Print a unified diff for this checkout.")
@click.option("--verify", is_flag=True, help="With --patch: only cuts that the compiler proves.")
@options.databases
def cuts(
    question: Question,
    limit: int,
    form: str,
    ranks: list[range],
    min_saving: float,
    is_private: bool,
    patch: str | None,
    verify: bool,
    databases: tuple[str, ...],
) -> int:
    """List the includes to cut, the best first, or write the patch that cuts them."""
    if (verify or databases) and not (verify and databases and patch is not None):
        raise UsageError("To prove cuts, give --patch DIR, --verify and --compile-commands FILE.")
    if math.isnan(min_saving):
        raise UsageError("--min-saving takes a number from 0 to 100.")
    (home, connection, facts), key = question, question.key
    fewest_bytes = max(math.ceil(min_saving / 100 * (facts["build_bytes"] or 0)), 1)
    choice = Choice(ranks, fewest_bytes, is_private)
    found, later = chosen_cuts(connection, key, choice), followers(connection, key, choice)
    guess = _guess_note(home, key) if found or is_private else None
    question.show_caveats(form if patch is None else "patch", unjudged(connection, facts), guess)
    if patch is not None and found:
        # Not at the top: the list starts faster without it.
        from doxtrend.pipeline.advice.cuts.patch_output import write_patch

        folder, *paths = (local_path(text, Path()) for text in (patch, *databases))
        return write_patch(
            home, key, folder, found + later, fewest_bytes, whole_bytes(facts), paths
        )
    is_limit_given = click.get_current_context().get_parameter_source("limit") != _BY_DEFAULT
    found = found[:limit] if is_limit_given or not ranks else found
    none = "No such cut" if ranks or min_saving or is_private else "No cut"
    if patch is not None:
        say(f"{none} is known for {key}, so the patch is empty.")
    elif form == "json":
        show_json(found)
    elif form == "csv":
        show_records((*_CSV, "reason", "symbols"), found)
    elif not found:
        show(f"{none} is known for {key.project} {key.release}.")
    elif form == "markdown":
        write(f"### Includes to cut in {markdown_code(key.project)} {markdown_code(key.release)}\n")
        rows = [_cells(cut, facts, markdown_code, markdown_text) for cut in found]
        show_markdown_sections([Section("", ("rank", "in", "cut", "saves", "share", "why"), rows)])
    else:
        show(f"Cuts of {with_its_bytes(facts)}. Savings overlap.")
        for cut in found:
            number, place, name, saving, _, reason = _cells(cut, facts, str, str)
            saving = with_share(saving, cut["net_bytes"], whole_bytes(facts))
            show()
            show(f"{number}. {place}: cut {name}, to save {saving}")
            show(f"   {reason}")
    return 0


def _cells(cut: Row, facts: Row, quote: Quote, words: Quote) -> tuple[str, ...]:
    return (
        figure(cut["rank"]),
        quote(f"{cut['includer']}:{cut['line']}") + (" (public)" if cut["is_public"] else ""),
        quote(spelled(cut)),
        size(cut["net_bytes"]),
        share_of(cut["net_bytes"], whole_bytes(facts)),
        words(cut["reason"]),
    )


def _guess_note(home: Home, key: ReleaseKey) -> str | None:
    from doxtrend.pipeline.config.settings import load_settings

    if load_settings(home).project(key.project).public_headers:
        return None
    return "Which headers are public is a guess. The setting `public_headers` says it for sure."
