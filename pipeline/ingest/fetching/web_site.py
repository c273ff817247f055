"""One published release: the pages that its list of files leads to, or an archive."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO

from doxtrend.pipeline.ingest.doxygen.readers.names import unescape
from doxtrend.pipeline.ingest.doxygen.readers.registry import GRAPHS, classify
from doxtrend.pipeline.ingest.fetching.archive import USUAL_EXPANSION
from doxtrend.pipeline.ingest.fetching.http import ABSENT, Site, WebError
from doxtrend.pipeline.ingest.fetching.remote import RemoteArchive, fetching_ahead
from doxtrend.pipeline.ingest.fetching.web_pages import (
    FileList,
    conditions_for,
    has_its_end,
    links_in,
)
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.limits import MAX_DOWNLOAD_BYTES, check_expansion, check_file_count
from doxtrend.pipeline.model.tree import (
    AbsentError,
    Glance,
    Member,
    Read,
    SeekableTree,
    TooLargeError,
)
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import InputError

_USUAL_BYTES = 2**25
_GRAPH = re.compile(r"\s*(?:digraph|<map|<area|base referer|<\?xml|<svg|<!DOCTYPE svg)")
_BY_DOXYGEN = re.compile(rb"oxygen|class=\"?contents", re.IGNORECASE)
_NOT_FOUND = re.compile(rb"<title>\W*(?:404\b|(?:page |file )?not found)", re.IGNORECASE)
_SIMPLE_NAME = re.compile(r"[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class WebSite(SeekableTree):
    site: Site
    prefix: str
    indexes: tuple[FileList, ...]

    def glance(self) -> Glance:
        return Glance(
            digest([(one.path, one.checksum) for one in self.indexes]),
            0,
            _USUAL_BYTES,
            digest([one.validators for one in self.indexes]),
            digest([(one.path, f"{one.validators} {one.checksum}") for one in self.indexes]),
        )

    def unfetched(self) -> list[str]:
        return sorted(self._unfetched)

    def members(self) -> Iterator[Member]:
        return (Member(name, 0, partial(self.read, name)) for name in self._names)

    def readers(self, names: list[str]) -> Iterator[Read]:
        total = 0

        def counted(read: Read) -> bytes:
            nonlocal total
            total += len(data := read())
            check_expansion(total, packed=total)
            return data

        return (partial(counted, read) for read in fetching_ahead(self.read, names))

    def read(self, name: str) -> bytes:
        path, is_guess = self.prefix + name, not self._names[name]
        if path in self._index_bodies:
            return self._index_bodies[path]

        def is_whole(body: bytes) -> bool:
            is_another_page = is_guess and body and not _is_what_was_asked(name, body)
            return bool(is_another_page) or has_its_end(name, body)

        answer = self.site.get(path, has_its_end=is_whole)
        if answer.status in ABSENT and not is_guess:
            self._unfetched.add(name)
        is_right = answer.status == 200 and _is_what_was_asked(name, answer.body)
        if answer.status in ABSENT or (is_guess and answer.status in (200, 403) and not is_right):
            raise AbsentError
        if answer.status != 200:
            raise self.site.refusal(path, answer.status)
        if not is_right:
            raise WebError(f"{self.site.shown(path)} answers with another page than Doxygen's")
        return answer.body

    @cached_property
    def _unfetched(self) -> set[str]:
        return set()

    @cached_property
    def _index_bodies(self) -> dict[str, bytes]:
        answers = {
            one.path: self.site.get(one.path, has_its_end=partial(_is_whole_list, one))
            for one in self.indexes
        }
        for path, answer in answers.items():
            if answer.status != 200:
                raise self.site.refusal(path, answer.status)
        return {path: answer.body for path, answer in answers.items()}

    @cached_property
    def _names(self) -> dict[str, bool]:
        """Each name, and whether a link leads to it. The others are guessed."""
        names: dict[str, bool] = {}
        for index, body in self._index_bodies.items():
            folder = index[: index.rfind("/") + 1]
            links = [link for link in links_in(self.site, index, body) if link.startswith(folder)]
            linked = [link for link in links if classify(file_name(link))]
            if index != folder:  # Doxygen's own list, and no server's listing of all files.
                linked = [index, *filter(_is_of_a_file, linked)]
                names |= dict.fromkeys(_guesses(linked[1:]), False)
            names |= dict.fromkeys(linked, True)
        check_file_count(sum(names.values()))
        return {path.removeprefix(self.prefix): known for path, known in sorted(names.items())}


def _is_whole_list(seen: FileList, body: bytes) -> bool:
    return hashlib.sha256(body).hexdigest() == seen.checksum or has_its_end(seen.path, body)


def _is_of_a_file(path: str) -> bool:
    file = classify(file_name(path))
    name = unescape(file.key) if file and file.key else ""
    return name is None or "." in name or not name.startswith(("files", "pages", "topics"))


def _guesses(linked: list[str]) -> Iterator[str]:
    """Yields likely names of graphs and listings, which the file list does not link to."""
    pages = [path for path in linked if not path.endswith(".xml")]
    files = {path: file for path in pages if (file := classify(file_name(path))) and file.key}
    links_listings = any(file.kind == "listing" for file in files.values())
    for path, file in files.items():
        stem = f"{path[: path.rfind('/') + 1]}{file.key}"
        yield from (f"{stem}{way}__incl.{kind}" for way in ("", "__dep") for kind in GRAPHS)
        if not links_listings:
            yield f"{stem}_source.{path.rpartition('.')[2]}"


def _is_what_was_asked(name: str, body: bytes) -> bool:
    file = classify(file_name(name))
    if file is None or file.kind in GRAPHS:
        return bool(_GRAPH.match(body.decode("utf-8-sig", errors="replace")))
    text = body.replace(b"\0", b"")  # Without its zero bytes, UTF-16 passes too.
    own_name = file_name(unescape(file.key or "") or "")
    is_checkable = "." in own_name and _SIMPLE_NAME.fullmatch(own_name)
    is_named = not is_checkable or re.search(re.escape(own_name.encode()), text, re.IGNORECASE)
    return bool(is_named and _BY_DOXYGEN.search(text) and not _NOT_FOUND.search(text))


@dataclass(frozen=True)
class WebArchive(RemoteArchive):
    site: Site
    path: str

    def glance(self) -> Glance:
        return self._glance

    @cached_property
    def _glance(self) -> Glance:
        """Asks whether the archive has changed. It gets one byte, as HEAD may be refused."""
        answer = self.site.get(self.path, {"Range": "bytes=0-0"}, limit=0, may_leave=True)
        if answer.status not in (200, 206):
            raise self.site.refusal(self.path, answer.status)
        whole = answer.headers.get("Content-Range", "").rpartition("/")[2]
        size = whole or answer.headers.get("Content-Length", "")
        guess = int(size) * USUAL_EXPANSION if size.isdecimal() else _USUAL_BYTES
        by_server = digest(conditions_for(answer), size)
        if conditions_for(answer):
            return Glance(by_server, 0, guess)
        with tempfile.TemporaryFile() as file:  # Only its bytes can tell whether it has changed.
            self.download(file)
            file.seek(0)
            return Glance(
                hashlib.file_digest(file, "sha256").hexdigest(), 0, guess, None, by_server
            )

    def download(self, file: IO[bytes]) -> bool:
        """Downloads the archive, and follows a redirect to another host, as GitHub sends."""
        try:
            plain, limit = {"Accept-Encoding": "identity"}, MAX_DOWNLOAD_BYTES
            answer = self.site.get(self.path, plain, into=file, limit=limit, may_leave=True)
        except TooLargeError:
            raise InputError(f"it is past the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB") from None
        if answer.status != 200:
            raise self.site.refusal(self.path, answer.status)
        if answer.headers.get("Content-Type", "").startswith("text/html"):
            raise WebError(f"{self.site.shown(self.path)} answers with a page, and no archive")
        return answer.is_surely_whole
