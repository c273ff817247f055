"""An answer made of titled tables, for a terminal or as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from doxtrend.pipeline.answers.weights import lacks_many_weights
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.terminal.output import Figure, show, show_table, size, write
from doxtrend.pipeline.text.markdown import markdown_table

Quote = Callable[[str], str]  # Makes a name from the input safe to show.


class Section(NamedTuple):
    title: str
    names: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


def show_sections(sections: Iterable[Section]) -> None:
    for title, names, rows in sections:
        if title:
            show()
            show(title)
        if rows:
            show_table(names, rows, indent="  ")


def show_markdown_sections(sections: Iterable[Section]) -> None:
    for title, names, rows in sections:
        if title:
            write(f"\n**{title}**\n")
        if rows:
            numeric = [n for n, cell in enumerate(rows[0]) if isinstance(cell, Figure)]
            write(f"\n{markdown_table(names, rows, numeric)}\n")


def spelled(edge: dict[str, object]) -> str:
    """What an include names. An external is in angle brackets."""
    return f"<{edge['included']}>" if edge["is_external"] else str(edge["included"])


def with_its_bytes(facts: Row) -> str:
    """Names a release, with what its build reads."""
    least = "at least " if lacks_many_weights(facts) else ""
    whole = size(facts["build_bytes"])
    return f"{facts['project']} {facts['release']}, whose build reads {least}{whole}"
