"""Showing text from the input safely, in a terminal and in Markdown."""

import re
from collections.abc import Collection, Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# What can start markup, a link, a mention or an emoji. Other punctuation stays readable.
_MARKDOWN = re.compile(r"[!#$&*<>@\[-`{-~]|:(?! )|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )")


def printable(text: str) -> str:
    """Spells out the characters that a terminal would act on."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def markdown_code(text: str) -> str:
    """A code span that is safe inside a Markdown table cell."""
    text = printable(text)
    if not text or re.search(r"[`|\\]", text):
        return markdown_text(text)
    return f"`{text}`"


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(lambda match: f"&#{ord(match[0])};", printable(text))


def markdown_table(
    names: Sequence[str], rows: Sequence[Sequence[str]], numeric: Collection[int] = ()
) -> str:
    """Joins cells that are Markdown already. The columns in `numeric` are aligned right."""
    rule = ["---:" if column in numeric else "---" for column in range(len(names))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, rule, *rows))
