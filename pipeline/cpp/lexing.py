"""Telling code from comments, and directives from the rest. Line numbers stay as they are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

_SPLICE = rb"\\[ \t]*\n"  # Compilers allow white space between the backslash and the line's end.
# A quote opens a raw string only after a whole prefix, and not after a name such as ERROR.
_AFTER_A_RAW_PREFIX = rb'(?<=R")(?:%s)' % b"|".join(
    rb'(?<=%s")(?<![\w$\x80-\xff]%s")' % (prefix, prefix) for prefix in (b"R", b"[uUL]R", b"u8R")
)
_RAW_OPENING = rb'"%s([^\s()\\"]{0,16})\(' % _AFTER_A_RAW_PREFIX
# A literal that never ends runs to the end of its line or file, which also keeps the search linear.
_COMMENT_OR_LITERAL = re.compile(
    rb"/(?:SPLICE)*+/(?:[^\n\\]+|SPLICE|\\)*+"
    rb"|/(?:SPLICE)*+\*(?:[^*]+|\*(?!(?:SPLICE)*+/))*+(?:\*(?:SPLICE)*+/)?"
    rb'|RAW.*?(?:\)\1"|\Z)'
    rb'|"(?:[^"\\\n]+|SPLICE|\\.)*+"?'
    rb"|'(?:[^'\\\n]|\\.){1,10}'".replace(b"SPLICE", _SPLICE).replace(b"RAW", _RAW_OPENING),
    re.DOTALL,
)
_LITERAL = re.compile(
    r'"(?:[^"\\\n]+|\\.)*+(?:"\w*)?|\'(?<![0-9a-fA-F]\')(?:[^\'\\\n]|\\.){1,10}\''
)
_START_OF_A_NUMBER = re.compile(rb"(?<![\w$])\d[\w.']*\Z")
_LONGEST_NUMBER = 100
_DIGRAPH_DIRECTIVE = re.compile(rb"(\n[ \t\f\v]*)%:")
_RAW_STRING_START, _SLASH, _APOSTROPHE = re.compile(_RAW_OPENING), ord("/"), ord("'")
_IN_A_RAW_STRING = bytes.maketrans(b'"\\', b"'/")
# A directive with its continuation lines: its name, then the rest.
DIRECTIVE = re.compile(rb"\n[ \t\f\v]*#[ \t\f\v]*(\w*)((?:[^\n\\]+|\\[ \t]*\n|\\)*+)")
_DIRECTIVE_START = re.compile(rb"[ \t\f\v]*(?:#|%:)")
_OPEN_HEADER_NAME = re.compile(rb"[ \t\f\v]*(?:#|%:)[ \t]*(?:include\w*|import)[ \t]*<[^>]*")
_LONGEST_INCLUDE = 300
WHITE_SPACE = b" \t\r\n\f\v"


_PHYSICAL_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LOGICAL_LINE = re.compile(rb"(?:[^\n\\]+|\\[ \t]*\n|\\)*+\n")
_CONTINUATION = re.compile(rb"\\[ \t]*\n")


class Line(NamedTuple):
    """A comment, a raw string or a backslash can join several physical lines into one."""

    text: bytes  # The text keeps its line end, if the file has one there.
    code: bytes  # This is the text without comments and line ends.
    number: int | None = None  # This is its first physical line. An added line has none.
    before_code: bytes = b""  # The text starts with these comments and spaces.


def as_utf_8(data: bytes) -> bytes:
    """Converts a file to UTF-8 with line feeds. Only a byte order mark tells another encoding."""
    _, text = html_to_unicode("text/plain; charset=utf-8", data)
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
        if text[start] == _APOSTROPHE and _is_in_number(text, start):
            position = start + 1
        elif text[start] != _SLASH:
            yield start, position, False
        elif text[start - 1 : start] not in b" \t\n" and _is_in_header_name(text, start):
            position = start + 1
        else:
            yield start, position, True


def without_comments(text: bytes) -> bytes:
    """Returns the code after a line feed, so that one precedes every line.

    Raw strings become plain ones.
    """
    pieces, position = [b"\n"], 0
    directive_goes_on_at = -1  # A comment of several lines inside a directive ends here.
    for start, end, is_comment in comments_and_literals(text):
        lines = text.count(b"\n", start, end)
        if not is_comment:
            if not _RAW_STRING_START.match(text, start):
                continue
            inside = text[start + 1 : end - 1].translate(_IN_A_RAW_STRING, b"\n")
            found = b'"' + inside + b'"' + b"\n" * lines
        elif (
            lines
            and not text.startswith(b"//", start)
            and _is_in_directive(text, start, directive_goes_on_at)
        ):
            found, directive_goes_on_at = b" " + b"\\\n" * lines, end
        else:
            found = b" " + b"\n" * lines
        pieces += (text[position:start], found)
        position = end
    return without_digraphs(b"".join([*pieces, text[position:]]))


def without_literals(code: str) -> str:
    """Replaces each string or character with an empty string, in code without comments."""
    return _LITERAL.sub('""', code)


def without_digraphs(code: bytes) -> bytes:
    """Spells `%:include` as `#include`, in code with a line feed before every line."""
    if b"%:" not in code:
        return code
    code = _DIGRAPH_DIRECTIVE.sub(rb"\1#", code)
    return DIRECTIVE.sub(lambda directive: directive[0].replace(b"%:%:", b"##"), code)


def _is_in_number(text: bytes, position: int) -> bool:
    """The apostrophe in 1'000 opens no literal."""
    return text[position - 1 : position].isalnum() and bool(
        _START_OF_A_NUMBER.search(text, max(position - _LONGEST_NUMBER, 0), position)
    )


def _is_in_header_name(text: bytes, position: int) -> bool:
    """Tells whether a position is inside a name as in `#include <detail//a.h>`."""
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


def logical_lines(data: bytes) -> list[Line]:
    """Splits a file into the lines that its preprocessor sees. `data` has no byte order mark."""
    physical = _PHYSICAL_LINE.findall(data)
    # Within each physical line, every byte keeps its column.
    text = b"".join(line.rstrip(b"\r\n") + b"\n" for line in physical).replace(b"\xc2\xa0", b"  ")
    masked = bytearray(text)
    for start, end, is_comment in comments_and_literals(text):
        if is_comment:
            masked[start:end] = b" " * (end - start)
        elif b"\n" in text[start:end]:
            masked[start:end] = b'"' + b" " * (end - start - 2) + b'"'
    lines, row = [], 0
    for found in _LOGICAL_LINE.finditer(bytes(masked) + b"\n"):
        start, end = found.span()
        rows = physical[row : row + text.count(b"\n", start, end)]
        above, _, left = text[start : end - len(found[0].lstrip())].rpartition(b"\n")
        skipped = (
            above.count(b"\n") + 1 if len(left) < len(found[0]) - len(found[0].lstrip()) else 0
        )
        before_code = b"".join(rows[:skipped]) + b"".join(rows[skipped : skipped + 1])[: len(left)]
        code = without_digraphs(b"\n" + _CONTINUATION.sub(b"", found[0]).rstrip())[1:]
        if rows:
            lines.append(Line(b"".join(rows), code, row + 1, before_code))
        row += len(rows)
    return lines
