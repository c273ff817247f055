"""What dot and SVG graphs share: named, labelled nodes and the edges between them."""

from typing import NamedTuple

from doxtrend.pipeline.ingest.doxygen.readers.names import leads_elsewhere, link_key
from doxtrend.pipeline.ingest.doxygen.readers.observations import Graph, Observation
from doxtrend.pipeline.model.languages import is_c_family
from doxtrend.pipeline.system.errors import DamagedFileError


class DrawnNode(NamedTuple):
    label: str
    link: str | None
    is_cut: bool


def observe(
    evidence: str,
    key: str | None,
    title: str,
    nodes: dict[str, DrawnNode],
    edges: list[tuple[str, str]],
    is_reverse: bool,
) -> list[Observation]:
    """Makes a graph's observation. Its root is the first node, which must be a C or C++ file."""
    if not nodes:
        raise DamagedFileError("it has no nodes")
    labels = [node.label for node in nodes.values()]
    if not key and not is_c_family(labels[0]):
        return []
    index = {name: position for position, name in enumerate(nodes)}
    if not all(tail in index and head in index for tail, head in edges):
        raise DamagedFileError("an edge does not join two of its nodes")
    graph = Graph(
        is_reverse,
        keys=[None, *(link_key(node.link) for node in list(nodes.values())[1:])],
        edges=[(index[tail], index[head]) for tail, head in edges],
        labels=labels,
        cut={position for position, node in enumerate(nodes.values()) if node.is_cut},
        elsewhere={n for n, node in enumerate(nodes.values()) if leads_elsewhere(node.link or "")},
    )
    return [Observation(evidence, key, labels[0] if title in ("", "G") else title, graph=graph)]
