"""Recovering edges from maps that have none.

Graphviz numbers the boxes in depth-first preorder. It lists the root, and then gives each box a
turn in number order, listing those of its children that are not yet listed, ascending. So the
root's neighbours open the list, though the first ascending run may overshoot into
grandchildren. The other maps that show both ends of a candidate edge can refute it.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from doxtrend.pipeline.ingest.doxygen.readers.observations import Graph
from doxtrend.pipeline.system.collecting import grouped

DEFAULT_NODE_LIMIT = 50  # This is the default of DOT_GRAPH_MAX_NODES.

KeyPair = tuple[str, str]  # The includer comes first.


@dataclass
class Drawn:
    """A graph whose boxes are matched to project files."""

    evidence: str
    graph: Graph
    files: list[str | None]

    @property
    def root(self) -> str:
        return self.files[0] or ""

    @cached_property
    def shown(self) -> set[str]:
        return {file for file in self.files if file}

    def edge(self, near: str, far: str) -> KeyPair:
        return (far, near) if self.graph.is_reverse else (near, far)

    @cached_property
    def run(self) -> int:
        """The boxes before this position may be the root's neighbours."""
        numbers = self.graph.numbers
        if not numbers:
            return self.sure
        descents = (p for p in range(2, len(numbers)) if numbers[p] < numbers[p - 1])
        return next(descents, len(numbers))

    @cached_property
    def sure(self) -> int:
        """The boxes before this position are the root's neighbours."""
        numbers, rows = self.graph.numbers, self.graph.rows or []
        end = self.run if numbers else len(rows)
        if numbers and end < len(numbers):
            # A grandchild can be in the run only if two boxes of the run are numbered below every
            # later box: the grandchild's parent, and the parent of the lowest later box.
            lowest = min(numbers[end:])
            if sum(1 for p in range(1, end) if self.files[p] and numbers[p] < lowest) < 2:
                return end
        parents = [p for p in range(1, end) if self.files[p]]
        below_top = max((p + 1 for p in range(1, end) if rows[p] == 1), default=1)
        return max(below_top, parents[0] + 1 if parents else end)

    @property
    def has_one_stem(self) -> bool:
        """The root is right above the only box of the next row. A second edge would move it."""
        rows, centres = self.graph.rows or [], self.graph.centres
        if not centres or rows.count(1) != 1:
            return False
        return abs(centres[0] - centres[rows.index(1)]) <= 1


@dataclass
class Recovered:
    edges: set[KeyPair]
    proven: set[KeyPair]  # The other edges were only not refuted.
    unlikely: set[KeyPair]  # Left out for the layout alone, which is no proof.


def recover_edges(maps: list[Drawn]) -> Recovered:
    numbered = [m for m in maps if m.graph.numbers]
    own = {(m.root, m.graph.is_reverse): m for m in numbered}
    runs = {key: {m.edge(m.root, f) for f in m.files[1 : m.run] if f} for key, m in own.items()}
    proven = {m.edge(m.root, f) for m in maps for f in m.files[1 : m.sure] if f}
    proven |= _only_routes([m for m in maps if not m.graph.numbers])
    edges = proven | {
        edge
        for run in runs.values()
        for edge in run
        if edge in runs.get((edge[0], False), run) and edge in runs.get((edge[1], True), run)
    }
    while refuted := (_refuted(numbered, edges, set(own)) - proven):
        edges -= refuted
    unlikely = (edges - proven) & _against_the_layout(own)
    return Recovered(edges - unlikely, proven, unlikely)


def _against_the_layout(own: dict[tuple[str, bool], Drawn]) -> set[KeyPair]:
    """A cut graph lacks the boxes that would refute an overshoot, so its layout must decide.

    The layout of a whole graph gives way to the map of the edge's other end.
    """
    limits = (DEFAULT_NODE_LIMIT, max((len(m.files) for m in own.values()), default=0))
    found = set()
    for m in (m for m in own.values() if m.has_one_stem):
        for file in filter(None, m.files[m.sure : m.run]):
            other_end = own.get((file, not m.graph.is_reverse))
            if len(m.files) in limits or not other_end or other_end.has_one_stem:
                found.add(m.edge(m.root, file))
    return found


def external_count(own: Drawn, edges: set[KeyPair], parents: set[str]) -> int | None:
    """How many externals the root includes. `parents` are the files that may include anything."""
    if not own.graph.shows_externals or not own.graph.numbers:
        return None
    linked = [p for p in range(1, own.run) if own.files[p]]
    direct = [p for p in linked if (own.root, own.files[p]) in edges]
    end = max(own.sure, direct[-1] + 1 if direct else 1)
    if end < own.run and not own.files[end]:
        # An external below the second row, after the last direct include, may be a grandchild.
        if any(own.files[p] in parents for p in direct):
            return None
        end = own.run
    return own.files[1:end].count(None)


def _only_routes(maps: list[Drawn]) -> set[KeyPair]:
    """Without numbers: a file with nothing between is a neighbour, as are those before it."""
    own = {(m.root, m.graph.is_reverse): m for m in maps}
    largest = max((len(m.files) for m in maps), default=0)
    found = set()
    for m in maps:
        last = 0
        for position, file in enumerate(m.files[1:], start=1):
            opposite = own.get((file or "", not m.graph.is_reverse))
            is_whole = opposite and max(len(opposite.files), len(m.files)) < max(
                largest, DEFAULT_NODE_LIMIT
            )
            if opposite and is_whole and opposite.shown & m.shown == {m.root, file}:
                last = position
        found |= {m.edge(m.root, file) for file in m.files[1 : last + 1] if file}
    return found


def _refuted(maps: list[Drawn], edges: set[KeyPair], mapped: set[tuple[str, bool]]) -> set[KeyPair]:
    neighbours = {False: grouped(edges), True: grouped((b, a) for a, b in edges)}
    refuted = set()
    for m in maps:
        refuted |= _replay(m, neighbours[m.graph.is_reverse], mapped)
        # The neighbours open the list: after one that is not, none is.
        run = [m.edge(m.root, file) for file in m.files[1 : m.run] if file]
        first_false = next((n for n, edge in enumerate(run) if edge not in edges), len(run))
        refuted.update(run[first_false:])
    return refuted & edges


def _replay(
    m: Drawn, children: dict[str, list[str]], mapped: set[tuple[str, bool]]
) -> set[KeyPair]:
    """Finds the earliest turn in which Doxygen can have listed each box."""
    numbers, is_reverse = m.graph.numbers or [], m.graph.is_reverse
    file_of = {n: file for n, file in sorted(zip(numbers, m.files, strict=True)) if file}
    parents: dict[str, list[int]] = {file: [] for file in m.shown}
    for number, file in file_of.items():
        for child in children.get(file, ()):
            if child in parents:
                parents[child].append(number)
    linked = list(file_of)
    # Between two files without maps, an edge would not be a candidate.
    unmapped = [n for n, file in file_of.items() if (file, is_reverse) not in mapped]
    refuted = set()
    turn = numbers[0]
    for position in range(1, len(numbers)):
        if numbers[position] < numbers[position - 1]:
            turn += 1
        box = m.files[position]
        choices = [parents[box] if box else linked]
        if box and (box, not is_reverse) not in mapped:
            choices.append(unmapped)
        later = [c[at] for c in choices if (at := bisect_left(c, turn)) < len(c)]
        turn = min(later, default=turn)
        if box and parents[box] and parents[box][0] < turn:
            refuted |= {m.edge(file_of[n], box) for n in parents[box] if n < turn}
    return refuted
