"""The lines and directives of a source listing, from its HTML or XML markup.

Listings are most of a site's bytes, and a tree of their highlighting is of no use here. So
they are cut into lines as text, and only the frame around them goes through lxml.
"""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from operator import lt

from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.cpp.scans import Listing
from doxtrend.pipeline.ingest.doxygen.readers.names import link_key
from doxtrend.pipeline.ingest.doxygen.readers.observations import OTHER_PROJECT, ListedInclude
from doxtrend.pipeline.system.errors import DamagedFileError

_TAG = re.compile(rb"<[^<>]*>")
_ALL_BUT_ANGLES = bytes(set(range(256)) - set(b"<>"))
_COMMON_ENTITIES = {b"&#160;": b" ", b"&nbsp;": b" ", b"&lt;": b"<", b"&gt;": b">"}
_COMMON_ENTITIES |= {b"&quot;": b'"', b"&#39;": b"'", b"&apos;": b"'"}
_RARE_ENTITY = re.compile(rb"&(?!amp;)")
_LINK = re.compile(r'<a class="code(?: [^"]*)?" href="([^"]*)"|<ref refid="([^"]*)"')
_LINK_TO_OTHER_PROJECT = re.compile(r'<a class="codeRef|<ref [^<>]* external="')


# This holds the cache of scans, and whether names are wanted.
_scanning: ContextVar[tuple[ScanCache | None, bool]] = ContextVar("scanning", default=(None, True))


@contextmanager
def scanning_with(cache: ScanCache, with_names: bool) -> Iterator[None]:
    """Makes the readers use this cache of scans within the block."""
    before = _scanning.set((cache, with_names))
    try:
        yield
    finally:
        _scanning.reset(before)


def read_code(markup: str, line_start: re.Pattern[str]) -> tuple[Listing, list[ListedInclude]]:
    """Reads a listing. `line_start` matches the markup that opens a line, with its number."""
    parts = line_start.split(markup)
    numbers, lines = list(map(int, parts[1::2])), parts[2::2]
    if not all(map(lt, numbers, numbers[1:])):
        raise DamagedFileError("its line numbers are out of order")
    cache, with_names = _scanning.get()
    listing, inclusions, pragmas, *_ = (cache or ScanCache()).scan(
        _plain_text(lines), with_names=with_names
    )
    if not with_names:  # The cache may have them all the same.
        listing = listing._replace(names=None)
    includes = [
        ListedInclude(
            found.spelled,
            _target(lines[index]),
            found.is_quoted,
            numbers[index],
            found.condition,
            found.compiler_takes,
            found.is_module,
            pragmas.get(index),
            found.is_undecided,
        )
        for found in inclusions
        if found.spelled and (index := found.index_in_file) < len(lines)
    ]
    last = numbers[-1] if numbers else 0
    return listing._replace(lines=last, has_gaps=last != len(numbers)), includes


def _plain_text(lines: list[str]) -> bytes:
    text = _without_tags("\0".join(lines).replace("<sp/>", " ").encode())
    if b"&" in text:
        for entity, character in _COMMON_ENTITIES.items():
            text = text.replace(entity, character)
        if _RARE_ENTITY.search(text):
            text = html.unescape(text.decode()).encode()
        else:
            text = text.replace(b"&amp;", b"&")
    text = text.translate(None, b"\r\n").replace(b"\0", b"\n").replace(b"\xc2\xa0", b" ")
    return text.lstrip(b" ").decode("utf-8-sig").encode()


def _without_tags(markup: bytes) -> bytes:
    marks = markup.translate(None, _ALL_BUT_ANGLES)
    if marks != b"<>" * (len(marks) // 2):
        return _TAG.sub(b"", markup)
    return b"".join(markup.replace(b">", b"<").split(b"<")[::2])  # This is twice as fast.


def _target(line: str) -> str | None:
    if _LINK_TO_OTHER_PROJECT.search(line):
        return OTHER_PROJECT
    link = _LINK.search(line)
    return link and (link_key(link[1]) if link[1] else link[2].rpartition("/")[2])
