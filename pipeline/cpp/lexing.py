"""Telling code from comments, and directives from the rest. Line numbers stay as they are."""

import re
from collections.abc import Iterator

from w3lib.encoding import read_bom

# A literal that never ends runs to the end of its line or file, which also keeps the search linear.
_COMMENT_OR_LITERAL = re.compile(
    rb"//(?:[^\n\\]+|\\.)*+"
    rb"|/\*.*?(?:\*/|\Z)"
    rb'|"(?<=R")([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)'
    rb'|"(?:[^"\\\n]+|\\.)*+"?'
    rb"|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,10}'",  # Not the separator in 1'000.
    re.DOTALL,
)
_RAW_STRING_START, _SLASH = re.compile(rb'"[^\s()\\"]{0,16}\('), ord("/")
_IN_A_RAW_STRING = bytes.maketrans(b'"\\', b"'/")
# A directive with its continuation lines: its name, then the rest.
DIRECTIVE = re.compile(rb"\n[ \t\f\v]*#[ \t\f\v]*(\w*)((?:[^\n\\]+|\\[ \t]*\n|\\)*+)")
_DIRECTIVE_START = re.compile(rb"[ \t\f\v]*#")
_OPEN_HEADER_NAME = re.compile(rb"[ \t\f\v]*#[ \t]*(?:include\w*|import)[ \t]*<[^>]*")
_LONGEST_INCLUDE = 300
WHITE_SPACE = b" \t\r\n\f\v"


def as_utf_8(data: bytes) -> bytes:
    """A source file with line feeds. It is UTF-8 unless a byte order mark says otherwise."""
    encoding, mark = read_bom(data)
    text = data[len(mark or b"") :].decode(encoding or "utf-8", errors="replace")
    return (
        text.replace("\r\n", "\n")
        .replace("\r", "\n")
        .replace("\0", " ")
        .replace("\xa0", " ")
        .encode()
    )


def comments_and_literals(text: bytes) -> Iterator[tuple[int, int, bool]]:
    """Yields the start and end of each, and whether it is a comment."""
    position = 0
    while match := _COMMENT_OR_LITERAL.search(text, position):
        start, position = match.span()
        if text[start] != _SLASH:
            yield start, position, False
        elif text[start - 1 : start] not in b" \t\n" and _is_in_header_name(text, start):
            position = start + 1
        else:
            yield start, position, True


def without_comments(text: bytes) -> bytes:
    """Starts with a line feed, so that one precedes every line. Raw strings become plain ones."""
    pieces, position = [b"\n"], 0
    directive_goes_on_at = -1  # A comment of several lines inside a directive ends here.
    for start, end, is_comment in comments_and_literals(text):
        lines = text.count(b"\n", start, end)
        if not is_comment:
            if text[start - 1 : start] != b"R" or not _RAW_STRING_START.match(text, start):
                continue
            inside = text[start + 1 : end - 1].translate(_IN_A_RAW_STRING, b"\n")
            found = b'"' + inside + b'"' + b"\n" * lines
        elif (
            lines
            and text.startswith(b"/*", start)
            and _is_in_directive(text, start, directive_goes_on_at)
        ):
            found, directive_goes_on_at = b" " + b"\\\n" * lines, end
        else:
            found = b" " + b"\n" * lines
        pieces += (text[position:start], found)
        position = end
    return b"".join([*pieces, text[position:]])


def _is_in_header_name(text: bytes, position: int) -> bool:
    """`#include <detail//a.h>` has no comment."""
    line = text.rfind(b"\n", max(position - _LONGEST_INCLUDE, 0), position) + 1
    return position - line < _LONGEST_INCLUDE and bool(
        _OPEN_HEADER_NAME.fullmatch(text, line, position)
    )


def _is_in_directive(text: bytes, position: int, goes_on_at: int) -> bool:
    line = text.rfind(b"\n", 0, position) + 1
    is_continued = text[line - 2 : line] == b"\\\n" or line <= goes_on_at
    return is_continued or bool(_DIRECTIVE_START.match(text, line))


def code_bytes(code: bytes) -> int:
    """What is left of code without comments once directives and white space go too."""
    return len(DIRECTIVE.sub(b"", code).translate(None, WHITE_SPACE))
