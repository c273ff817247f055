"""What one version of a file includes, as spelled."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

from doxtrend.pipeline.cpp.directives import Condition, directives_in
from doxtrend.pipeline.cpp.inclusions import find_inclusions
from doxtrend.pipeline.cpp.lexing import as_utf_8, without_comments

_OPERAND = re.compile(rb'(?:_next)?[ \t]*(?:[<"\\]|/\*)[^\n]*')
_IMPORT = re.compile(rb"import\b")
_UPWARDS = re.compile(r"^(?:\.\./)+")


def in_any_branch(data: bytes) -> frozenset[str]:
    """It leaves out `#if 0`. Most commits leave the top of a file alone, so its scan is reused."""
    return _included_by(data[: _end_of_includes(data)], Condition.IF)


def under_no_condition(data: bytes) -> frozenset[str]:
    return _included_by(data, Condition.GUARD)


def _end_of_includes(data: bytes) -> int:
    """Returns the end of the last `#include` line, or of all data where that is unclear."""
    start = 0 if b"import" in data and _IMPORT.search(data) else len(data)
    while (start := data.rfind(b"include", 0, start)) >= 0:
        if operand := _OPERAND.match(data, start + len(b"include")):
            return len(data) if b"\\" in operand[0] else operand.end()
    return len(data)


@lru_cache(maxsize=16)
def _included_by(data: bytes, most_conditional: Condition) -> frozenset[str]:
    code = without_comments(as_utf_8(data))
    found = find_inclusions(code, directives_in(code)).found
    return frozenset(i.spelled for i in found if i.spelled and i.condition <= most_conditional)


def may_spell(spelled: str, paths: Iterable[str]) -> bool:
    """Whether some folder to search in would lead this include to one of the paths."""
    ending = _UPWARDS.sub("", posixpath.normpath(spelled.replace("\\", "/")))
    return any(f"/{path}".endswith(f"/{ending}") for path in paths)
