"""Graphs that Graphviz drew as SVG, plain or made interactive by Doxygen."""

import math
import re
from functools import partial

from doxtrend.pipeline.ingest.doxygen.readers.drawing import DrawnNode, observe
from doxtrend.pipeline.ingest.doxygen.readers.markup import Element, parse_xml, text_of
from doxtrend.pipeline.ingest.doxygen.readers.names import recognise_graph
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    Format,
    Observation,
    OutputFile,
    Role,
)
from doxtrend.pipeline.system.errors import DamagedFileError

_SVG = "{http://www.w3.org/2000/svg}"
_LINK = "{http://www.w3.org/1999/xlink}href"
_POINT = re.compile(r"(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)")

_EDGE_COMMENT = re.compile(r"<!-- (\w+)&#45;&gt;(\w+) -->")  # Graphviz names each edge twice.


def read_svg(text: str, file: OutputFile) -> list[Observation]:
    _, key, is_reverse = file
    root = parse_xml(text)
    nodes = {}
    edges = []
    for group in root.iter(f"{_SVG}g"):
        role = group.get("class")
        if role == "node":
            nodes[text_of(group.find(f"{_SVG}title"))] = _node(group)
        elif role == "edge":
            tail, _, head = text_of(group.find(f"{_SVG}title")).partition("->")
            edges.append((tail, head))
            if is_reverse is None:
                is_reverse = _points_back(group)
    if not key and not nodes:
        return []
    if (announced := _EDGE_COMMENT.findall(text)) and not set(edges) <= set(announced):
        raise DamagedFileError("an edge is mangled")
    title = text_of(next(root.iter(f"{_SVG}title"), None))
    return observe("svg", key, "" if title in nodes else title, nodes, edges, bool(is_reverse))


def _node(group: Element) -> DrawnNode:
    label, link, is_cut = "", None, False
    for part in group.iter(f"{_SVG}text", f"{_SVG}a", f"{_SVG}polygon"):
        if part.tag == f"{_SVG}text":
            label += part.text or ""
        elif part.tag == f"{_SVG}a":
            link = part.get(_LINK)
        else:
            is_cut = part.get("stroke") in ("red", "#ff0000")
    return DrawnNode(label.replace("\xa0", " "), link, is_cut)


def _points_back(edge: Element) -> bool:
    """Tells whether the arrowhead is at the start of the line, as in an included-by graph."""

    def points(tag: str, attribute: str) -> list[tuple[float, float]]:
        shapes = "".join(shape.get(attribute, "") for shape in edge.iter(_SVG + tag))
        return [(float(x), float(y)) for x, y in _POINT.findall(shapes)] or [(0, 0)]

    line, tip = points("path", "d"), points("polygon", "points")[0]
    return math.dist(tip, line[0]) < math.dist(tip, line[-1])


FORMAT = Format("svg", Role.GRAPH, partial(recognise_graph, "svg"), read_svg)
