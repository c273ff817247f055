from typing import Any

import click

from doxtrend.pipeline.answers import why as chains
from doxtrend.pipeline.answers.selection import choose_release
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say, say_notes, show, show_csv, show_json, show_table
from doxtrend.pipeline.terminal.sections import commit_cell, link_sections, show_sections
from doxtrend.pipeline.text.wording import counted


@options.command("why main.cpp regex")
@click.argument("file")
@click.argument("header")
@options.project
@options.release
@options.output_format()
def why(
    home: Home, file: str, header: str, project: str | None, release: str | None, form: str
) -> None:
    """Show a shortest chain of includes from FILE to HEADER, and since when.

    Give each as a path or a unique ending of one. HEADER may be an external.
    """
    with open_current_warehouse(home, say) as connection:
        answer = chains.why(connection, choose_release(connection, project, release), file, header)
    say_notes([*answer["notes"], *answer["commit_notes"]])
    if form == "json":
        show_json(answer)
    elif form == "csv":
        steps = enumerate(answer["chain"])
        show_csv(("step", "path", "first_release"), [(*s, answer["first_release"]) for s in steps])
    else:
        _show(answer)


def _show(answer: dict[str, Any]) -> None:
    file, header, chain, first = (answer[n] for n in ("file", "header", "chain", "first_release"))
    if not chain:
        verb = "is not known to" if answer["notes"] else "does not"
        show(f"In {answer['release']}, {file} {verb} reach {header}.")
        if first:
            show(f"It did so first in {first}, and last in {answer['last_release']}.")
        return
    show(
        f"In {answer['release']}, {file} reaches {header} by {counted(len(chain) - 1, 'include')}:"
    )
    show()
    _show_steps(answer)
    show()
    oldest = ", the oldest stored release" if first == answer["oldest_release"] else ""
    again = f", and after a break again since {answer['since']}" if answer["since"] != first else ""
    show(f"It first reached it in {first}{oldest}{again}.")
    show_sections(link_sections(answer["includes"]))


def _show_steps(answer: dict[str, Any]) -> None:
    """Shows the chain, with the commit of each include if any is known."""
    if not any(include["commit"] for include in answer["includes"]):
        show_table(("step", "file"), list(enumerate(answer["chain"])))
        return
    steps: list[tuple[object, ...]] = [(0, answer["file"], "", "")]
    for step, include in enumerate(answer["includes"], start=1):
        if include["since"] == answer["oldest_release"]:
            steps.append((step, include["included"], f"{include['since']} or before", ""))
        else:
            steps.append((step, include["included"], include["since"], commit_cell(include)))
    show_table(("step", "file", "included since", "commit"), steps)
