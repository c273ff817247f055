"""Paths: their parts, and what their names and suffixes say about a file."""

import posixpath
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import lru_cache

SOURCE_SUFFIXES = frozenset({"c", "cc", "cpp", "cxx", "c++", "cu", "m", "mm"})
MODULE_SUFFIXES = frozenset({"ixx", "cppm", "ccm", "cxxm", "c++m", "mpp", "mxx"})
# Files that are pasted into another, and do not compile alone.
TEXTUAL_SUFFIXES = frozenset({"inl", "ipp", "tpp", "tcc", "txx", "icc", "ii", "i++"})
_HEADER_SUFFIXES = frozenset({"h", "hh", "hp", "hpp", "hxx", "h++", "cuh", "clh", "pch"})
C_SUFFIXES = (
    SOURCE_SUFFIXES | MODULE_SUFFIXES | TEXTUAL_SUFFIXES | _HEADER_SUFFIXES | {"cl", "hip", "ino"}
)
_PRECOMPILED = re.compile(r"stdafx|pch|precomp\w*|\w+_pch", re.IGNORECASE)
_SOURCES_OF_A_BUILD = 0.1  # With a smaller share, the files are those of an API.
_PLAIN_C_SUFFIXES = frozenset({"c", "h", "m", "cl", "clh", "pch"})
# What Doxygen documents besides. Some of these languages have includes of their own.
_OTHER_SUFFIXES = frozenset(
    {"md", "markdown", "dox", "doxy", "dxy", "doc", "txt", "rst", "html", "xml", "cmake", "sh"}
    | {"f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "f18"}
    | {"py", "pyw", "pyi", "java", "cs", "d", "js", "tcl", "sql", "l", "lex"}
    | {"php", "php4", "php5", "phtml", "idl", "ddl", "odl", "ice", "vhd", "vhdl", "ucf", "qsf"}
)


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    return file_name(path).rsplit(".", 1)[0]


def suffix(path: str) -> str:
    name = file_name(path)
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_c_family(path: str) -> bool:
    return suffix(path) in C_SUFFIXES


def is_other_language(path: str) -> bool:
    return suffix(path) in _OTHER_SUFFIXES


def is_source(path: str) -> bool:
    return suffix(path) in SOURCE_SUFFIXES


def is_header(path: str) -> bool:
    """Tells whether a file is a header, which no build compiles even if it has a command."""
    return suffix(path) in _HEADER_SUFFIXES | (TEXTUAL_SUFFIXES - {"ii", "i++"})


def has_its_own_language(path: str) -> bool:
    """Tells whether a source cannot use a precompiled header of C or C++, as CUDA cannot."""
    return suffix(path) in ("m", "mm", "cu", "hip", *MODULE_SUFFIXES)


def usual_units(paths: Collection[str], included_by_headers: Collection[str]) -> set[str]:
    """The sources, less those that are part of a header. With hardly any, every file."""
    sources = set(filter(is_source, paths)).difference(included_by_headers)
    return set(paths) if len(sources) < _SOURCES_OF_A_BUILD * len(paths) else sources


def is_cpp_only(path: str) -> bool:
    """Whether no C compiler would be given this file. A capital .C is C++."""
    return path.endswith(".C") or (is_c_family(path) and suffix(path) not in _PLAIN_C_SUFFIXES)


@lru_cache(maxsize=2**16)
def is_own_header(includer: str, included: str) -> bool:
    """Whether a source includes the header that it implements."""
    return is_source(includer) and stem(includer).lower() == stem(included).lower()


def only_declares(header: str) -> bool:
    """Tells whether a header is named like <iosfwd> or json_fwd.hpp."""
    return stem(header).endswith(("fwd", "_forward", "_forwards"))


def is_precompiled_header(path: str) -> bool:
    return bool(_PRECOMPILED.fullmatch(stem(path)))


def is_named_for_its_language(target: str) -> bool:
    """Whether doxtrend has named a target, since no build did."""
    return bool(re.fullmatch(r"c(?:\+\+)?(?: .*)?", target))


def is_unity_file(path: str) -> bool:
    """Tells whether CMake has written the file for a group of sources in a unity build."""
    return bool(re.search(r"\.dir/Unity/unity_[^/]+$", path))


def stripped(path: str, strip_prefix: list[str]) -> str:
    parts = posixpath.normpath(path.replace("\\", "/")).split("/")
    for prefix in strip_prefix:
        patterns = posixpath.normpath(prefix.replace("\\", "/")).split("/")
        if len(parts) > len(patterns) and all(map(fnmatchcase, parts, patterns)):
            return "/".join(parts[len(patterns) :])
    return "/".join(parts)


def shared_folders(paths: list[str]) -> list[str]:
    return list(posixpath.commonprefix([path.split("/")[:-1] for path in paths]))
