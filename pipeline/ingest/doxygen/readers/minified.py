"""Pages that a static host has minified: without comments, quotes or optional tags."""

import re

from lxml import etree

from doxtrend.pipeline.ingest.doxygen.readers.markup import parse_html
from doxtrend.pipeline.system.errors import DamagedFileError

_UNQUOTED = re.compile(r"<div class=\w")
_END = re.compile(r"</body>|</html>|<(?:hr|address|li) class=\"?footer")
_CLOSED_BY_A_COMMENT = ("fragment", "contents")


def as_doxygen_wrote_it(text: str) -> str:
    """The readers find their way by Doxygen's own spelling of the markup, so it is restored."""
    if "<!--" in text and not _UNQUOTED.search(text, 0, 2**14):
        return text
    if not _END.search(text):
        raise DamagedFileError("it is cut short")
    root = parse_html(text)
    for element in list(root.iter("div", "a")):
        if element.tag == "a":
            attributes = sorted(element.attrib.items())  # `class` before `href`.
            element.attrib.clear()
            element.attrib.update(attributes)
        elif (name := element.get("class")) in _CLOSED_BY_A_COMMENT:
            element.addnext(etree.Comment(f" {name} "))
    return etree.tostring(root, method="html", encoding="unicode")
