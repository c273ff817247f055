"""The pages that lead to releases. Each is downloaded again only if the server says it changed."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from pydantic import BaseModel

from doxtrend.pipeline.ingest.doxygen.readers.batch import read_file
from doxtrend.pipeline.ingest.doxygen.readers.markup import decode, parse_html
from doxtrend.pipeline.ingest.doxygen.readers.registry import classify, is_doxygen_name
from doxtrend.pipeline.ingest.fetching.http import (
    ABSENT,
    NOT_MODIFIED,
    RedirectedAwayError,
    Reply,
    Site,
)
from doxtrend.pipeline.ingest.fetching.lookup import Lookup
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.tree import TooLargeError
from doxtrend.pipeline.system.errors import DamagedFileError

_FORBIDDEN = 403  # What many servers say for a folder without an index, or any missing file.
_END_BYTES = 4096  # A host may add a script after the end of a page.
_CLOSING_TAG = re.compile(rb"</(?:html|doxygen|doxygenindex)>|</(?:svg|map)>$")
_LINK_KEYS = ("url", "href", "path", "version", "name")
_REFRESH = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


class Page(BaseModel):
    conditions: dict[str, str]  # The headers that ask whether it has changed.
    checksum: str
    path: str  # In the site, after any redirects.
    links: list[str]  # Paths in the site, less those of Doxygen's own files.
    lists_output: bool  # The page is Doxygen's list of files, or a server's listing of such files.
    has_doxygen_links: bool


class FileList(NamedTuple):
    """A page that lists the files of a release, as a search saw it."""

    path: str
    checksum: str
    validators: str

    @classmethod
    def of(cls, path: str, page: Page) -> "FileList":
        return cls(path, page.checksum, str(page.conditions))


@dataclass
class Pages:
    site: Site
    search: Lookup
    _seen: dict[str, Page | None] = field(default_factory=dict)

    def was_there(self, path: str) -> bool:
        return self.search.recall(self.site.address(path), Page) is not None

    def get(self, path: str, *, is_needed: bool = False) -> Page | None:
        """Returns a page, or None if it does not exist."""
        if path not in self._seen:
            try:
                self._seen[path] = self._fetch(path, is_needed)
            except (RedirectedAwayError, TooLargeError) as error:
                if is_needed and isinstance(error, RedirectedAwayError):
                    raise
                self._seen[path] = None
        return self._seen[path]

    def _fetch(self, path: str, is_needed: bool) -> Page | None:
        known = self.search.recall(self.site.address(path), Page)
        is_whole = partial(has_its_end, path) if _is_named_like_a_list(path) else lambda _: True
        answer = self.site.get(path, known.conditions if known else None, has_its_end=is_whole)
        final = self.site.path_of(answer.url, path) or path
        if known and answer.status == NOT_MODIFIED:
            if known.path == final:
                return known
            answer = self.site.get(path, has_its_end=is_whole)  # The page leads to another now.
        if answer.status in ABSENT or (answer.status == _FORBIDDEN and not is_needed):
            return None
        if answer.status != 200:
            raise self.site.refusal(path, answer.status)
        links = [*links_in(self.site, final, answer.body), *([] if final == path else [final])]
        own = {link for link in links if is_doxygen_name(file_name(link))}
        page = Page(
            conditions=conditions_for(answer),
            checksum=hashlib.sha256(answer.body).hexdigest(),
            path=final,
            links=sorted(set(links) - own),
            lists_output=_is_file_list(path, answer.body),
            has_doxygen_links=bool(own),
        )
        if page.lists_output or (classify(file_name(path)) is None and answer.is_surely_whole):
            self.search.remember(self.site.address(path), page)
        return page


def has_its_end(path: str, body: bytes) -> bool:
    """Whether a file of Doxygen's ends as one of its kind does. UTF-16 passes too."""
    end = body[-_END_BYTES:].replace(b"\0", b"").lower().rstrip()
    if path.endswith(".dot"):
        return end.endswith(b"}")
    return bool(_CLOSING_TAG.search(end)) or (path.endswith(".map") and b"<map" not in body)


def _is_named_like_a_list(path: str) -> bool:
    file = classify(file_name(path))
    return bool(file and not file.key)


def conditions_for(answer: Reply) -> dict[str, str]:
    validators = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
    return {ask: answer.headers[told] for ask, told in validators.items() if told in answer.headers}


def links_in(site: Site, path: str, body: bytes) -> list[str]:
    """The paths within the site that a page, a versions.json or an index.xml leads to."""
    targets: list[str] = []
    with suppress(DamagedFileError, ValueError):
        text = decode(body)
        if path.endswith(".json"):
            targets = list(_json_links(json.loads(text)))
        elif file_name(path) == "index.xml":
            files = re.findall(r'<compound refid="([^"]+)" kind="file"', text)
            targets = [f"{refid}.xml" for refid in files]
        else:
            root = parse_html(text)
            targets = [str(found) for found in root.xpath("//a/@href | //option/@value")]
            targets += _REFRESH.findall(" ".join(root.xpath("//meta[@http-equiv]/@content")))
    paths = (site.path_of(target, path) for target in targets)
    return list(dict.fromkeys(filter(None, paths)))


def _json_links(value: object) -> Iterator[str]:
    """Yields the links in a versions.json, as mike and Sphinx themes write it."""
    if isinstance(value, str):
        yield value if value.endswith(("/", ".html")) else f"{value}/"
    elif isinstance(value, dict) and (key := next(filter(value.get, _LINK_KEYS), None)):
        yield from _json_links(value[key])
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _json_links(item)


def _is_file_list(path: str, body: bytes) -> bool:
    """Checks a file list's content, since some servers answer any address with status 200."""
    file = classify(file_name(path))
    with suppress(DamagedFileError):
        return bool(file and not file.key and read_file(body, file))
    return False
