"""What the versions of one file include."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from doxtrend.pipeline.cpp.directives import Condition, directives_in, find_inclusions
from doxtrend.pipeline.cpp.lexing import as_utf_8, without_comments
from doxtrend.pipeline.model.tree import TooLargeError

_UPWARDS = re.compile(r"^(?:\.\./)+")


class Versions:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self.spellings = cache(self._spellings)
        self.spellings_under_no_if = cache(self._spellings_under_no_if)

    def _spellings(self, blob: str | None) -> frozenset[str]:
        """Most commits leave the top of a file alone, so the scan of that part is reused."""
        text = self._text(blob)
        end = max(text.rfind(b"include"), text.rfind(b"import"))
        line_end = text.find(b"\n", end)
        return _included_by(text if line_end < 0 else text[:line_end], Condition.IF)

    def _spellings_under_no_if(self, blob: str | None) -> frozenset[str]:
        return _included_by(self._text(blob), Condition.GUARD)

    def _text(self, blob: str | None) -> bytes:
        try:
            return as_utf_8(self._read(blob)) if blob else b""
        except TooLargeError:  # In a release, such a file has no includes either.
            return b""


@lru_cache(maxsize=16)
def _included_by(text: bytes, most_conditional: Condition) -> frozenset[str]:
    code = without_comments(text)
    found = find_inclusions(code, directives_in(code)).found
    return frozenset(i.spelled for i in found if i.spelled and i.condition <= most_conditional)


def may_spell(spelled: str, paths: Iterable[str]) -> bool:
    """Whether some folder to search in would lead this include to one of the paths."""
    ending = _UPWARDS.sub("", posixpath.normpath(spelled.replace("\\", "/")))
    return any(f"/{path}".endswith(f"/{ending}") for path in paths)
