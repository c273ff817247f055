"""What the text of an installed header says in every branch, which a transcript does not show."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_DIRECTIVE = re.compile(
    rb"\n[ \t]*#[ \t]*(?:(?:el)?if\w*((?:[^\n\\]+|\\\r?\n?)*)|define[ \t]+(\w+))"
)
_WORD = re.compile(r"[A-Za-z_]\w*")
_PRIVATE = re.compile(
    rb"IWYU pragma: private|This is an internal header|not part of the Qt API"
    rb"|#\s*(?:error|warning)[^\n]*(?:directly|instead|[Nn]ever (?:use|include)|[Oo]nly <)"
)


class HeaderText(NamedTuple):
    tested: frozenset[str]  # Its conditions have these words, in a comment too.
    defined: frozenset[str]
    is_private: bool  # It says that it is not to be included directly.


def header_text(location: str) -> HeaderText:
    try:
        status = Path(location).stat()
    except OSError:  # The compiler names its own preamble like a file.
        return HeaderText(frozenset(), frozenset(), True)
    return _read(location, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=2**14)
def _read(location: str, *_version: int) -> HeaderText:
    text = b"\n" + Path(location).read_bytes()
    found = _DIRECTIVE.findall(text)
    conditions = b" ".join(condition for condition, _ in found).decode(errors="replace")
    return HeaderText(
        frozenset(_WORD.findall(conditions)),
        frozenset(name.decode() for _, name in found if name),
        bool(_PRIVATE.search(text)),
    )
