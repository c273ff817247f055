"""A file as the lines that its preprocessor sees, each with its bytes as they were."""

import re
from typing import NamedTuple

from doxtrend.pipeline.cpp.lexing import comments_and_literals, without_digraphs

_PHYSICAL_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LOGICAL_LINE = re.compile(rb"(?:[^\n\\]+|\\[ \t]*\n|\\)*+\n")
_CONTINUATION = re.compile(rb"\\[ \t]*\n")


class Line(NamedTuple):
    """A comment, a raw string or a backslash can join several physical lines into one."""

    text: bytes  # It has its line end, if the file has one there.
    code: bytes  # This is the text without comments and line ends.
    number: int | None = None  # It starts on this physical line. A new line has none.
    before_code: bytes = b""  # The text starts with these comments and spaces.


def logical_lines(data: bytes) -> list[Line]:
    """`data` has no byte order mark."""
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
