"""doxtrend cuts"""

from pathlib import Path

import click

from doxtrend.pipeline.answers.cuts import best_cuts, unjudged
from doxtrend.pipeline.answers.selection import caveat, choose_release, missing_bytes, release_facts
from doxtrend.pipeline.cli import options
from doxtrend.pipeline.cli.output import (
    figure,
    say,
    say_notes,
    show,
    show_json,
    show_records,
    size,
    write,
    write_bytes,
)
from doxtrend.pipeline.cli.sections import Quote, Section, show_markdown_sections, spelled
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.text.escaping import markdown_code, markdown_text
from doxtrend.pipeline.text.wording import counted
from doxtrend.pipeline.warehouse.database import Row

_CSV = ("rank", "includer", "included", "is_external", "line", "verdict", "net_bytes", "is_public")


@options.command("cuts --limit 5", "cuts --patch . --rank 1 | git apply")
@options.project
@options.release
@options.limit(10, "Cuts.")
@options.output_format("markdown")
@click.option("--patch", metavar="DIR", help="Print a unified diff for this checkout.")
@click.option("--rank", metavar="N", type=options.POSITIVE, help="With --patch: only this cut.")
def cuts(
    home: Home,
    project: str | None,
    release: str | None,
    limit: int,
    form: str,
    patch: str | None,
    rank: int | None,
) -> int:
    """List the includes to cut, the best first, or write the patch that cuts them."""
    if rank and patch is None:
        raise UsageError("--rank chooses the cut for --patch, and none is given.")
    with open_current_warehouse(home, say) as connection:
        key = choose_release(connection, project, release)
        facts, found = release_facts(connection, key), best_cuts(connection, key, limit)
        say_notes([caveat(facts), missing_bytes(facts), unjudged(connection, key)])
    if patch is not None and (found or rank):
        return _write_patch(home, key, local_path(patch, Path()), rank, facts["build_bytes"])
    if patch is not None:
        say(f"No cut is known for {key}, so the patch is empty.")
    elif form == "json":
        show_json(found)
    elif form == "csv":
        show_records((*_CSV, "reason", "symbols"), found)
    elif not found:
        show(f"No cut is known for {key.project} {key.release}.")
    elif form == "markdown":
        write(f"### Includes to cut in {markdown_code(key.project)} {markdown_code(key.release)}\n")
        rows = [_cells(cut, facts, markdown_code, markdown_text) for cut in found]
        show_markdown_sections([Section("", ("rank", "in", "cut", "saves", "share", "why"), rows)])
    else:
        whole = size(facts["build_bytes"])
        show(f"Cuts of {key.project} {key.release}, whose build reads {whole}. Savings overlap.")
        for cut in found:
            number, place, name, saving, share, reason = _cells(cut, facts, str, str)
            show()
            show(f"{number}. {place}: cut {name}, to save {saving} ({share})")
            show(f"   {reason}")
    return 0


def _cells(cut: Row, facts: Row, quote: Quote, words: Quote) -> tuple[str, ...]:
    return (
        figure(cut["rank"]),
        quote(f"{cut['includer']}:{cut['line']}") + " (public)" * cut["is_public"],
        quote(spelled(cut)),
        size(cut["net_bytes"]),
        figure(cut["net_bytes"] / facts["build_bytes"], ".1%"),
        words(cut["reason"]),
    )


def _write_patch(
    home: Home, key: ReleaseKey, folder: Path, rank: int | None, whole: int | None
) -> int:
    from doxtrend.pipeline.runs.patching import (
        patch_for,
    )  # Not at the top: the list starts faster without it.

    patch = patch_for(home, key, folder, rank)
    say_notes(patch.notes)
    write_bytes(patch.diff)
    if not patch.cuts:
        say("No cut fits the checkout, so the patch is empty.")
        return 1
    share = f" ({patch.net_bytes / whole:.1%})" if whole else ""
    public = f" {patch.public_cuts} in public headers can break their users." * bool(
        patch.public_cuts
    )
    made = counted(patch.cuts, "cut")
    say(f"The patch has {made}, and saves {patch.net_bytes:,} bytes{share}.{public}")
    return 0
