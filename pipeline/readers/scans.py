"""All that the text of one file tells on its own, from a listing or from the code itself."""

import re
import struct
import zlib
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import (
    Condition,
    Directive,
    Inclusions,
    directives_in,
    find_inclusions,
)
from doxtrend.pipeline.cpp.generated import has_generators_mark
from doxtrend.pipeline.cpp.iwyu import pragmas_of_file, pragmas_of_lines
from doxtrend.pipeline.cpp.lexing import WHITE_SPACE, code_bytes, without_comments
from doxtrend.pipeline.cpp.scanner import scan_names
from doxtrend.pipeline.cpp.stored_names import names_to_json
from doxtrend.pipeline.model.limits import MAX_BYTES_FOR_NAMES
from doxtrend.pipeline.readers.observations import Listing
from doxtrend.pipeline.system.digests import number_of
from doxtrend.pipeline.system.faults import Fault

_DOC_COMMENT = re.compile(rb"/\*[*!](?!/).*?(?:\*/|\Z)|//[/!][^\n]*", re.DOTALL)


class Scan(NamedTuple):
    listing: Listing  # It lacks its names, which take far longer to scan.
    inclusions: Inclusions
    pragmas: dict[int, str]  # The key is the index of the line.
    code: bytes  # This is the text without its comments.
    directives: list[Directive]


def scan(text: bytes) -> Scan:
    """`text` is UTF-8 with line feeds."""
    squeezed = text.translate(None, b" \t\f\v")
    undocumented, comments = _DOC_COMMENT.subn(lambda m: b"\n" * m[0].count(b"\n"), squeezed)
    code = without_comments(text)
    directives = directives_in(code)
    inclusions = find_inclusions(code, directives)
    listing = Listing(
        digests=_line_digests(squeezed),
        undocumented_digests=_line_digests(undocumented) if comments else None,
        code_bytes=code_bytes(code),
        code_digest=number_of(code.translate(None, WHITE_SPACE)),
        module=inclusions.module,
        has_computed_include=any(
            found.spelled is None and found.condition != Condition.NEVER
            for found in inclusions.found
        ),
        iwyu_pragmas=pragmas_of_file(text),
        is_generated=has_generators_mark(text),
        lines=text.count(b"\n") + (text[-1:] not in b"\n"),
    )
    return Scan(listing, inclusions, pragmas_of_lines(text), code, directives)


def names_in(code: bytes, directives: list[Directive]) -> str | Fault | None:
    """Returns JSON, or None if the text is not C or C++, or is past the limit."""
    if len(code) > MAX_BYTES_FOR_NAMES:
        return None
    try:
        names = scan_names(code, directives)
    except Exception as error:  # Names serve only the advice, so the release does without them.
        return Fault.of(error)
    return names_to_json(names) if names else None


def _line_digests(squeezed: bytes) -> bytes:
    sums = list(map(zlib.crc32, filter(None, squeezed.split(b"\n"))))
    return struct.pack(f"<{len(sums)}I", *sums)
