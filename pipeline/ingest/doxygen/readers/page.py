"""A file's HTML page: its direct includes in order, linked where Doxygen resolved them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from doxtrend.pipeline.ingest.doxygen.readers.frame import Frame, heading_offset, read_frame
from doxtrend.pipeline.ingest.doxygen.readers.maps import read_inline_maps
from doxtrend.pipeline.ingest.doxygen.readers.markup import (
    Element,
    as_doxygen_wrote_it,
    parse_html,
    text_of,
)
from doxtrend.pipeline.ingest.doxygen.readers.names import (
    could_document_a_file,
    is_html,
    link_key,
    listing_key,
    unescape,
)
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    OTHER_PROJECT,
    Format,
    ListedInclude,
    Observation,
    OutputFile,
    Role,
)
from doxtrend.pipeline.model.languages import C_SUFFIXES, is_c_family
from doxtrend.pipeline.model.limits import REMEMBERED_FILES
from doxtrend.pipeline.system.errors import DamagedFileError

# The list of includes stands before all of these. Later ones are examples in documentation.
_BELOW_THE_LIST = re.compile(
    r'<(?:table|h2|hr|div class="(?:dynheader|dyncontent|fragment)"|a (?:name|id)="_?details"'
    r"|/div><!-- contents)"
)
# A layout file can put the list anywhere. A description starts with a paragraph, and this does not.
_MOVED_LIST = re.compile(r'<div class="textblock">(?:\s*<code>(?:#|import ).*?</code><br ?/?>)+')
_DIRECTIVE = re.compile(r'(?:#\s*include|#?\s*import)\s*(?:<(.+)>|"(.+)"|\s([\w.:]+));?')
_FILE_NAME = re.compile(
    rf"[^\s/]+\.(?:{'|'.join(map(re.escape, sorted(C_SUFFIXES)))})(?![\w.+])", re.IGNORECASE
)


def read_page(text: str, file: OutputFile) -> list[Observation]:
    text, key = as_doxygen_wrote_it(text), file.key or ""
    offset = heading_offset(text)
    frame = read_frame(text, offset)
    has_listing = f"{key}_source." in text or f"{key}-source." in text
    name = frame.name_from_key(key) if unescape(key) else _name_from_words(frame, has_listing)
    if name is None and is_c_family(unescape(key) or ""):
        raise DamagedFileError("it does not name the file that it is the page of")
    is_file = name is not None and (has_listing or "." in name)
    includes = list(_read_list(_list_markup(text, offset), text.startswith("<h1>", offset)))
    path = frame.path(name) if name else None
    page = frame.observe("page", key, path, includes=includes, is_file=is_file)
    if is_file and not includes and "<map " in text:
        return [page, *read_inline_maps(text, key, name or "")]
    return [page]


def _list_markup(text: str, offset: int) -> str:
    end = _BELOW_THE_LIST.search(text, offset)
    top = text[offset : end.start() if end else len(text)]
    last_item = top.rfind("</code>")
    if "<code>#" not in top and (moved := _MOVED_LIST.search(text, offset)):
        return moved[0]
    return top[: last_item + len("</code><br />")] if last_item > 0 else ""


def _name_from_words(frame: Frame, has_listing: bool) -> str | None:
    """Takes a file's name from a page's heading, for sites made with SHORT_NAMES."""
    if frame.leaf and frame.leaf in frame.heading and (has_listing or is_c_family(frame.leaf)):
        return frame.leaf
    word = _FILE_NAME.search(frame.heading)
    return word[0] if word else None


@lru_cache(maxsize=REMEMBERED_FILES)
def _read_list(markup: str, is_old: bool) -> tuple[ListedInclude, ...]:
    return tuple(_includes(parse_html(f"<main>{markup}</main>"), is_old))


def _includes(root: Element, is_old: bool) -> Iterator[ListedInclude]:
    for code in root.iter("code"):
        directive = _DIRECTIVE.fullmatch(text_of(code))
        parent, following = code.getparent(), code.getnext()
        if not directive or parent is None or following is None:
            continue
        is_a_line = following.tag == "br" and not (code.tail or "").strip()
        if is_a_line and (is_old or parent.get("class") == "textblock"):
            link = code.find("a")
            target = None if link is None else link_key(link.get("href"))
            if link is not None and link.get("class") == "elRef":
                target = OTHER_PROJECT
            angled, quoted, module = directive.groups()
            yield ListedInclude(
                angled or quoted or module, target, bool(quoted), is_module=bool(module)
            )


def _recognise(stem: str, extension: str) -> OutputFile | None:
    is_page = stem != "files" and not listing_key(stem) and is_html(stem, extension)
    return OutputFile("page", stem) if is_page and could_document_a_file(stem) else None


FORMAT = Format("page", Role.LIST, _recognise, read_page)
