"""Graphviz sources that Doxygen left behind. It writes one statement a line."""

import re
from functools import partial

from doxtrend.pipeline.ingest.doxygen.readers.drawing import DrawnNode, observe
from doxtrend.pipeline.ingest.doxygen.readers.names import recognise_graph
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    Format,
    Observation,
    OutputFile,
    Role,
)
from doxtrend.pipeline.system.errors import DamagedFileError

_QUOTED = r'"([^"\\]*(?:\\.[^"\\]*)*)"'
_HEADER = re.compile(rf"\s*digraph\s+(?:{_QUOTED}|\w+)\s*{{")
_EDGE = re.compile(r"^[ \t]*(Node\d+) -> (Node\d+) \[.*\];", re.MULTILINE)
_NODE = re.compile(rf"^[ \t]*(Node\d+) \[(?:id=\"\w+\",)?label={_QUOTED}(.*)\];", re.MULTILINE)
_STATEMENT = re.compile(r"^[ \t]*(Node\d+)(?: -> (Node\d+))? \[", re.MULTILINE)
_URL = re.compile(r'URL="([^"]*)"')
_ESCAPE = re.compile(r"\\(.)")


def read_dot(text: str, file: OutputFile) -> list[Observation]:
    _, key, is_reverse = file
    header = _HEADER.match(text)
    if not header or not text.rstrip().endswith("}"):
        raise DamagedFileError("it is cut short, or is not a dot graph")
    nodes = {}
    for name, label, attributes in _NODE.findall(text):
        link = _URL.search(attributes)
        nodes[name] = DrawnNode(_unescaped(label), link and link[1], 'color="red"' in attributes)
    if not key and not nodes:
        return []
    edges = _EDGE.findall(text)
    if key and (len(nodes) + len(edges) != text.count("  Node") or not _is_one_walk(text)):
        raise DamagedFileError("a statement in it is mangled")
    numbers = [int(name.removeprefix("Node")[:9]) for name in nodes]
    has_gaps = bool(numbers) and max(numbers) - min(numbers) >= len(numbers)
    if key and has_gaps and not any(node.is_cut for node in nodes.values()):
        raise DamagedFileError("nodes are missing from it")
    if is_reverse is None:
        is_reverse = 'dir="back"' in text or "dir=back" in text
    return observe("dot", key, _unescaped(header[1] or ""), nodes, edges, is_reverse)


def _is_one_walk(text: str) -> bool:
    """Tells whether the edges are in the depth-first order in which Doxygen writes them."""
    path: list[str] = []
    seen: set[str] = set()
    expected = None
    for tail, head in _STATEMENT.findall(text):
        if not head:
            if seen and tail != expected:
                return False
            path.append(tail)
            seen.add(tail)
        elif expected or tail not in path:
            return False
        else:
            del path[path.index(tail) + 1 :]
        expected = head if head and head not in seen else None
    return True


def _unescaped(label: str) -> str:
    """Unescapes a label, and joins the lines that Doxygen has wrapped."""
    return _ESCAPE.sub(lambda match: "" if match[1] in "ln" else match[1], label)


FORMAT = Format("dot", Role.GRAPH, partial(recognise_graph, "dot"), read_dot)
