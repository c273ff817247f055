"""The lines and directives of a source listing, from its HTML or XML markup.

Listings are most of a site's bytes, and a tree of their highlighting is of no use here. So
they are cut into lines as text, and only the frame around them goes through lxml.
"""

import html
import re
import struct
import zlib
from collections.abc import Iterator
from operator import lt

from doxtrend.pipeline.errors import DamagedFileError
from doxtrend.pipeline.readers.names import link_key
from doxtrend.pipeline.readers.observations import Condition, Include, Listing

_TAG = re.compile(r"<[^<>]*>")
_TAG_BYTES = re.compile(rb"<[^<>]*>")
_COMMON_ENTITIES = (
    (b"&#160;", b""),
    (b"&nbsp;", b""),
    (b"&lt;", b"<"),
    (b"&gt;", b">"),
    (b"&quot;", b'"'),
    (b"&#39;", b"'"),
    (b"&apos;", b"'"),
)
_RARE_ENTITY = re.compile(rb"&(?!amp;)")
_DOC_COMMENT = re.compile(rb"/\*[*!](?!/).*?(?:\*/|\Z)|//[/!][^\0]*", re.DOTALL)
_COMMENT_OR_STRING = re.compile(r'/\*.*?(?:\*/|\Z)|//[^\0]*|("(?:\\.|[^"\\\0])*")', re.DOTALL)
_HIGHLIGHTED = re.compile(r'class="(?:preprocessor|comment|keyword)')
_STARTS_DIRECTIVE = re.compile(r'class="preprocessor">(?:\s|<sp/>|&#160;|&nbsp;)*#')
_DIRECTIVE = re.compile(
    r"(?:/\*.*?\*/)?\s*#\s*(include_next|include|import|ifndef|ifdef|if|elif\w*|else|endif)\b(.*)"
)
_OPERAND = re.compile(r'\s*(?:<([^>]+)>|"([^"]+)")')
_LINK = re.compile(r'<a class="code(?: [^"]*)?" href="([^"]*)"|<ref refid="([^"]*)"(?![^>]*ext)')
_FALSE = re.compile(r"\s*\(?(?:0|false)\)?\s*(?:$|/[/*])")
_NOT_DEFINED = re.compile(r"\s*!\s*defined[\s(]*\w+[\s)]*(?:$|/[/*])")

_Directive = tuple[int, str, str]  # Its index among the lines, its name and the rest of it.


def read_code(markup: str, line_start: re.Pattern[str]) -> tuple[Listing, list[Include]]:
    """`line_start` matches the markup that opens a line, and captures its number."""
    parts = line_start.split(markup)
    numbers, lines = list(map(int, parts[1::2])), parts[2::2]
    if not all(map(lt, numbers, numbers[1:])):
        raise DamagedFileError("its line numbers are out of order")
    text = _squeezed_text(lines)
    undocumented, comments = _DOC_COMMENT.subn(lambda match: b"\0" * match[0].count(0), text)
    listing = Listing(
        lines=numbers[-1] if numbers else 0,
        digests=_digests(text),
        undocumented_digests=_digests(undocumented) if comments else None,
        has_gaps=bool(numbers) and numbers[-1] != len(numbers),
    )
    directives = list(_directives(lines, bool(_HIGHLIGHTED.search(markup))))
    return listing, list(_includes(directives, numbers, lines))


def _squeezed_text(lines: list[str]) -> bytes:
    """The lines without markup or white space, with a NUL between each two."""
    text = _TAG_BYTES.sub(b"", "\0".join(lines).encode())
    if b"&" in text:
        for entity, character in _COMMON_ENTITIES:
            text = text.replace(entity, character)
        if _RARE_ENTITY.search(text):
            text = html.unescape(text.decode()).encode()
        else:
            text = text.replace(b"&amp;", b"&")
    return (
        text.translate(None, b" \t\r\n\f\v").replace(b"\xc2\xa0", b"").removeprefix(b"\xef\xbb\xbf")
    )


def _digests(text: bytes) -> bytes:
    sums = list(map(zlib.crc32, filter(None, text.split(b"\0"))))
    return struct.pack(f"<{len(sums)}I", *sums)


def _plain(markup: str) -> str:
    return html.unescape(_TAG.sub("", markup.replace("<sp/>", " "))).lstrip("\ufeff")


def _directives(lines: list[str], is_highlighted: bool) -> Iterator[_Directive]:
    """Doxygen's highlighting tells directives from comments and strings, where it has any."""
    if is_highlighted:
        candidates = [
            (index, _plain(line))
            for index, line in enumerate(lines)
            if "preprocessor" in line and _STARTS_DIRECTIVE.search(line)
        ]
    else:
        code = _COMMENT_OR_STRING.sub(
            lambda match: match[1] or "\0" * match[0].count("\0"), _plain("\0".join(lines))
        )
        candidates = list(enumerate(code.split("\0")))
    for index, text in candidates:
        if match := _DIRECTIVE.match(text.strip()):
            yield index, match[1], match[2]


def _includes(
    directives: list[_Directive], numbers: list[int], lines: list[str]
) -> Iterator[Include]:
    guard = _guard(directives, lines)
    branches: list[Condition] = []
    for index, name, rest in directives:
        if name in ("include", "include_next", "import"):
            if operand := _OPERAND.match(rest):
                link = _LINK.search(lines[index])
                target = link and (link_key(link[1]) if link[1] else link[2].rpartition("/")[2])
                condition = max(branches, default=Condition.NONE)
                spelled = (operand[1] or operand[2]).strip()
                yield Include(spelled, target, bool(operand[2]), numbers[index], condition)
            continue
        if not name.startswith("if") and branches:
            branches.pop()
        if index == guard:
            branches.append(Condition.GUARD)
        elif name != "endif":
            is_false = name in ("if", "elif") and _FALSE.match(rest)
            branches.append(Condition.NEVER if is_false else Condition.IF)


def _guard(directives: list[_Directive], lines: list[str]) -> int | None:
    """The line of an `#ifndef` that has no other branch, and closes with the last directive."""
    conditions = [d for d in directives if not d[1].startswith(("include", "import"))]
    if not conditions or conditions[-1] != directives[-1]:
        return None
    start, name, rest = conditions[0]
    if name != "ifndef" and not (name == "if" and _NOT_DEFINED.match(rest)):
        return None
    depth = 0
    for _, name, _ in conditions[:-1]:
        depth += name.startswith("if") - (name == "endif")
        if depth == 0 or (depth == 1 and name.startswith("el")):
            return None
    # A guard defines its macro next; `#ifndef _WIN32` around an include does not.
    following = next(filter(None, (_plain(line).strip() for line in lines[start + 1 :])), "")
    return None if re.match(r"#\s*(?:include|import|endif)", following) else start
