"""What each header stopped bringing in. SQL would need each closure whole, and bitmaps do not."""

from collections.abc import Iterator
from itertools import islice

import polars as pl

from doxtrend.pipeline.database.connection import Connection, Row, add_diagnostic, rows, sql_text
from doxtrend.pipeline.history.step import TABLES
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.graph import EXTERNAL, IncludeGraph
from doxtrend.pipeline.model.languages import file_name

MAX_LOST_ROWS = 1_000_000


def find_lost_includes(connection: Connection) -> pl.DataFrame:
    """Returns the rows for the releases that are being added. One with too many gets a warning."""
    found = []
    for step in rows(connection, sql_text("tables", "lost_includes")):
        key, lost = (step["project"], step["release"]), list(islice(_lost(step), MAX_LOST_ROWS + 1))
        if len(lost) > MAX_LOST_ROWS:
            message = f"Headers lost over {MAX_LOST_ROWS:,} includes, so lost_includes lists none."
            add_diagnostic(connection, key, Diagnostic("too_many_lost_includes", None, message))
        else:
            found += [(*key, *row) for row in lost]
    return pl.DataFrame(found, TABLES["lost_includes"].full_schema, orient="row")


def _lost(step: Row) -> Iterator[tuple[str, str, bool]]:
    old, new = ((step[f"{s}_includers"] or [], step[f"{s}_nodes"] or []) for s in ("old", "new"))
    nodes = sorted({*step["paths"], *old[0], *old[1], *new[1]})
    before, after = (IncludeGraph(nodes, zip(*side, strict=True)) for side in (old, new))
    unknown, unnamed = (after.bitmap(step[name] or ()) for name in ("unknown", "unnamed"))
    for path in sorted(step["surviving_headers"] or ()):
        then, now = before.reach[before.index[path]], after.reach[after.index[path]]
        if then <= now or now.intersect(unknown):
            continue
        # A file that enters or leaves the documentation is still included.
        gained = {_identity(nodes[node]) for node in now - then}
        hides_externals = now.intersect(unnamed)
        for node in then - now:
            name, is_external = _identity(nodes[node])
            if (name, not is_external) not in gained and not (is_external and hides_externals):
                yield path, nodes[node].removeprefix(EXTERNAL), is_external


def _identity(node: str) -> tuple[str, bool]:
    return file_name(node.removeprefix(EXTERNAL)), node.startswith(EXTERNAL)
