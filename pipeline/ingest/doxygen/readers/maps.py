"""Image maps of include graphs, as files and inline in pages: boxes, links, and maybe edges."""

import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from doxtrend.pipeline.ingest.doxygen.readers.markup import Element, decode, parse_html
from doxtrend.pipeline.ingest.doxygen.readers.names import link_key, recognise_graph, unescape
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    Format,
    Graph,
    Observation,
    OutputFile,
    Role,
)
from doxtrend.pipeline.model.languages import is_c_family, is_source
from doxtrend.pipeline.system.errors import DamagedFileError

_START = re.compile(r"\s*(?:<\?xml[^<>]*>\s*)?<map\s")
_INLINE = re.compile(r'<map [^<>]*name="([^"]*)"[^<>]*>.*?</map>', re.DOTALL)
_NODE = re.compile(r"node0*(\d{1,9})", re.IGNORECASE)
_EDGE = re.compile(r"edge\d+_Node(\d{1,9})_Node(\d{1,9})")
# Doxygen 1.5 has Graphviz write a server-side map.
_SERVER_SIDE = re.compile(r"^rect (\S+) (\d+),(\d+) (\d+),(\d+)", re.MULTILINE)
_BARE_AREAS = re.compile(r"(?:\s*<area [^<>]*>)+\s*")  # Doxygen 1.5 leaves such files.
_ROW_TOLERANCE = 4

_Box = tuple[float, ...]  # A box has left, top, right and bottom. An outline has x, y, x, y.


_ARROWHEAD = 14  # This is the length of an arrowhead, in pixels.


def starts_like_map(data: bytes | str) -> bool:
    return bool(_START.match(data if isinstance(data, str) else decode(data[:1024])))


def read_map(text: str, file: OutputFile) -> list[Observation]:
    """Reads a map. One without a key was renamed, so its content must show an include graph."""
    _, key, is_reverse = file
    is_from_1_5 = not starts_like_map(text)
    if key and text.startswith("base referer"):
        areas = _SERVER_SIDE.findall(text)
        text = "".join(f'<area href="{a[0]}" coords="{",".join(a[1:])}"/>' for a in areas)
        text = f"<map id='G'>{text}</map>"
    elif key and _BARE_AREAS.fullmatch(text):
        text = f"<map id='G'>{text}</map>"
    if not starts_like_map(text):
        if key:
            raise DamagedFileError("it is not an image map")
        return []
    if not text.rstrip().endswith("</map>"):
        raise DamagedFileError("it is cut short")
    element = next(parse_html(text[text.find("<map") :]).iter("map"), None)
    if element is None or text.count("<") != len(element) + 2 + text.count("<?xml"):
        raise DamagedFileError("its markup is mangled")
    title = element.get("id") or element.get("name") or ""
    if not key and not is_c_family(title):
        return []
    graph = _graph(element, bool(is_reverse))
    if is_from_1_5:
        graph.rows = _ranks_in_either_direction([_coordinates(area) for area in element])
    if is_reverse is None:
        _guess_direction(graph, title)
    return [Observation("map", key, None if title == "G" else title or None, graph=graph)]


def read_inline_maps(text: str, key: str, name: str) -> Iterator[Observation]:
    """Reads the maps in a page. They are named after the file, with `dep` for included-by."""
    for match in _INLINE.finditer(text):
        spellings = (match[1], unescape(match[1]) or "")
        for ending, is_reverse in ((name, False), (f"{name}dep", True)):
            if any(spelling.lower().endswith(ending.lower()) for spelling in spellings):
                element = next(parse_html(match[0]).iter("map"))
                yield Observation("map", key, graph=_graph(element, is_reverse))


def _guess_direction(graph: Graph, root: str) -> None:
    """Guesses a map's direction. Only included-by maps show sources, and the others externals."""
    if is_source(root) or None in graph.keys[1:]:
        return
    graph.is_reverse = any(is_source(unescape(key) or "") for key in graph.keys if key)
    graph.is_direction_assumed = not graph.is_reverse


