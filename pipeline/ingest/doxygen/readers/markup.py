"""Decoding and parsing, with entities, DTDs and the network switched off."""

import re

from lxml import etree
from w3lib.encoding import html_to_unicode

from doxtrend.pipeline.system.errors import DamagedFileError
from doxtrend.pipeline.system.faults import is_fault

Element = etree._Element


_HTML = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
_XML = etree.XMLParser(
    encoding="utf-8", resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True
)

_UNQUOTED = re.compile(r"<div class=\w")
_END = re.compile(r"</body>|</html>|<(?:hr|address|li) class=\"?footer")
_CLOSED_BY_A_COMMENT = ("fragment", "contents")


def decode(data: bytes) -> str:
    try:
        return html_to_unicode(None, data)[1]
    except BaseException as error:  # w3lib panics on a file that ends inside a <meta> tag.
        if is_fault(error):
            raise DamagedFileError("it cannot be decoded") from error
        raise


def parse_html(text: str) -> Element:
    root = etree.fromstring(text.encode(), _HTML) if text.strip() else None
    if root is None:
        raise DamagedFileError("it has no content")
    return root


def parse_xml(text: str) -> Element:
    if "<!ENTITY" in text:
        raise DamagedFileError("it declares XML entities, which Doxygen never does")
    try:
        return etree.fromstring(text.lstrip().encode(), _XML)
    except etree.XMLSyntaxError as error:
        raise DamagedFileError(f"it is not well-formed XML: {error.msg}") from error


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return text.replace("\xa0", " ").strip()


def between(text: str, start: str, end: str, offset: int = 0) -> str:
    """The first stretch from `start` through `end`, or nothing."""
    first = text.find(start, offset)
    last = text.find(end, first) if first >= 0 else -1
    return text[first : last + len(end)] if last >= 0 else ""


def as_doxygen_wrote_it(text: str) -> str:
    """Restores Doxygen's own spelling of the markup in a page that a host has minified."""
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
