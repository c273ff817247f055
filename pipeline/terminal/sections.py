"""An answer made of titled tables, for a terminal or as Markdown."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from doxtrend.pipeline.answers.weights import lacks_many_weights
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.terminal.output import Figure, show, show_table, size, write
from doxtrend.pipeline.text.escaping import markdown_table, markdown_text

Quote = Callable[[str], str]  # Makes a name from the input safe to show.

_DIGITS, _LONGEST_SUBJECT = 10, 72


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


def commit_cell(include: Row) -> str:
    return f"{_short_id(include)} {_subject(include)}" if include["commit"] else "unknown"


def markdown_commit_cell(include: Row) -> str:
    if not include["commit"]:
        return "unknown"
    name, url = f"`{_short_id(include)}`", include["commit_url"]
    return f"{f'[{name}]({url})' if url else name} {markdown_text(_subject(include))}"


def link_sections(includes: Iterable[Row]) -> Iterator[Section]:
    """Lists the commits' addresses, since a terminal cannot link a cell."""
    if links := {_short_id(one): one["commit_url"] for one in includes if one["commit_url"]}:
        yield Section("Links", ("commit", "address"), list(links.items()))


def _short_id(include: Row) -> str:
    return str(include["commit"][:_DIGITS])


def _subject(include: Row) -> str:
    return textwrap.shorten(include["commit_subject"], _LONGEST_SUBJECT, placeholder="...")