def _graph(element: Element, is_reverse: bool) -> Graph:
    keys: list[str | None] = []
    numbers: list[int] = []
    boxes: list[_Box] = []
    arrows: list[Element] = []
    boxes_before: list[int] = []
    for area in element.iter("area"):
        if area.get("shape") == "poly":
            arrows.append(area)
            boxes_before.append(len(boxes))
            continue
        keys.append(link_key(area.get("href")))
        boxes.append(_coordinates(area))
        if len(boxes[-1]) != 4:
            raise DamagedFileError("a box has no four corners")
        if number := _NODE.fullmatch(area.get("id", "")):
            numbers.append(int(number[1]))
    if len(set(numbers)) not in (0, len(keys)):
        raise DamagedFileError("its boxes are not numbered once each")
    graph = Graph(is_reverse, keys, numbers=numbers or None)
    if not keys or keys[0]:  # Before 1.8.15, only boxes with a link are in the map.
        graph.shows_externals = False
        keys.insert(0, None)
        boxes.insert(0, (0, -math.inf, 0, 0))
        numbers[:0] = [0] if numbers else []
    if arrows and arrows[0].get("id") and numbers:
        graph.edges = _named_edges(arrows, numbers)
    elif arrows:
        hidden = 0 if graph.shows_externals else 1
        outlines = [
            (_coordinates(a), n + hidden) for a, n in zip(arrows, boxes_before, strict=True)
        ]
        graph.edges = trace_edges(outlines, boxes, is_reverse)
        graph.is_traced = True
    elif numbers and graph.shows_externals and max(numbers) != len(numbers):
        raise DamagedFileError("boxes are missing from it")
    graph.rows = _rows(boxes)
    graph.centres = [(box[0] + box[2]) / 2 for box in boxes]
    return graph


def _coordinates(area: Element) -> _Box:
    try:
        return tuple(map(int, area.get("coords", "").replace(" ", ",").split(",")))
    except ValueError:
        raise DamagedFileError("a shape has no coordinates") from None


def _named_edges(arrows: list[Element], numbers: list[int]) -> list[tuple[int, int]]:
    index = {number: position for position, number in enumerate(numbers)}
    edges = []
    for arrow in arrows:
        ends = _EDGE.fullmatch(arrow.get("id", ""))
        if not ends or int(ends[1]) not in index or int(ends[2]) not in index:
            raise DamagedFileError("an edge does not join two of its boxes")
        edges.append((index[int(ends[1])], index[int(ends[2])]))
    return edges


def _ranks_in_either_direction(boxes: list[_Box]) -> list[int]:
    """Returns each box's rank, whether it was drawn downwards or, as by old versions, sideways."""
    hidden_root = (-math.inf, -math.inf, 0, 0)
    turned: list[_Box] = [(top, left, bottom, right) for left, top, right, bottom in boxes]
    fitting = [_rows([hidden_root, *laid]) for laid in (boxes, turned) if _is_in_rows(laid)]
    return fitting[0] if len(fitting) == 1 else [0, 1, *[2] * len(boxes)][: len(boxes) + 1]


def _is_in_rows(boxes: list[_Box]) -> bool:
    ordered = sorted(boxes, key=lambda box: box[1] + box[3])
    return all(
        below[1] + below[3] - above[1] - above[3] <= 2 * _ROW_TOLERANCE or above[3] <= below[1]
        for above, below in pairwise(ordered)
    )


def _rows(boxes: list[_Box]) -> list[int]:
    """Boxes of one row share their vertical centre. Rows are counted from the root's."""
    centres = [(box[1] + box[3]) / 2 for box in boxes]
    levels = sorted(set(centres))
    row = {levels[0]: 0}
    for above, level in pairwise(levels):
        row[level] = row[above] + 1 if level - above > _ROW_TOLERANCE else row[above]
    return [abs(row[centre] - row[centres[0]]) for centre in centres]


FORMAT = Format("map", Role.GRAPH, partial(recognise_graph, "map"), read_map, names_externals=False)


def trace_edges(
    arrows: list[tuple[_Box, int]], boxes: list[_Box], is_reverse: bool
) -> list[tuple[int, int]]:
    """Finds the boxes that each arrow joins, from its outline and the boxes written before it.

    Graphviz writes a box just before the first arrow that leads to it. An outline leaves out the
    arrowhead, which is at its end in an include graph, and at its start in an included-by graph.
    """
    edges = []
    written = 1
    for outline, before in arrows:
        if len(outline) < 8 or not before:
            raise DamagedFileError("an edge has no outline, or no box")
        points = list(map(complex, outline[::2], outline[1::2]))
        line = [(points[n] + points[-1 - n]) / 2 for n in range(len(points) // 2)]
        start = _beyond(line[1], line[0]) if is_reverse else line[0]
        end = line[-1] if is_reverse else _beyond(line[-2], line[-1])
        head = before - 1 if before > written else _nearest(end, boxes[:before])
        edges.append((_nearest(start, boxes[:before]), head))
        written = before
    return edges


def _beyond(origin: complex, end: complex) -> complex:
    return end + (end - origin) / (abs(end - origin) or 1) * _ARROWHEAD


def _nearest(point: complex, boxes: list[_Box]) -> int:
    x, y = point.real, point.imag
    gaps = [
        math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom))
        for left, top, right, bottom in boxes
    ]
    return gaps.index(min(gaps))
