"""Doxygen's escaped file names, and what the name of an output file says about it."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

SOURCE_SUFFIXES = frozenset({"c", "cc", "cpp", "cxx", "c++", "cu", "m", "mm"})
C_SUFFIXES = SOURCE_SUFFIXES | frozenset(
    {"h", "hh", "hp", "hpp", "hxx", "h++", "cuh", "clh", "cl", "hip", "ino", "pch"}
    | {"inl", "ipp", "tpp", "tcc", "txx", "icc", "ii", "ixx", "i++", "cppm", "ccm", "cxxm"}
)

_CODES = dict(
    zip(
        [*"_123456789", *(f"0{code}" for code in "0123456789abcdefghijkl")],
        "_:/<>*&|.!, {}?^%()+=$\\@][#\"~';`",
        strict=True,
    )
)
_ESCAPE = re.compile(r"((?:_x[89a-fA-F][0-9a-fA-F]){2,})|_(0[0-9a-l]|[_1-9])|_([a-z])")
_OPAQUE = re.compile(r"a\d{5,}|.{90,}[0-9a-f]{32}")
_HTML = {"html", "xhtml", "htm", "shtml", "php"}
_GRAPH = re.compile(r"(.+?)(__dep)?__incl(_org)?")
_LISTING = re.compile(r"(.*[^_](?:__)*)[_-]source")  # Not classdata__source.
_FILE_STEM = re.compile(r".+_8(?:[a-zA-Z]|_[a-z]|_09)+")
_OTHER_PAGE = re.compile(
    r"class|struct|union|namespace|interface|concept|protocol|dir_|group_|md_|functions|globals"
    r"|inherit|graph_legend|index$|annotated$|hierarchy$|.*-(?:members|example)$"
)
_OTHER_GRAPH = re.compile(r".*(?:graph(?:_\d+)?|_dep|_legend)(?:_org)?|.*\.(?:js|css)")
_NEVER_A_MAP = frozenset(
    {"png", "gif", "jpg", "jpeg", "ico", "js", "css", "md5", "pdf", "tex", "xsd", "xslt", "eps"}
    | {"ttf", "woff", "woff2", "gz", "xz", "bz2", "zip", "tar", "json", "dot", "svg", "xml"}
    | C_SUFFIXES
    | _HTML
)
_HASHED_FOLDERS = re.compile(r"(?:^|/)d[0-9a-f]/d[0-9a-f]{2}$")
_MAX_RENAMED_BYTES = 8 * 2**20


class OutputFile(NamedTuple):
    kind: str  # xml, page, listing, index, xml_index, dot, svg or map.
    key: str | None = None
    is_reverse: bool | None = None


def suffix(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_c_family(path: str) -> bool:
    return suffix(path) in C_SUFFIXES


def is_source(path: str) -> bool:
    return suffix(path) in SOURCE_SUFFIXES


@lru_cache(maxsize=2**16)
def unescape(key: str) -> str | None:
    """The file name behind a key, with folders only where they tell namesakes apart."""
    return None if _OPAQUE.fullmatch(key) else _ESCAPE.sub(_unescape_one, key)


def _unescape_one(match: re.Match[str]) -> str:
    if match[1]:
        return bytes.fromhex(match[1].replace("_x", "")).decode(errors="replace")
    return _CODES[match[2]] if match[2] else match[3].upper()


@lru_cache(maxsize=2**16)
def link_key(link: str | None) -> str | None:
    """The key behind a link to a page or listing of this site."""
    if not link or "://" in link or link.find("$") > 0:  # A tag file names another project.
        return None
    stem = unquote(link.partition("#")[0]).lstrip("$").rpartition("/")[2].rpartition(".")[0]
    return _listing_key(stem) or stem or None


def _listing_key(stem: str) -> str | None:
    match = _LISTING.fullmatch(stem)
    return match[1] if match else None


def site_folder(member: str) -> str:
    """The folder of the site that a file belongs to, above those of CREATE_SUBDIRS."""
    return _HASHED_FOLDERS.sub("", member.rpartition("/")[0])


def classify(name: str) -> OutputFile | None:
    """What a file of this name may tell about includes. None if it is not worth opening."""
    stem, _, extension = name.encode(errors="replace").decode().rpartition(".")
    extension = extension.lower()
    if extension in ("dot", "svg", "map"):
        if graph := _GRAPH.fullmatch(stem):
            return None if graph[3] else OutputFile(extension, graph[1], bool(graph[2]))
        is_short = extension != "map" and _OPAQUE.fullmatch(stem)
        return OutputFile(extension) if is_short else None
    if extension in _HTML:
        if stem == "files":
            return OutputFile("index")
        if key := _listing_key(stem):
            return OutputFile("listing", key)
    elif name == "index.xml":
        return OutputFile("xml_index")
    elif extension != "xml":
        return None
    if _OTHER_PAGE.match(stem) and not _FILE_STEM.fullmatch(stem):
        return None
    return OutputFile("xml" if extension == "xml" else "page", stem)


def is_doxygen_name(name: str) -> bool:
    """Whether only Doxygen would name a file so."""
    if name in ("doxygen.css", "compound.xsd"):
        return True
    file = classify(name)
    if file is None or file.key is None:
        return False
    is_graph = file.is_reverse is not None
    return is_graph or bool(_FILE_STEM.fullmatch(file.key) or _OPAQUE.fullmatch(file.key))


def could_be_renamed(name: str, size: int = 0) -> bool:
    """Whether only its content can tell if this file is an include map."""
    stem = name.rpartition(".")[0]
    if suffix(name) == "map" and (_OTHER_GRAPH.fullmatch(stem) or _OPAQUE.fullmatch(stem)):
        return False
    return suffix(name) not in _NEVER_A_MAP and size <= _MAX_RENAMED_BYTES
