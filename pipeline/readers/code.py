"""The lines and directives of a source listing, from its HTML or XML markup.

Listings are most of a site's bytes, and a tree of their highlighting is of no use here. So
they are cut into lines as text, and only the frame around them goes through lxml.
"""

import html
import re
import struct
import zlib
from collections import OrderedDict
from collections.abc import Iterable
from operator import lt
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import (
    Condition,
    Directive,
    Inclusions,
    directives_in,
    find_inclusions,
)
from doxtrend.pipeline.cpp.lexing import WHITE_SPACE, as_utf_8, code_bytes, without_comments
from doxtrend.pipeline.cpp.scanner import scan_names
from doxtrend.pipeline.readers.markup import REMEMBERED_FILES
from doxtrend.pipeline.readers.names import link_key
from doxtrend.pipeline.readers.observations import OTHER_PROJECT, Include, Listing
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
_DOC_COMMENT = re.compile(rb"/\*[*!](?!/).*?(?:\*/|\Z)|//[/!][^\n]*", re.DOTALL)
_LINK = re.compile(r'<a class="code(?: [^"]*)?" href="([^"]*)"|<ref refid="([^"]*)"')
_LINK_TO_OTHER_PROJECT = re.compile(r'<a class="codeRef|<ref [^<>]* external="')
_KEPT_ON_PURPOSE = re.compile(rb"IWYU pragma:\s*(keep|export|associated|begin_\w+|end_\w+)")


class _Analysed(NamedTuple):
    listing: Listing
    inclusions: Inclusions
    pragmas: dict[int, str]  # By the index of the line.


_recent: OrderedDict[int, _Analysed] = OrderedDict()
_earlier_names: dict[int, str] = {}


def remember_names(names: Iterable[tuple[int, str]]) -> None:
    """Takes a stored release's names by `scan_digest`, so that only changed files are scanned."""
    _earlier_names.clear()
    _earlier_names.update(names)


def listing_of_text(data: bytes) -> Listing:
    """What a file's listing would give."""
    text = as_utf_8(data)
    return _analyse(text).listing._replace(lines=text.count(b"\n") + (text[-1:] != b"\n"))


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
    squeezed = text.translate(None, b" \t\f\v")
    undocumented, comments = _DOC_COMMENT.subn(lambda m: b"\n" * m[0].count(b"\n"), squeezed)
    code = without_comments(text)
    directives = directives_in(code)
    inclusions = find_inclusions(code, directives)
    scan_digest = number_of(code)
    names = _names(scan_digest, code, directives)
    listing = Listing(
        digests=_line_digests(squeezed),
        undocumented_digests=_line_digests(undocumented) if comments else None,
        code_bytes=code_bytes(code),
        code_digest=number_of(code.translate(None, WHITE_SPACE)),
        scan_digest=scan_digest,
        names=names,
        module=inclusions.module,
        has_computed_include=any(
            found.spelled is None and found.condition != Condition.NEVER
            for found in inclusions.found
        ),
    )
    return _Analysed(listing, inclusions, _pragmas(text))


def _names(scan_digest: int, code: bytes, directives: list[Directive]) -> str | Fault | None:
    if scan_digest in _earlier_names:
        return _earlier_names[scan_digest]
    try:
        names = scan_names(code, directives)
    except Exception as error:  # Names serve only the advice, so the release does without them.
        return Fault.of(error)
    return names.to_json() if names else None


def _line_digests(squeezed: bytes) -> bytes:
    sums = list(map(zlib.crc32, filter(None, squeezed.split(b"\n"))))
    return struct.pack(f"<{len(sums)}I", *sums)


def _pragmas(text: bytes) -> dict[int, str]:
    """The lines that an `IWYU pragma` covers, as `keep` or `export`."""
    covered = {}
    region = None
    for index, line in enumerate(text.split(b"\n") if b"IWYU" in text else ()):
        found = _KEPT_ON_PURPOSE.search(line)
        word = found[1].decode() if found else ""
        kind = "export" if "export" in word else "keep"
        if word.startswith(("begin_", "end_")):
            region = kind if word.startswith("begin_") else None
        elif word or region:
            covered[index] = region or kind
    return covered


def _target(line: str) -> str | None:
    if _LINK_TO_OTHER_PROJECT.search(line):
        return OTHER_PROJECT
    link = _LINK.search(line)
    return link and (link_key(link[1]) if link[1] else link[2].rpartition("/")[2])
