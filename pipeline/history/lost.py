"""What each header stopped bringing in. Only the differences are kept, never a closure."""

from collections.abc import Iterable

import polars as pl

from doxtrend.pipeline.analysis.graph import IncludeGraph
from doxtrend.pipeline.diagnostics import Diagnostic
from doxtrend.pipeline.history.edges import EdgeChanges
from doxtrend.pipeline.history.snapshot import Edge, Snapshot, file_name

MAX_LOST_ROWS = 1_000_000

LOST_SCHEMA = pl.Schema({"path": pl.String, "lost": pl.String, "is_external": pl.Boolean})
_EXTERNAL = "\0"  # Starts the node of an external, which may be named like a project file.


def lost_includes(
    new: Snapshot, survivors: Iterable[str], edges: EdgeChanges, externals: EdgeChanges
) -> tuple[pl.DataFrame, list[Diagnostic]]:
    if not edges.removed and not externals.removed:
        return LOST_SCHEMA.to_frame(), []
    old_edges = [*edges.kept, *edges.removed, *_marked(externals.kept | externals.removed)]
    new_edges = [*new.edges, *_marked(new.externals)]
    nodes = sorted({node for edge in (*old_edges, *new_edges) for node in edge} | set(new.files))
    before, after = IncludeGraph(nodes, old_edges), IncludeGraph(nodes, new_edges)
    unknown = after.bitmap(path for path, file in new.files.items() if file.evidence is None)
    unnamed = after.bitmap(path for path, file in new.files.items() if not file.are_externals_named)
    rows: list[tuple[str, str, bool]] = []
    for path in sorted(path for path in survivors if new.files[path].kind == "header"):
        then, now = before.reach[before.index[path]], after.reach[after.index[path]]
        if then <= now or now.intersect(unknown):
            continue
        # A file that enters or leaves the documentation is still included.
        gained = {_identity(nodes[node]) for node in now - then}
        hides_externals = now.intersect(unnamed)
        for node in then - now:
            name, is_external = _identity(nodes[node])
            if (name, not is_external) not in gained and not (is_external and hides_externals):
                rows.append((path, nodes[node].removeprefix(_EXTERNAL), is_external))
        if len(rows) > MAX_LOST_ROWS:
            message = f"Headers lost over {MAX_LOST_ROWS:,} includes, so lost_includes lists none."
            return LOST_SCHEMA.to_frame(), [Diagnostic("too_many_lost_includes", None, message)]
    return pl.DataFrame(rows, LOST_SCHEMA, orient="row"), []


def _marked(externals: Iterable[Edge]) -> list[Edge]:
    return [(includer, _EXTERNAL + name) for includer, name in externals]


def _identity(node: str) -> tuple[str, bool]:
    return file_name(node.removeprefix(_EXTERNAL)), node.startswith(_EXTERNAL)
