"""What a page says of its whole site: the project's version, and when Doxygen wrote it."""

import html
import re
from datetime import datetime
from typing import NamedTuple

_PROJECT_NUMBER = re.compile(r'id="projectnumber">([^<]*)<')
_DAY = r"[A-Z][a-z]{2} (?P<month>[A-Z][a-z]{2}) +(?P<day>\d\d?)"
_CLOCK = r"(?P<clock>\d\d:\d\d:\d\d)"
_TIMES = (
    re.compile(rf"Generated (?:on|at) {_DAY} (?P<year>\d{{4}})(?: {_CLOCK})?"),
    re.compile(rf"Generated (?:on|at) {_DAY} {_CLOCK} (?P<year>\d{{4}})"),  # Before Doxygen 1.7.
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FOOTER_LETTERS = 4096


class Stamp(NamedTuple):
    version: str | None = None
    generated_at: str | None = None  # ISO 8601, in the unknown time zone of the machine.


def read_stamp(text: str, content_start: int) -> Stamp:
    number = _PROJECT_NUMBER.search(text, 0, content_start)
    version = html.unescape(number[1]).strip() if number else ""
    return Stamp(version or None, generation_time(text[-_FOOTER_LETTERS:]))


def generation_time(footer: str) -> str | None:
    """Only an English footer is understood."""
    found = next(filter(None, (pattern.search(footer) for pattern in _TIMES)), None)
    if not found:
        return None
    try:
        day = f"{found['year']}-{_MONTHS.index(found['month']) + 1:02}-{int(found['day']):02}"
        return datetime.fromisoformat(f"{day} {found['clock'] or '00:00'}").isoformat()
    except ValueError:  # There is no such month, day or hour.
        return None
