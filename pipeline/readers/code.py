"""The lines and directives of a source listing, from its HTML or XML markup.

Listings are most of a site's bytes, and a tree of their highlighting is of no use here. So
they are cut into lines as text, and only the frame around them goes through lxml.
"""

import html
import re
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from operator import lt
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import (
    Inclusions,
)
from doxtrend.pipeline.readers.markup import REMEMBERED_FILES
from doxtrend.pipeline.readers.names import link_key
from doxtrend.pipeline.readers.observations import OTHER_PROJECT, Include, Listing
from doxtrend.pipeline.readers.scan_cache import ScanCache, key_of
from doxtrend.pipeline.readers.scans import names_in, scan
from doxtrend.pipeline.system.digests import number_of
from doxtrend.pipeline.system.errors import DamagedFileError
from doxtrend.pipeline.system.faults import Fault

_TAG = re.compile(rb"<[^<>]*>")
_COMMON_ENTITIES = (
    (b"&#160;", b" "),
    (b"&nbsp;", b" "),
    (b"&lt;", b"<"),
    (b"&gt;", b">"),
    (b"&quot;", b'"'),
    (b"&#39;", b"'"),
    (b"&apos;", b"'"),
)
_RARE_ENTITY = re.compile(rb"&(?!amp;)")
_LINK = re.compile(r'<a class="code(?: [^"]*)?" href="([^"]*)"|<ref refid="([^"]*)"')
_LINK_TO_OTHER_PROJECT = re.compile(r'<a class="codeRef|<ref [^<>]* external="')


class _Analysed(NamedTuple):
    listing: Listing
    inclusions: Inclusions
    pragmas: dict[int, str]


_recent: OrderedDict[int, _Analysed] = OrderedDict()
_names: ContextVar[ScanCache | None] = ContextVar("names", default=None)


@contextmanager
def keeping_names_in(cache: ScanCache) -> Iterator[None]:
    """Meanwhile, only listings whose code is not in the cache are scanned for names."""
    before = _names.set(cache)
    try:
        yield
    finally:
        _names.reset(before)


def read_code(markup: str, line_start: re.Pattern[str]) -> tuple[Listing, list[Include]]:
    """`line_start` matches the markup that opens a line, and captures its number."""
    parts = line_start.split(markup)
    numbers, lines = list(map(int, parts[1::2])), parts[2::2]
    if not all(map(lt, numbers, numbers[1:])):
        raise DamagedFileError("its line numbers are out of order")
    listing, inclusions, pragmas = _analysed(_plain_text(lines))
    includes = [
        Include(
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
        for found in inclusions.found
        if found.spelled and (index := found.index_in_file) < len(lines)
    ]
    last = numbers[-1] if numbers else 0
    return listing._replace(lines=last, has_gaps=last != len(numbers)), includes


def _plain_text(lines: list[str]) -> bytes:
    text = _TAG.sub(b"", "\0".join(lines).replace("<sp/>", " ").encode())
    if b"&" in text:
        for entity, character in _COMMON_ENTITIES:
            text = text.replace(entity, character)
        if _RARE_ENTITY.search(text):
            text = html.unescape(text.decode()).encode()
        else:
            text = text.replace(b"&amp;", b"&")
    text = text.translate(None, b"\r\n").replace(b"\0", b"\n").replace(b"\xc2\xa0", b" ")
    return text.lstrip(b" ").removeprefix(b"\xef\xbb\xbf")


def _analysed(text: bytes) -> _Analysed:
    key = number_of(text)
    if key not in _recent:
        _recent[key] = _analyse(text)
        if len(_recent) > REMEMBERED_FILES:
            _recent.popitem(last=False)
    return _recent[key]


def _analyse(text: bytes) -> _Analysed:
    listing, inclusions, pragmas, code, directives = scan(text)
    cache, key = _names.get(), key_of("names", code)
    names: str | Fault | None = cache.get(key) if cache else None
    if names is None and isinstance(names := names_in(code, directives), str) and cache:
        cache.put(key, names)
    return _Analysed(listing._replace(names=names), inclusions, pragmas)


def _target(line: str) -> str | None:
    if _LINK_TO_OTHER_PROJECT.search(line):
        return OTHER_PROJECT
    link = _LINK.search(line)
    return link and (link_key(link[1]) if link[1] else link[2].rpartition("/")[2])
