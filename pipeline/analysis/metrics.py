"""The tables of one release. docs/metrics.md defines each figure."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.analysis.depth import deepest_chains, find_depths
from doxtrend.pipeline.analysis.graph import IncludeGraph, Integers, members
from doxtrend.pipeline.analysis.savings import find_savings
from doxtrend.pipeline.diagnostics import Diagnostic
from doxtrend.pipeline.normalise.release import Release
from doxtrend.pipeline.text import count, some


@dataclass
class Analysis:
    tables: dict[str, pl.DataFrame]
    cost_unit: str
    coverage: float
    is_exact: bool
    build_cost: int | None
    diagnostics: list[Diagnostic]


def analyse(release: Release) -> Analysis:
    files = release.files
    edges = release.includes.filter(~pl.col("is_external"))
    graph = IncludeGraph(files["path"].to_list(), edges.select("includer", "included").iter_rows())
    headers = files.filter(kind="header")
    headers = files if headers.is_empty() else headers
    cost_unit = "lines" if headers["lines"].count() * 2 >= len(headers) else "files"
    lines = files["lines"].fill_null(0).to_numpy()
    sizes = lines if cost_unit == "lines" else np.ones(len(graph), dtype=np.int64)
    units = files["is_unit"].to_numpy().astype(np.int64)
    coverage = files["evidence"].count() / len(files)

    uncertain = graph.bitmap(files.filter(~pl.col("is_certain"))["path"])
    unlisted = graph.bitmap(files.filter(pl.col("lines").is_null())["path"])
    is_exact = np.array([not reached.intersect(uncertain) for reached in graph.reach])
    depths = find_depths(graph)
    reach, depth = _with_own_graphs(release, graph, is_exact, depths.depth)
    expanded, totals = _accumulate(reach, sizes, units)
    is_exact[members(graph.bitmap(edges.filter("is_doubtful")["includer"]))] = False
    ends = np.array(graph.edges, dtype=np.int64).reshape(-1, 2)
    along_edges = expanded if reach is graph.reach else _accumulate(graph.reach, sizes, units)[0]
    savings = find_savings(graph, sizes, along_edges, units)

    facts = files.with_columns(
        depth=depth,
        deepest_chain=deepest_chains(graph, depths),
        chain_depth=depths.depth,
        direct_includes=np.bincount(ends[:, 0], minlength=len(graph)),
        transitive_includes=np.array([len(reached) - 1 for reached in reach]),
        expanded_lines=expanded if cost_unit == "lines" else _accumulate(reach, lines, units)[0],
        is_listed=np.array([not reached.intersect(unlisted) for reached in reach]),
        is_exact=is_exact,
        direct_includers=np.bincount(ends[:, 1], minlength=len(graph)),
        transitive_includers=totals[0] - 1,
        units=totals[1],
        rebuild_cost=totals[2],
        added_cost=savings.files,
    )
    has_edges = coverage > 0 or len(ends) > 0
    costs = pl.DataFrame(
        {
            "includer": files["path"].gather(ends[:, 0]),
            "included": files["path"].gather(ends[:, 1]),
            "added_cost": savings.edges,
        }
    )
    return Analysis(
        {
            "include_depth": _include_depth(facts),
            "header_impact": _header_impact(facts, coverage, has_edges, not uncertain),
            "include_costs": costs.with_columns(_saving(coverage)),
            "cycles": _cycles(graph),
        },
        cost_unit,
        coverage,
        is_exact=not uncertain,
        build_cost=int(expanded @ units) if has_edges else None,
        diagnostics=_missing_listings(files, cost_unit) if has_edges else [],
    )


def _with_own_graphs(
    release: Release, graph: IncludeGraph, is_exact: "np.typing.NDArray[np.bool_]", depth: Integers
) -> tuple[list[BitMap], Integers]:
    """Where edges are missing below a file, its own graph still tells its reach and depth."""
    inexact = {n: own for p, own in release.own_graphs.items() if not is_exact[n := graph.index[p]]}
    if not inexact:
        return graph.reach, depth
    reach, depth = list(graph.reach), depth.copy()
    for file, own in inexact.items():
        shown = graph.bitmap(own.reach)
        if own.depth and not shown <= reach[file]:
            depth[file] = max(depth[file], own.depth)
        reach[file] = shown if own.is_whole else shown | reach[file]
    return reach, depth


def _accumulate(reach: list[BitMap], sizes: Integers, units: Integers) -> tuple[Integers, Integers]:
    """Each file's expanded size; and how many files, units and size of units reach each file."""
    expanded = np.zeros(len(reach), dtype=np.int64)
    files, reaching_units, cost = totals = np.zeros((3, len(reach)), dtype=np.int64)
    for file, (reached, is_unit) in enumerate(zip(reach, units.tolist(), strict=True)):
        targets = members(reached).astype(np.intp)
        expanded[file] = size = sizes[targets].sum()
        files[targets] += 1
        if is_unit:
            reaching_units[targets] += 1
            cost[targets] += size
    return expanded, totals


def _include_depth(facts: pl.DataFrame) -> pl.DataFrame:
    is_known = pl.col("evidence").is_not_null()
    has_some = is_known | (pl.col("transitive_includes") > 0)
    return facts.select(
        "path",
        pl.when(has_some).then("depth"),
        pl.when(has_some & (pl.col("depth") == pl.col("chain_depth"))).then("deepest_chain"),
        pl.when(is_known).then("direct_includes"),
        "direct_external",
        pl.when(has_some).then("transitive_includes"),
        pl.when(has_some & pl.col("is_listed")).then("expanded_lines"),
        "is_exact",
    )


def _header_impact(
    facts: pl.DataFrame, coverage: float, has_edges: bool, is_exact: bool
) -> pl.DataFrame:
    """While some file's includes are unknown, a count is a lower bound and none is unknown."""
    counts = ("direct_includers", "transitive_includers", "units", "rebuild_cost")
    return facts.filter(kind="header").select(
        "path",
        *(pl.when(((pl.col(c) > 0) | (coverage == 1)) & has_edges).then(c) for c in counts),
        _saving(coverage),
        is_exact=is_exact,
    )


def _saving(coverage: float) -> pl.Expr:
    """With most edges unknown, nearly every include would look like the only route."""
    return pl.when(pl.lit(coverage >= 0.5)).then("added_cost")


def _cycles(graph: IncludeGraph) -> pl.DataFrame:
    cycles = sorted(files for files in graph.components if len(files) > 1)
    rows = [(number, graph.paths[file]) for number, files in enumerate(cycles, 1) for file in files]
    return pl.DataFrame(rows, {"cycle_id": pl.Int64, "path": pl.String}, orient="row")


def _missing_listings(files: pl.DataFrame, cost_unit: str) -> list[Diagnostic]:
    unlisted = files.filter(pl.col("lines").is_null())["path"].to_list()
    if not unlisted:
        return []
    effect = "they add nothing to costs" if cost_unit == "lines" else "costs count files"
    message = (
        f"No listing for {count(len(unlisted), 'file')} ({some(unlisted)}), so {effect}."
        " SOURCE_BROWSER = YES in the Doxyfile adds them."
    )
    return [Diagnostic("missing_listings", None, message)]
