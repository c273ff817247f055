"""The commit of an include, for a terminal or as Markdown."""

import textwrap
from collections.abc import Iterable, Iterator

from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.terminal.sections import Section
from doxtrend.pipeline.text.escaping import markdown_text

_DIGITS, _LONGEST_SUBJECT = 10, 72


def commit_cell(include: Row) -> str:
    return f"{_short_id(include)} {_subject(include)}" if include["commit"] else "unknown"


def markdown_commit_cell(include: Row) -> str:
    if not include["commit"]:
        return "unknown"
    name, url = f"`{_short_id(include)}`", include["commit_url"]
    return f"{f'[{name}]({url})' if url else name} {markdown_text(_subject(include))}"


def link_sections(includes: Iterable[Row]) -> Iterator[Section]:
    """A terminal cannot link a cell, so it lists the addresses."""
    if links := {_short_id(one): one["commit_url"] for one in includes if one["commit_url"]}:
        yield Section("Links", ("commit", "address"), list(links.items()))


def _short_id(include: Row) -> str:
    return str(include["commit"][:_DIGITS])


def _subject(include: Row) -> str:
    return textwrap.shorten(include["commit_subject"], _LONGEST_SUBJECT, placeholder="...")
