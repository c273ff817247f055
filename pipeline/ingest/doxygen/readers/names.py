"""Doxygen's escaped file names, and what the name of an output file says about it."""

import re
from functools import lru_cache
from urllib.parse import unquote

from doxtrend.pipeline.ingest.doxygen.readers.observations import OutputFile
from doxtrend.pipeline.model.languages import C_SUFFIXES, suffix

_CODES = dict(
    zip(
        [*"_123456789", *(f"0{code}" for code in "0123456789abcdefghijkl")],
        "_:/<>*&|.!, {}?^%()+=$\\@][#\"~';`",
        strict=True,
    )
)
_ESCAPE = re.compile(r"((?:_x[89a-fA-F][0-9a-fA-F]){2,})|_(0[0-9a-l]|[_1-9])|_([a-z])")
_OPAQUE = re.compile(r"a\d{5,}|.{90,}[0-9a-f]{32}")
# HTML_FILE_EXTENSION can be anything, so a name that only Doxygen would give counts with any
# extension that its other output formats do not use.
_HTML = {"html", "xhtml", "htm", "shtml", "php", "asp", "aspx", "jsp", "cfm", "phtml"}
_NEVER_HTML = {"xml", "dot", "svg", "map", "js", "tex", "rtf", "md", "md5", "png", "gif", "pdf"}
_GRAPH = re.compile(r"(.+?)(__dep)?__incl(_org)?")
_LISTING = re.compile(r"(.*[^_](?:__)*)[_-]source")  # Not classdata__source.
_DIRECTORY_PAGE = re.compile(r"dir_[0-9a-f]{6,}(?:$|\.)")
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


@lru_cache(maxsize=2**16)
def unescape(key: str) -> str | None:
    """The file name behind a key, with folders only where two files have the same name."""
    return None if _OPAQUE.fullmatch(key) else _ESCAPE.sub(_unescape_one, key)


def _unescape_one(match: re.Match[str]) -> str:
    if match[1]:
        return bytes.fromhex(match[1].replace("_x", "")).decode(errors="replace")
    return _CODES[match[2]] if match[2] else match[3].upper()


@lru_cache(maxsize=2**16)
def link_key(link: str | None) -> str | None:
    """The key behind a link to a page or listing of this site."""
    if not link or leads_elsewhere(link):
        return None
    stem = unquote(link.partition("#")[0]).lstrip("$").rpartition("/")[2].rpartition(".")[0]
    return listing_key(stem) or stem or None


def leads_elsewhere(link: str) -> bool:
    """Tells whether a link leads to another site, or through a tag file to another project."""
    return "://" in link or link.find("$") > 0


def is_directory_page(link: str) -> bool:
    """Tells a directory's page from that of a file such as dir_walk.h."""
    return bool(_DIRECTORY_PAGE.match(link.rpartition("/")[2]))


def listing_key(stem: str) -> str | None:
    match = _LISTING.fullmatch(stem)
    return match[1] if match else None


def site_folder(member: str) -> str:
    """The folder of the site that a file belongs to, above those of CREATE_SUBDIRS."""
    return _HASHED_FOLDERS.sub("", member.rpartition("/")[0])


def is_html(stem: str, extension: str) -> bool:
    if extension in _HTML:
        return True
    is_possible = extension.isalpha() and extension not in _NEVER_HTML | _NEVER_A_MAP
    return is_possible and bool(_FILE_STEM.fullmatch(listing_key(stem) or stem))


def is_file_key(key: str) -> bool:
    """Whether this is an escaped file name, or one of the numbers that SHORT_NAMES gives."""
    return bool(_FILE_STEM.fullmatch(key) or _OPAQUE.fullmatch(key))


def could_document_a_file(stem: str) -> bool:
    return not _OTHER_PAGE.match(stem) or bool(_FILE_STEM.fullmatch(stem))


def recognise_graph(kind: str, stem: str, extension: str) -> OutputFile | None:
    """Recognises a graph by its name, and ignores the `_org` copy of an interactive SVG."""
    if extension != kind:
        return None
    if graph := _GRAPH.fullmatch(stem):
        return None if graph[3] else OutputFile(kind, graph[1], bool(graph[2]))
    return OutputFile(kind) if kind != "map" and _OPAQUE.fullmatch(stem) else None


def could_be_renamed(name: str, size: int = 0) -> bool:
    """Tells whether a file may be an include map, which then only its content shows."""
    stem = name.rpartition(".")[0]
    if suffix(name) == "map" and (_OTHER_GRAPH.fullmatch(stem) or _OPAQUE.fullmatch(stem)):
        return False
    return suffix(name) not in _NEVER_A_MAP and size <= _MAX_RENAMED_BYTES
