"""Doxygen's XML: a file's includes, path and listing, and the index of all files."""

import html
import re

from doxtrend.pipeline.ingest.doxygen.readers.code_lines import read_code
from doxtrend.pipeline.ingest.doxygen.readers.markup import parse_xml, text_of
from doxtrend.pipeline.ingest.doxygen.readers.names import could_document_a_file
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    OTHER_PROJECT,
    Format,
    ListedInclude,
    Observation,
    OutputFile,
    Role,
)
from doxtrend.pipeline.system.errors import DamagedFileError

_COMPOUND = re.compile(r'<compounddef [^<>]*kind="(\w+)"')
_LINE_START = re.compile(r'<codeline lineno="(\d{1,9})"[^<>]*>(?:<highlight class="normal"/?>)?')
# The includes come first. The two graphs after them repeat the whole closure.
_AFTER_INCLUDES = re.compile(
    r"<(?:includedby|incdepgraph|invincdepgraph|inner\w+|sectiondef|briefdescription"
    r"|programlisting|location)\b"
)
_DOCBOOK = re.compile(r"<(?:section|book|chapter)\b")  # GENERATE_DOCBOOK uses the same names.
# Only the graph tells that an include without a refid belongs to the project of a tag file.
_NODE_OF_OTHER_PROJECT = re.compile(r'<label>([^<]*)</label>\s*<link [^<>]*external="')
_INDEXED_FILE = re.compile(r'<compound refid="[^"]*" kind="file">\s*<name>[^<]*</name>')


def read_xml(text: str, file: OutputFile) -> list[Observation]:
    key = file.key or ""
    if _DOCBOOK.search(text, 0, 1024):
        return []
    compound = _COMPOUND.search(text)
    if (compound and compound[1] != "file") or (not compound and "_8" not in key):
        return []
    head_end = _AFTER_INCLUDES.search(text)
    tail_start = text.rfind("<location ")
    if head_end is None or tail_start < 0:
        raise DamagedFileError("it is cut short, or is not Doxygen's XML")
    root = parse_xml(text[: head_end.start()] + text[tail_start:])
    location = root.find("compounddef/location")
    elsewhere = _NODE_OF_OTHER_PROJECT.findall(text) if ' external="' in text else []
    targets = dict.fromkeys(map(html.unescape, elsewhere), OTHER_PROJECT)
    includes = [
        ListedInclude(
            text_of(element),
            _key(element.get("refid")) or targets.get(text_of(element)),
            element.get("local") == "yes",
        )
        for element in root.iterfind("compounddef/includes")
    ]
    path = location.get("file") if location is not None else None
    version = root.get("version")
    found = [Observation("xml", key, path, includes, version=version)]
    # Examples in descriptions are program listings too. The file's own follows them all.
    start = text.find("<programlisting", max(text.rfind("</detaileddescription>"), 0))
    if start >= 0:
        end = text.rfind("</programlisting>", start)
        markup = text[start:end].replace("</highlight></codeline>", "") if end > 0 else ""
        listing, directives = read_code(markup, _LINE_START)
        found.append(Observation("listing", key, path, directives, listing, version=version))
    return found


def read_xml_index(text: str, _: OutputFile) -> list[Observation]:
    if "<doxygenindex" not in text and text.rstrip().endswith(">") and "</" in text:
        return []  # Another program's, such as a feed.
    if "</doxygenindex>" not in text:
        raise DamagedFileError("it is cut short")
    files = "".join(f"{entry}</compound>" for entry in _INDEXED_FILE.findall(text))
    return [
        Observation("index", _key(file.get("refid")), text_of(file.find("name")))
        for file in parse_xml(f"<files>{files}</files>")
    ]


def _key(refid: str | None) -> str | None:
    return refid.rpartition("/")[2] if refid else None


def _recognise(stem: str, extension: str) -> OutputFile | None:
    is_compound = extension == "xml" and could_document_a_file(stem)
    return OutputFile("xml", stem) if is_compound else None


def _recognise_index(stem: str, extension: str) -> OutputFile | None:
    return OutputFile("xml_index") if (stem, extension) == ("index", "xml") else None


FORMAT = Format("xml", Role.LIST, _recognise, read_xml)
INDEX_FORMAT = Format("xml_index", Role.INDEX, _recognise_index, read_xml_index)
