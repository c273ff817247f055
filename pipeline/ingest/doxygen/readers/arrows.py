"""Which boxes an arrow joins, where a map gives its outline and no id.

Graphviz writes a box just before the first arrow that leads to it.
An outline runs out along one side and back along the other, and leaves out the
arrowhead: at its end in an include graph, and at its start in an included-by graph.
"""

import math

from doxtrend.pipeline.system.errors import DamagedFileError

Shape = tuple[float, ...]  # A box's left, top, right and bottom, or an outline's x, y, x, y, ...

_ARROWHEAD = 14  # It is in pixels.


def trace_edges(
    arrows: list[tuple[Shape, int]], boxes: list[Shape], is_reverse: bool
) -> list[tuple[int, int]]:
    """Each arrow comes with the number of boxes that are written before it."""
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


def _nearest(point: complex, boxes: list[Shape]) -> int:
    x, y = point.real, point.imag
    gaps = [
        math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom))
        for left, top, right, bottom in boxes
    ]
    return gaps.index(min(gaps))
