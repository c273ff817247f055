"""doxtrend why"""

from argparse import Namespace
from typing import Any

from doxtrend.pipeline.answers.selection import choose_release
from doxtrend.pipeline.answers.why import why
from doxtrend.pipeline.cli.output import say, show, show_csv, show_json, show_table
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.text import count
from doxtrend.pipeline.warehouse.database import open_warehouse


def execute(home: Home, arguments: Namespace) -> int:
    with open_warehouse(home) as connection:
        key = choose_release(connection, arguments.project, arguments.release)
        answer = why(connection, key, arguments.file, arguments.header)
    for note in answer["notes"]:
        say(f"Note: {note}")
    if arguments.format == "json":
        show_json(answer)
    elif arguments.format == "csv":
        steps = enumerate(answer["chain"])
        show_csv(("step", "path", "first_release"), [(*s, answer["first_release"]) for s in steps])
    else:
        _show(answer)
    return 0


def _show(answer: dict[str, Any]) -> None:
    file, header, chain, first = (answer[n] for n in ("file", "header", "chain", "first_release"))
    if not chain:
        verb = "is not known to" if answer["notes"] else "does not"
        show(f"In {answer['release']}, {file} {verb} reach {header}.")
        if first:
            show(f"It did so first in {first}, and last in {answer['last_release']}.")
        return
    show(f"In {answer['release']}, {file} reaches {header} by {count(len(chain) - 1, 'include')}:")
    show()
    show_table(("step", "file"), list(enumerate(chain)))
    show()
    oldest = ", the oldest stored release" if first == answer["oldest_release"] else ""
    again = f", and after a break again since {answer['since']}" if answer["since"] != first else ""
    show(f"It first reached it in {first}{oldest}{again}.")
