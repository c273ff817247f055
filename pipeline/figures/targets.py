"""The targets of a release, with their units and what these read."""

import polars as pl

from doxtrend.pipeline.cpp.dialects import CPP, C
from doxtrend.pipeline.figures.sizes import SizedGraph
from doxtrend.pipeline.figures.step import UNIT_TARGETS
from doxtrend.pipeline.model.graph import members
from doxtrend.pipeline.store.scope import ScopedRelease


def target_tables(
    release: ScopedRelease, sized: SizedGraph, units: pl.DataFrame, *, has_bytes: bool
) -> dict[str, pl.DataFrame]:
    """`units` has the `path` and `bytes` of each. One that no build names goes by its language."""
    named = dict(release.tables["unit_targets"].group_by("path").agg("target").rows())
    rows = []
    for path, size in units.select("path", "bytes").rows():
        unit = sized.graph.index[path]
        for target in named.get(path) or [C if sized.is_c[unit] else CPP]:
            own = sized.target_graphs.get((unit, target))
            if own is None:
                rows.append((path, target, size))
            else:
                system = sized.system_bytes_of(own.reach, sized.languages[unit])
                rows.append(
                    (path, target, int(sized.code_bytes[members(own.reach)].sum()) + system)
                )
    sizes = pl.Series([size for _, _, size in rows], dtype=pl.Int64)
    table = (
        UNIT_TARGETS.frame(row[:2] for row in rows).with_columns(bytes=sizes).sort("target", "path")
    )
    summary = table.group_by("target", maintain_order=True).agg(
        units=pl.len().cast(pl.Int64),
        build_bytes=pl.col("bytes").sum() if has_bytes else pl.lit(None, pl.Int64),
    )
    return {"unit_targets": table, "target_summary": summary}
