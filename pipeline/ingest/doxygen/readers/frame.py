"""What file pages and listings share: titles, the navigation path and the version."""

import html
import re
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from doxtrend.pipeline.ingest.doxygen.readers.markup import between, parse_html, text_of
from doxtrend.pipeline.ingest.doxygen.readers.names import is_directory_page, unescape
from doxtrend.pipeline.ingest.doxygen.readers.observations import Observation, Stamp
from doxtrend.pipeline.model.limits import REMEMBERED_FILES
from doxtrend.pipeline.system.errors import DamagedFileError

# The comment is Doxygen's own. A custom header may name the version that it was made with.
_VERSIONS = (
    re.compile(r" Doxygen (\d+(?:\.\d+)+)[^<>]{0,60}-->"),
    re.compile(r'"Doxygen (\d[\d.]+)'),
)
_ENDS = ("</html>", "</body>", "<!-- contents -->", "<!-- start footer part -->")
_ABSOLUTE = re.compile(r"(?:^|\s)((?:[A-Za-z]:)?/\S.*)$")
_NAVIGATION_END = re.compile("</ul>|</div>")
_LINK = re.compile(r"<a\s[^<>]*>.*?(?:</a>|\Z)", re.DOTALL)

_PROJECT_NUMBER = re.compile(r'id="projectnumber">([^<]*)<')
_DAY = r"[A-Z][a-z]{2} (?P<month>[A-Z][a-z]{2}) +(?P<day>\d\d?)"
_CLOCK = r"(?P<clock>\d\d:\d\d:\d\d)"
_TIMES = (
    re.compile(rf"Generated (?:on|at) {_DAY} (?P<year>\d{{4}})(?: {_CLOCK})?"),
    re.compile(rf"Generated (?:on|at) {_DAY} {_CLOCK} (?P<year>\d{{4}})"),  # Before Doxygen 1.7.
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FOOTER_LETTERS = 4096


class _Link(NamedTuple):
    text: str
    is_folder: bool
    is_entity: bool  # Something that Doxygen documents, such as the file itself.


class Frame(NamedTuple):
    title: str  # The window's title has the project, and then the path among some words.
    heading: str  # The page's heading has the file's name among those words.
    folders: list[str]
    leaf: str | None  # The file's name, if the navigation path ends in it.
    version: str | None
    stamp: Stamp

    @property
    def project(self) -> str | None:
        return self.title.partition(": ")[0] if ": " in self.title else None

    def observe(self, evidence: str, key: str, path: str | None, **content: Any) -> Observation:
        """Makes an observation of this page, with what the frame tells about its site."""
        content.update(version=self.version, project=self.project, stamp=self.stamp)
        return Observation(evidence, key, path, **content)

    def name_from_key(self, key: str) -> str | None:
        """The file's name, if the page confirms what its key spells."""
        name = (unescape(key) or "").rpartition("/")[2]
        start = self.heading.lower().find(name.lower()) if name else -1
        return self.heading[start : start + len(name)] if start >= 0 else None

    def path(self, name: str) -> str:
        """The longest path for this name that the title or the navigation path gives."""
        title = self.title.replace("\\", "/")
        navigated = "/".join([*self.folders, name])
        known = navigated if navigated in title else name
        start = title.rfind(known)
        if start <= 0 or title[start - 1] != "/":
            return navigated
        before = title[:start].rpartition(": ")[2]
        if absolute := _ABSOLUTE.search(before):
            return absolute[1] + known
        # Only where the path comes first can a space in it be told from one between words.
        comes_first = not self.folders and ": " in title and self.heading.startswith(f"{name} ")
        titled = (before if comes_first else before.rpartition(" ")[2]) + known
        return navigated if navigated.endswith(f"/{titled}") else titled


def heading_offset(text: str) -> int:
    """Where the page's own content starts, below any custom header."""
    offset = text.find('<div class="title">', max(text.find('<div class="headertitle">'), 0))
    return offset if offset >= 0 else max(text.find("<h1>", max(text.find(" Doxygen "), 0)), 0)


def read_frame(text: str, offset: int) -> Frame:
    if not any(text.rfind(end) >= 0 for end in _ENDS):
        raise DamagedFileError("it is cut short")
    is_old = text.startswith("<h1>", offset)
    heading = between(text, "<h1>", "</h1>", offset) if is_old else _heading(text, offset)
    title, heading = _titles(between(text, "<title", "</title>"), heading)
    links = list(map(_link, _LINK.findall(_navigation_path(text, offset))))
    leaves = [link.text for link in links if link.is_entity and not link.is_folder]
    version = next(filter(None, (pattern.search(text, 0, offset) for pattern in _VERSIONS)), None)
    return Frame(
        title=title,
        heading=heading,
        folders=[link.text for link in links if link.is_folder],
        leaf=leaves[-1] if leaves else None,
        version=version[1] if version else None,
        stamp=read_stamp(text, offset),
    )


def _navigation_path(text: str, offset: int) -> str:
    start = text.find('class="navpath"', 0, offset)
    if start < 0:
        start = text.rfind('class="navpath"')
    end = _NAVIGATION_END.search(text, start) if start > 0 else None
    return text[start : end.start()] if end else ""


@lru_cache(maxsize=2 * REMEMBERED_FILES)  # Each file has a page and a listing.
def _titles(title: str, heading: str) -> tuple[str, str]:
    root = parse_html(f"<head>{title}</head><header>{heading}</header>")
    return text_of(next(root.iter("title"), None)), text_of(next(root.iter("header"), None))


@lru_cache(maxsize=2 * REMEMBERED_FILES)  # Many files share a folder, too.
def _link(markup: str) -> _Link:
    link = next(parse_html(markup).iter("a"), None)
    if link is None:
        raise DamagedFileError("its navigation path is mangled")
    return _Link(text_of(link), is_directory_page(link.get("href", "")), link.get("class") == "el")


def _heading(text: str, offset: int) -> str:
    """Returns the page's heading, without the groups that Doxygen appends to it."""
    heading = between(text, '<div class="title">', "</div>", offset)
    return heading.partition('<div class="ingroups">')[0].removesuffix("</div>") + "</div>"


def read_stamp(text: str, content_start: int) -> Stamp:
    number = _PROJECT_NUMBER.search(text, 0, content_start)
    version = html.unescape(number[1]).strip() if number else ""
    return Stamp(version or None, generation_time(text[-_FOOTER_LETTERS:]))


def generation_time(footer: str) -> str | None:
    """Returns the time in a page's footer, if that is in English."""
    found = next(filter(None, (pattern.search(footer) for pattern in _TIMES)), None)
    if not found:
        return None
    try:
        day = f"{found['year']}-{_MONTHS.index(found['month']) + 1:02}-{int(found['day']):02}"
        return datetime.fromisoformat(f"{day} {found['clock'] or '00:00'}").isoformat()
    except ValueError:  # There is no such month, day or hour.
        return None
