"""A file's HTML source listing: its lines, and every directive in it."""

import re

from doxtrend.pipeline.ingest.doxygen.readers.code_lines import read_code
from doxtrend.pipeline.ingest.doxygen.readers.frame import heading_offset, read_frame
from doxtrend.pipeline.ingest.doxygen.readers.markup import as_doxygen_wrote_it
from doxtrend.pipeline.ingest.doxygen.readers.names import is_html, listing_key, unescape
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    Format,
    Observation,
    OutputFile,
    Role,
)
from doxtrend.pipeline.model.languages import is_c_family
from doxtrend.pipeline.system.errors import DamagedFileError

# The anchor of a line, then its number: in a span since 1.8, else bare or as a link.
_LINE_START = re.compile(
    r'<a (?:id="l\d+" )?(?:name|id)="l(\d{1,9})"></a>'
    r'(?:<span class="lineno">(?:<a [^>]*>)?[ \d]*(?:</a>)?</span>|<a [^>]*>\d+</a>|\d+)',
    re.ASCII,
)


def read_listing(text: str, file: OutputFile) -> list[Observation]:
    text, key = as_doxygen_wrote_it(text), file.key or ""
    offset = heading_offset(text)
    frame = read_frame(text, offset)
    start = text.find('class="fragment"', offset)
    if start < 0 and not is_c_family(unescape(key) or ""):
        return []  # Some other page, such as open_source.html.
    ends = (text.find(end, start) for end in ("</div><!-- fragment -->", "</pre>"))
    end = next((position for position in ends if position >= 0), -1)
    if start < 0 or end < 0 or not frame.heading:
        raise DamagedFileError("its listing is missing or cut short")
    tooltips = text.find('<div class="ttc"', start, end)
    listing, includes = read_code(text[start : end if tooltips < 0 else tooltips], _LINE_START)
    name = frame.name_from_key(key) or frame.heading.replace("\\", "/").rpartition("/")[2]
    return [frame.observe("listing", key, frame.path(name), includes=includes, listing=listing)]


def _recognise(stem: str, extension: str) -> OutputFile | None:
    key = listing_key(stem)
    return OutputFile("listing", key) if key and is_html(stem, extension) else None


FORMAT = Format("listing", Role.LISTING, _recognise, read_listing)
