"""What a release's graphs tell together: edges, and for which files they are complete."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.ingest.doxygen.readers.observations import (
    OTHER_PROJECT,
    ListedInclude,
    Observation,
)
from doxtrend.pipeline.ingest.doxygen.readers.registry import GRAPHS
from doxtrend.pipeline.ingest.doxygen.reconciling.map_edges import (
    DEFAULT_NODE_LIMIT,
    Drawn,
    external_count,
    recover_edges,
)
from doxtrend.pipeline.ingest.doxygen.reconciling.resolver import Resolved, Resolver
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.graph import IncludeGraph
from doxtrend.pipeline.text.wording import counted

_NEARLY_ALL = 0.8


class DrawnInclude(NamedTuple):
    target: Resolved
    evidence: str
    is_doubtful: bool = False


class OwnGraph(NamedTuple):
    """What a file's own include graph shows, for when the edges cannot tell it."""

    reach: set[str]
    depth: int | None
    is_whole: bool


@dataclass
class GraphFacts:
    claims: dict[str, dict[tuple[str, bool], DrawnInclude]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    complete: dict[str, str] = field(default_factory=dict)  # Each file maps to its evidence.
    estimated: set[str] = field(default_factory=set)  # Complete, unless the layout misled.
    external_counts: dict[str, int | None] = field(default_factory=dict)
    own: dict[str, OwnGraph] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def claim(self, includer: str, claim: DrawnInclude) -> None:
        self.claims[includer].setdefault(claim.target[:2], claim)


def read_graphs(
    observations: list[Observation], paths: dict[str, str], resolver: Resolver
) -> GraphFacts:
    drawn = [
        Drawn(o.evidence, o.graph, [paths[o.key], *(paths.get(k or "") for k in o.graph.keys[1:])])
        for o in observations
        if o.graph and o.key and o.key in paths
    ]
    facts = GraphFacts()
    if not drawn:
        return facts
    drawn.sort(key=lambda d: (GRAPHS.index(d.evidence), d.graph.is_reverse))
    with_own_graph = {d.root for d in drawn if not d.graph.is_reverse and d.graph.edges is not None}
    for d in drawn:
        _claim_stated_edges(facts, d, resolver, with_own_graph)
    _claim_recovered_edges(facts, [d for d in drawn if d.graph.edges is None])
    _judge_completeness(facts, drawn, sorted(set(paths.values())))
    for d in drawn:
        if d.graph.is_direction_assumed:
            message = "A renamed map that shows only headers. It was read as what this includes."
            facts.diagnostics.append(Diagnostic("direction_assumed", d.root, message))
            facts.estimated.add(d.root)
    return facts


def _claim_stated_edges(
    facts: GraphFacts, d: Drawn, resolver: Resolver, with_own_graph: set[str]
) -> None:
    graph = d.graph
    if graph.edges is None:
        return
    externals: Counter[str] = Counter()
    for near, far in graph.edges:
        tail, head = (far, near) if graph.is_reverse else (near, far)
        includer, included = d.files[tail], d.files[head]
        if includer is None or includer in facts.complete:
            continue
        # Tracing can err in a crowded graph, and errs least at the root of a file's own.
        if graph.is_traced and includer in with_own_graph and (tail or graph.is_reverse):
            continue
        if included:
            facts.claim(
                includer, DrawnInclude(Resolved(included, False, graph.is_traced), d.evidence)
            )
        elif graph.labels:
            label, link = graph.labels[head], OTHER_PROJECT if head in graph.elsewhere else None
            target = resolver.resolve(
                includer, ListedInclude(label, link, label not in STANDARD_HEADERS)
            )
            facts.claim(includer, DrawnInclude(target, d.evidence))
        else:
            externals[includer] += 1
    if graph.is_reverse:
        return
    # A cut graph still shows all that its root includes. Only maps do not mark their cuts.
    for position, file in enumerate(d.files if graph.labels else d.files[:1]):
        if file and (position == 0 or position not in graph.cut):
            facts.complete.setdefault(file, d.evidence)
    if not graph.labels:
        facts.external_counts[d.root] = externals[d.root]


def _claim_recovered_edges(facts: GraphFacts, maps: list[Drawn]) -> None:
    recovered = recover_edges(maps)
    for includer, included in sorted(recovered.edges):
        is_doubtful = (includer, included) not in recovered.proven
        if includer not in facts.complete:
            facts.claim(includer, DrawnInclude(Resolved(included, False, True), "map", is_doubtful))
    facts.estimated |= {includer for includer, _ in recovered.unlikely}
    forward = [m for m in maps if not m.graph.is_reverse]
    parents = {file for m in forward for file in m.shown}
    if len(forward) > len(parents) / 2:  # Then a file without a map includes nothing.
        parents = {m.root for m in forward}
    for m in forward:
        if m.root not in facts.complete:
            facts.complete[m.root] = "map"
            facts.external_counts[m.root] = external_count(m, recovered.edges, parents)
            if not m.graph.numbers:
                facts.estimated.add(m.root)


def _judge_completeness(facts: GraphFacts, drawn: list[Drawn], files: list[str]) -> None:
    """Decides for which files the graphs show every include, and which graphs were truncated."""
    edges = [(a, b) for a, claims in facts.claims.items() for b, outside in claims if not outside]
    closures = {
        False: IncludeGraph(files, edges),
        True: IncludeGraph(files, [(b, a) for a, b in edges]),
    }
    explained, cut_sizes = set(), []
    largest = max(len(d.files) for d in drawn)
    for number, d in enumerate(drawn):
        closure = closures[d.graph.is_reverse]
        reach, shown = closure.reach[closure.index[d.root]], closure.bitmap(d.shown)
        if shown <= reach:
            explained.add(number)
        # Maps do not mark their cuts.
        is_full = len(d.files) == largest == DEFAULT_NODE_LIMIT
        is_short = shown < reach and not d.graph.labels and not _has_unlinked_files(d, facts)
        if d.graph.cut or is_short or (is_full and not d.graph.labels):
            cut_sizes.append(len(d.files))
    limit = min(cut_sizes, default=None)
    forward = [(n, d) for n, d in enumerate(drawn) if not d.graph.is_reverse]
    reverse = [d for d in drawn if d.graph.is_reverse]
    is_whole = len(explained) >= _NEARLY_ALL * len(drawn) and _has_nested_graphs(drawn)

    for number, d in forward:
        is_uncut = not d.graph.cut if d.graph.labels else limit is None or len(d.files) < limit
        rows = [row for row, file in zip(d.graph.rows or (), d.files, strict=False) if file]
        may_be_cut = bool(d.graph.cut) or (not is_uncut and (is_whole or len(d.files) == largest))
        depth = max(rows) if rows and d.graph.edges is None else None
        facts.own.setdefault(d.root, OwnGraph(d.shown, depth, not may_be_cut))
        if is_uncut and d.graph.edges is not None:
            for file in d.shown:
                facts.complete.setdefault(file, d.evidence)
        elif is_uncut and is_whole and number in explained:
            for file in d.shown - facts.claims.keys():
                facts.complete.setdefault(file, d.evidence)

    included = {file for _, d in forward for file in d.files[1:] if file}
    roots = {d.root for d in reverse}
    if is_whole and reverse and len(included & roots) >= _NEARLY_ALL * len(included):
        includers = {file for d in reverse for file in d.files[1:] if file}
        # With included-by graphs alone, any cut means that some header may have no graph.
        if forward or limit is None:
            for file in set(files) - includers if forward else files:
                if file in included or file in roots or file in includers:
                    facts.complete.setdefault(file, reverse[0].evidence)
                    if not forward:
                        facts.external_counts[file] = None
    if is_whole and cut_sizes:
        message = f"Doxygen cut {counted(len(cut_sizes), 'graph')}, from {limit} nodes on."
        facts.diagnostics.append(Diagnostic("cut_graphs", None, message))


def _has_unlinked_files(d: Drawn, facts: GraphFacts) -> bool:
    """An include that was resolved by name is an external box in a map."""
    return any(
        claim.target.is_inferred and claim.evidence != "map"
        for file in d.shown
        for claim in facts.claims.get(file, {}).values()
    )


def _has_nested_graphs(drawn: list[Drawn]) -> bool:
    """Whether these are a site's graphs, and not a few picked from it."""
    roots = {d.root for d in drawn}
    return any(file in roots for d in drawn for file in d.files[1:])
