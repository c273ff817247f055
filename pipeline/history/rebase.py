"""A copy of a stored release with the start of its paths replaced."""

import polars as pl

from doxtrend.pipeline.history.roots import Rebase
from doxtrend.pipeline.store.bundle import Bundle, Payload


def rebased(bundle: Bundle, rebase: Rebase) -> Payload:
    paths = {path: rebase.apply(path) for path in bundle.read("files", "path")["path"]}
    tables = {}
    for name in bundle.rows:
        table = bundle.read(name)
        columns = [pl.col(c).replace(paths) for c in ("path", "includer") if c in table]
        if "included" in table:
            is_external = pl.col("is_external") if "is_external" in table else pl.lit(False)
            included = pl.col("included")
            columns.append(pl.when(is_external).then(included).otherwise(included.replace(paths)))
        if "deepest_chain" in table:
            chain = pl.col("deepest_chain").cast(pl.List(pl.String))
            columns.append(chain.list.eval(pl.element().replace(paths)))
        tables[name] = table.with_columns(columns)
    return Payload.of(tables, bundle.facts)
