"""What file pages and listings share: titles, the navigation path and the version."""

import re
from typing import NamedTuple

from doxtrend.pipeline.errors import DamagedFileError
from doxtrend.pipeline.readers.markup import Element, between, parse_html, text_of
from doxtrend.pipeline.readers.names import is_directory_page, unescape

# The comment is Doxygen's own. A custom header may name the version that it was made with.
_VERSIONS = (
    re.compile(r" Doxygen (\d+(?:\.\d+)+)[^<>]{0,60}-->"),
    re.compile(r'"Doxygen (\d[\d.]+)'),
)
_ENDS = ("</html>", "</body>", "<!-- contents -->", "<!-- start footer part -->")
_ABSOLUTE = re.compile(r"(?:^|\s)((?:[A-Za-z]:)?/\S.*)$")


class Frame(NamedTuple):
    title: str  # Of the window: the project, then the path and some words in either order.
    heading: str  # On the page: the same with the bare name.
    folders: list[str]
    leaf: str | None  # The file's name, if the navigation path ends in it.
    version: str | None
    root: Element  # Also holds the markup that the caller passed as `body`.

    @property
    def project(self) -> str | None:
        return self.title.partition(": ")[0] if ": " in self.title else None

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


def read_frame(text: str, offset: int, body: str = "") -> Frame:
    if not any(text.rfind(end) >= 0 for end in _ENDS):
        raise DamagedFileError("it is cut short")
    is_old = text.startswith("<h1>", offset)
    navigation = text.find('class="navpath"', 0, offset)
    if navigation < 0:
        navigation = text.rfind('class="navpath"')
    navigation_end = re.compile("</ul>|</div>").search(text, navigation) if navigation > 0 else None
    heading = between(text, "<h1>", "</h1>", offset) if is_old else _heading(text, offset)
    root = parse_html(
        f"<head>{between(text, '<title', '</title>')}</head><header>{heading}</header>"
        f"<nav><p {text[navigation : navigation_end.start()] if navigation_end else '>'}</nav>"
        f"<main>{body}</main>"
    )
    folders: list[str] = []
    leaf = None
    for navigation_path in root.iter("nav"):
        for link in navigation_path.iter("a"):
            target = link.get("href", "")
            if is_directory_page(target):
                folders.append(text_of(link))
            elif link.get("class") == "el":
                leaf = text_of(link)
    version = next(filter(None, (pattern.search(text, 0, offset) for pattern in _VERSIONS)), None)
    return Frame(
        title=text_of(next(root.iter("title"), None)),
        heading=text_of(next(root.iter("header"), None)),
        folders=folders,
        leaf=leaf,
        version=version[1] if version else None,
        root=root,
    )


def _heading(text: str, offset: int) -> str:
    """Without the groups that Doxygen appends to it."""
    heading = between(text, '<div class="title">', "</div>", offset)
    return heading.partition('<div class="ingroups">')[0].removesuffix("</div>") + "</div>"
