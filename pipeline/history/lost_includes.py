"""What each header stopped bringing in. SQL would need each closure whole, and bitmaps do not."""

from collections.abc import Iterator

import polars as pl

from doxtrend.pipeline.database.connection import Connection, Row, sql_text
from doxtrend.pipeline.history.step import TABLES
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.graph import EXTERNAL, IncludeGraph
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.release import diagnostics_table, keyed
from doxtrend.pipeline.model.release_key import ReleaseKey

MAX_LOST_ROWS = 1_000_000


def find_lost_includes(connection: Connection) -> dict[str, pl.DataFrame]:
    """The rows for `lost_includes` and for `diagnostics`, of the releases that are being added."""
    result = connection.execute(sql_text("tables", "lost_includes"))
    names = [column[0] for column in result.description]
    found = [_tables(ReleaseKey("", ""), [], [])]
    while values := result.fetchone():
        step = dict(zip(names, values, strict=True))
        rows, findings = [], []
        for row in _lost(step):
            rows.append(row)
            if len(rows) > MAX_LOST_ROWS:
                message = (
                    f"Headers lost over {MAX_LOST_ROWS:,} includes, so lost_includes lists none."
                )
                rows, findings = [], [Diagnostic("too_many_lost_includes", None, message)]
                break
        found.append(_tables(ReleaseKey(step["project"], step["release"]), rows, findings))
    return {name: pl.concat(tables[name] for tables in found) for name in found[0]}


def _tables(
    key: ReleaseKey, rows: list[tuple[str, str, bool]], findings: list[Diagnostic]
) -> dict[str, pl.DataFrame]:
    lost = TABLES["lost_includes"].frame(rows)
    return keyed(key, {"lost_includes": lost, "diagnostics": diagnostics_table(findings)})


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
