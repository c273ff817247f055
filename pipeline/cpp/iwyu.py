"""The comments that steer include-what-you-use, which the advice obeys too."""

import re

_ON_A_LINE = re.compile(rb"IWYU pragma:\s*(keep|export|associated|begin_\w+|end_\w+)")
_ON_THE_FILE = re.compile(
    rb"IWYU pragma:\s*(always_keep|no_include|no_forward_declare|private)\b[ \t]*"
    rb'(?:,\s*include\s*)?["<]?([^\s">*]*)'
)


def pragmas_of_lines(text: bytes) -> dict[int, str]:
    """The index of each line that a pragma covers, with `keep` or `export`."""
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
    """Each with the header or the class that it names, as in ("no_include", "bits/types.h")."""
    found = _ON_THE_FILE.findall(text) if b"IWYU" in text else []
    return [(word.decode(), name.decode(errors="replace")) for word, name in found]
