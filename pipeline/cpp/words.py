"""The standard headers, the dialects of C, and the other lists of words in words.toml.

Feature test macros change what C's system headers hold, so a profile weighs C in three dialects.
C++ needs none, since g++ and clang++ define _GNU_SOURCE themselves.
"""

import tomllib
from collections.abc import Collection
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
WORDS: dict[str, frozenset[str]] = {name: frozenset(text.split()) for name, text in _LISTS.items()}

ISO_C_HEADERS = frozenset(f"{name}.h" for name in WORDS["c_headers"])
C_HEADERS = ISO_C_HEADERS | {f"{name}.h" for name in WORDS["posix_headers"] | WORDS["unix_headers"]}
CPP_HEADERS = WORDS["cpp_headers"]
STANDARD_HEADERS = C_HEADERS | CPP_HEADERS
AFTER_CPP_11 = WORDS["headers_after_cpp_11"]

CPP, C, GNU_C, POSIX_C = "c++", "c", "gnu c", "posix c"
DIALECT_FLAGS = {C: [], GNU_C: ["-D_GNU_SOURCE"], POSIX_C: ["-D_XOPEN_SOURCE=700"]}

_ONLY_POSIX = ("_XOPEN_SOURCE", "_POSIX_C_SOURCE", "_POSIX_SOURCE")
_THE_DEFAULT = ("_DEFAULT_SOURCE", "_BSD_SOURCE", "_SVID_SOURCE")
DIALECT_MACROS = ["_GNU_SOURCE", *_ONLY_POSIX, *_THE_DEFAULT]


def dialect_of(macros: Collection[str]) -> str:
    """Chooses the dialect of a C unit from the macros that it defines, as glibc does."""
    if "_GNU_SOURCE" in macros:
        return GNU_C
    is_only_posix = any(m in macros for m in _ONLY_POSIX)
    return POSIX_C if is_only_posix and not any(m in macros for m in _THE_DEFAULT) else C
