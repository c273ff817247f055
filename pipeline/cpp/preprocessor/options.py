"""What the flags of one compilation mean to its preprocessor."""

from typing import NamedTuple

GCC, CLANG, MSVC = "gcc", "clang", "msvc"


class Options(NamedTuple):
    """Folders are absolute."""

    is_cpp: bool
    compiler: str = GCC
    version: int | None = None  # Where the compiler's name tells it, as in g++-13.
    is_cross: bool = False  # It compiles for another system than x86-64 Linux.
    standard: str | None = None
    switches: tuple[str, ...] = ()  # Such as -O2 or -mavx2, which define macros of their own.
    macros: tuple[tuple[str, str | None], ...] = ()  # They keep their order. None stands for -U.
    quote_folders: tuple[str, ...] = ()  # Only `#include "a.h"` searches these, and first.
    # -I, -isystem and -idirafter give these, in the order of the search.
    folders: tuple[str, ...] = ()
    forced: tuple[str, ...] = ()  # -imacros, -include and -include-pch name these.
    is_assumed: bool = False  # No command tells these flags, and so the standard is a guess.
