from itertools import pairwise, takewhile
from typing import Any

import click

from doxtrend.pipeline.answers.comparison import COMMIT, include_origins
from doxtrend.pipeline.answers.selection import (
    choose_header,
    choose_path,
    choose_release,
    release_facts,
    step_notes,
)
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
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
        answer = _explain(connection, choose_release(connection, project, release), file, header)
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


def _explain(connection: Connection, key: ReleaseKey, file: str, header: str) -> dict[str, Any]:
    """Finds the chain. `since` starts the latest unbroken run of releases that have one."""
    file = choose_path(connection, key, file)
    header, is_external = choose_header(connection, key, header)
    facts = release_facts(connection, key)
    query = "select path from include_chain(?, ?, ?, ?)"
    chain = [path for (path,) in connection.execute(query, [*key, file, header]).fetchall()]
    asked = {"file": file, "header": header, "is_external": is_external}
    history = rows(connection, sql_text("queries", "reached"), **key._asdict(), **asked)
    reached = [row["release"] for row in history if row["is_reached"]]
    unbroken = list(takewhile(lambda row: row["is_reached"], reversed(history)))
    origins, includes = include_origins(connection, facts), list[dict[str, Any]]()
    for includer, included in pairwise(chain):
        is_last = len(includes) == len(chain) - 2
        origin = origins.get((includer, included, is_external and is_last), {})
        came = {name: origin.get(name) for name in COMMIT}
        first = origin.get("since", history[0]["release"])
        includes.append({"includer": includer, "included": included, "since": first, **came})
    return {
        **key._asdict(),
        **asked,
        "chain": chain,
        "includes": includes,
        "first_release": reached[0] if reached else None,
        "last_release": reached[-1] if reached else None,
        "since": unbroken[-1]["release"] if unbroken else None,
        "oldest_release": history[0]["release"],
        "notes": list(filter(None, [facts["caveat"]])),
        "commit_notes": [
            row["message"]
            for row in step_notes(connection, key.project, "commits_unknown")
            if row["release"] in {include["since"] for include in includes}
        ],
    }
