"""All that the text of one file tells on its own, from a listing or from the code itself."""

import re
import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import Condition, Directive, directives_in, with_imports
from doxtrend.pipeline.cpp.generated import has_generators_mark
from doxtrend.pipeline.cpp.inclusions import Inclusion, find_inclusions
from doxtrend.pipeline.cpp.lexing import WHITE_SPACE, code_bytes, without_comments
from doxtrend.pipeline.cpp.name_scanner import scan_names
from doxtrend.pipeline.cpp.preprocessor.tokens import split_name
from doxtrend.pipeline.cpp.stored_names import names_to_json
from doxtrend.pipeline.cpp.words import DIALECT_MACROS
from doxtrend.pipeline.model.limits import MAX_BYTES_FOR_NAMES
from doxtrend.pipeline.system.digests import number_of
from doxtrend.pipeline.system.faults import Fault

_DOC_COMMENT = re.compile(rb"/\*[*!](?!/).*?(?:\*/|\Z)|//[/!][^\n]*", re.DOTALL)

_ON_A_LINE = re.compile(rb"IWYU pragma:\s*(keep|export|associated|begin_\w+|end_\w+)")
_ON_THE_FILE = re.compile(
    rb"IWYU pragma:\s*(always_keep|no_include|no_forward_declare|private)\b[ \t]*"
    rb'(?:,\s*include\s*)?["<]?([^\s">*]*)'
)


class Listing(NamedTuple):
    digests: bytes  # A CRC-32 of each line that is not blank, without its white space.
    undocumented_digests: bytes | None  # The same without doc comments, if it has any.
    code_bytes: int
    code_digest: int  # The digest covers the text without comments and white space.
    module: str | None  # The C++20 module that it is the interface of.
    has_computed_include: bool  # A macro names a file that it includes.
    names: str | Fault | None = None  # As JSON, or why the scan failed. None if it is not C or C++.
    lines: int = 0
    has_gaps: bool = False  # Line numbers skip where Doxygen stripped doc comments.
    iwyu_pragmas: Sequence[tuple[str, str]] = ()  # These are about the file, and not one line.
    is_generated: bool = False  # A comment says that a tool has written it.
    feature_macros: Sequence[str] = ()  # The file defines these macros of cpp/words.py.


class Scan(NamedTuple):
    listing: Listing
    inclusions: list[Inclusion]
    pragmas: dict[int, str]  # The key is the index of the line.
    directives: list[Directive]  # The imports of modules are among them.
    has_names: bool = False  # The file's names were scanned, which is by far the slowest part.


def scan(text: bytes) -> Scan:
    """Scans a file's text, which is UTF-8 with line feeds."""
    squeezed = text.translate(None, b" \t\f\v")
    undocumented, comments = _DOC_COMMENT.subn(lambda m: b"\n" * m[0].count(b"\n"), squeezed)
    code = without_comments(text)
    directives = directives_in(code)
    inclusions, module = find_inclusions(code, directives)
    defined = {split_name(one.rest)[0] for one in directives if one.name == "define"}
    listing = Listing(
        digests=_line_digests(squeezed),
        undocumented_digests=_line_digests(undocumented) if comments else None,
        code_bytes=code_bytes(code),
        code_digest=number_of(code.translate(None, WHITE_SPACE)),
        module=module,
        has_computed_include=any(
            found.spelled is None and found.condition != Condition.NEVER for found in inclusions
        ),
        feature_macros=[name for name in DIALECT_MACROS if name in defined],
        iwyu_pragmas=pragmas_of_file(text),
        is_generated=has_generators_mark(text),
        lines=text.count(b"\n") + (text[-1:] not in b"\n"),
    )
    pragmas = pragmas_of_lines(text)
    return Scan(listing, inclusions, pragmas, with_imports(code, directives))


def names_in(text: bytes) -> str | Fault | None:
    """Returns JSON, or None if the text is not C or C++, or is past the limit."""
    code = without_comments(text)
    if len(code) > MAX_BYTES_FOR_NAMES:
        return None
    try:
        names = scan_names(code, directives_in(code))
    except Exception as error:  # Names serve only the advice, so the release does without them.
        return Fault.of(error)
    return names_to_json(names) if names else None


def _line_digests(squeezed: bytes) -> bytes:
    sums = list(map(zlib.crc32, filter(None, squeezed.split(b"\n"))))
    return struct.pack(f"<{len(sums)}I", *sums)


def pragmas_of_lines(text: bytes) -> dict[int, str]:
    """Maps the index of each line that an IWYU pragma covers to `keep` or `export`."""
    covered = {}
    region = None
    for index, line in enumerate(text.split(b"\n") if b"IWYU" in text else ()):
        found = _ON_A_LINE.search(line)
        word = found[1].decode() if found else ""
        kind = "export" if "export" in word else "keep"
        if word.startswith(("begin_", "end_")):
            region = kind if word.startswith("begin_") else None
        elif word or region:
            covered[index] = region or kind
    return covered


def pragmas_of_file(text: bytes) -> list[tuple[str, str]]:
    """Returns include-what-you-use's pragmas about a whole file, with what each names."""
    found = _ON_THE_FILE.findall(text) if b"IWYU" in text else []
    return [(word.decode(), name.decode(errors="replace")) for word, name in found]
