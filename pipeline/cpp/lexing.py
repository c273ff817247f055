"""Telling code from comments, and directives from the rest. Line numbers stay as they are."""

import re

from w3lib.encoding import read_bom

_COMMENT_OR_LITERAL = re.compile(
    rb"//(?:[^\n\\]+|\\.)*+"
    rb"|/\*.*?(?:\*/|\Z)"
    rb'|"(?<=R")([^\s()\\"]{0,16})\(.*?\)\1"'
    rb'|"(?:[^"\\\n]+|\\.)*+"'
    rb"|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,10}'",  # Not the separator in 1'000.
    re.DOTALL,
)
_IN_A_RAW_STRING = bytes.maketrans(b'"\\', b"'/")
# A directive with its continuation lines: its name, then the rest.
DIRECTIVE = re.compile(rb"\n[ \t]*#[ \t]*(\w*)((?:[^\n\\]+|\\[ \t]*\n|\\)*+)")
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


def without_comments(text: bytes) -> bytes:
    """Starts with a line feed, so that one precedes every line. Raw strings become plain ones."""
    return b"\n" + _COMMENT_OR_LITERAL.sub(_replacement, text)


def _replacement(match: re.Match[bytes]) -> bytes:
    found = match[0]
    if found.startswith(b"/"):
        return b" " + b"\n" * found.count(b"\n")
    if match[1] is None:
        return found
    return b'"' + found[1:-1].translate(_IN_A_RAW_STRING, b"\n") + b'"' + b"\n" * found.count(b"\n")


def code_bytes(code: bytes) -> int:
    """What is left of code without comments once directives and white space go too."""
    return len(DIRECTIVE.sub(b"", code).translate(None, WHITE_SPACE))
