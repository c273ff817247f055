"""The tables of one release. docs/metrics.md defines each figure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.figures.compilations import Charge, target_tables, uneven_charges, unit_sizes
from doxtrend.pipeline.figures.depth import (
    Depths,
    deepest_chain_without,
    deepest_chains,
    find_depths,
)
from doxtrend.pipeline.figures.directories import directory_summary
from doxtrend.pipeline.figures.savings import BYTES, COST, Savings, find_savings
from doxtrend.pipeline.figures.sizes import SizedGraph, expanded, reaching
from doxtrend.pipeline.figures.step import TABLES
from doxtrend.pipeline.model.graph import IncludeGraph, Integers, members
from doxtrend.pipeline.store.scope import ScopedRelease

_MOST_ARE_KNOWN = 0.5


@dataclass
class Analysis:
    tables: dict[str, pl.DataFrame]
    facts: dict[str, Any]


def analyse(release: ScopedRelease, sized: SizedGraph) -> Analysis:
    files, includes = release.tables["files"], release.tables["includes"]
    edges = includes.filter(~pl.col("is_external"))
    graph = IncludeGraph(files["path"].to_list(), edges.select("includer", "included").iter_rows())
    headers = files.filter(kind="header")
    headers = files if headers.is_empty() else headers
    counts_lines = headers["lines"].count() * 2 >= len(headers)
    lines = sized.padded(files["lines"].fill_null(0).to_numpy())
    costs = lines if counts_lines else sized.padded(np.ones(len(files)))
    sizes = np.stack([costs, sized.code_bytes, lines])
    along_edges = expanded(sized.graph.reach, sizes)
    savings = find_savings(sized, sizes[:2], along_edges[:2])
    figures, reach = _figures(release, graph, sized, sizes, along_edges, savings)
    cost_unit = "lines" if counts_lines else "files"
    charges = uneven_charges(sized, lines)
    figures = _with_rebuilds_of(charges, figures, cost_unit)

    coverage = files["evidence"].count() / len(files)
    has_edges = coverage > 0 or len(edges) > 0
    # What a file brings in is unknown if the includes or the size of anything that it reaches are.
    is_sized = pl.col("is_listed") if counts_lines else pl.lit(True)
    figures = figures.with_columns(is_priced=pl.col("is_whole") & is_sized)
    has_bytes = has_edges and counts_lines and files["code_bytes"].count() > 0
    if release.has_kept_figures:
        figures = figures.update(release.tables["kept_figures"], on="path")
    units = figures.filter("is_unit").select(
        "path",
        files=pl.col("transitive_includes") + 1,
        lines="expanded_lines",
        bytes="expanded_bytes",
    )
    units = unit_sizes(sized, units, charges)
    facts = {
        "cost_unit": cost_unit,
        "coverage": coverage,
        "is_exact": bool(files["is_certain"].all()),
        "build_cost": int(units[cost_unit].sum()) if has_edges else None,
        "build_bytes": int(units["bytes"].sum()) if has_bytes else None,
        "unweighed_units": _unweighed_units(sized) if has_bytes else None,
    }
    if release.has_kept_figures:
        facts["build_cost"] = release.facts["kept_figures"]["build_cost"]
    tables = {
        "include_depth": _include_depth(figures),
        "header_impact": _header_impact(figures, facts),
        **_costs(sized, savings, figures, facts),
        "directory_summary": _directories(figures, units, reach, facts),
        "unit_sizes": units,
        **target_tables(release, sized, units, charges, has_bytes=facts["build_bytes"] is not None),
        "untaken_includes": release.tables["untaken_includes"]
        .filter(pl.col("target").is_null())
        .drop("target"),
        "cycle_members": _cycles(graph),
    }
    return Analysis(tables, facts)


def _unweighed_units(sized: SizedGraph) -> int:
    unweighed = BitMap(range(sized.files + sized.weighed, len(sized.graph)))
    return sum(sized.reach[unit].intersect(unweighed) for unit in np.flatnonzero(sized.units))


def _figures(
    release: ScopedRelease,
    graph: IncludeGraph,
    sized: SizedGraph,
    sizes: Integers,
    along_edges: Integers,
    savings: Savings,
) -> tuple[pl.DataFrame, list[BitMap]]:
    """Returns the figures of each file as if all evidence were there, and its reach."""
    files, size = release.tables["files"], len(graph)

    def reaches_none(condition: pl.Expr, reach: list[BitMap]) -> "np.typing.NDArray[np.bool_]":
        avoided = graph.bitmap(files.filter(condition)["path"])
        return np.array([not reached.intersect(avoided) for reached in reach])

    every_file = BitMap(range(size))
    own_reach = list(graph.reach) if sized.unit_graphs else graph.reach
    for unit, own in sized.unit_graphs.items():
        own_reach[unit] = own.reach & every_file
    is_exact = reaches_none(~pl.col("is_certain"), own_reach)
    depths = find_depths(graph)
    reach, depth = _with_own_graphs(release, graph, own_reach, is_exact, depths.depth)
    cost, code, lines = along_edges[:, :size] if reach is graph.reach else expanded(reach, sizes)
    all_bytes = code + sized.own_system_bytes[:size]
    undecided = release.tables["includes"].filter("is_doubtful", ~pl.col("is_external"))
    is_exact[members(graph.bitmap(undecided["includer"]))] = False
    ones = np.ones(size, dtype=np.int64)
    (includers,) = reaching(reach, ones[None], np.arange(size))
    due = np.stack([ones, cost, all_bytes])
    due[1:, sized.uneven_units] = 0  # Their charges are added later.
    of_units = reaching(reach, due, np.flatnonzero(sized.units))
    ends = graph.ends
    figures = files.with_columns(
        depth=depth,
        deepest_chain=deepest_chains(graph, depths),
        chain_depth=depths.depth,
        direct_includes=np.bincount(ends[:, 0], minlength=size),
        transitive_includes=np.array([len(reached) - 1 for reached in reach]),
        expanded_lines=lines,
        expanded_bytes=all_bytes,
        is_listed=reaches_none(pl.col("lines").is_null(), reach),
        is_whole=reaches_none(pl.col("evidence").is_null(), reach),
        is_exact=is_exact,
        direct_includers=np.bincount(ends[:, 1], minlength=size),
        transitive_includers=includers - 1,
        units=of_units[0],
        rebuild_cost=of_units[1],
        rebuild_bytes=of_units[2],
        added_cost=savings.nodes[COST, :size],
        added_bytes=savings.nodes[BYTES, :size],
    )
    return _with_own_chains(figures, sized, graph, depths), reach


def _with_rebuilds_of(charges: list[Charge], figures: pl.DataFrame, cost_unit: str) -> pl.DataFrame:
    sums = np.zeros((len(figures), 2), dtype=np.int64)
    for charge in charges:
        sums[members(charge.reach)] += getattr(charge, cost_unit), charge.bytes
    return figures.with_columns(
        pl.col("rebuild_cost") + sums[:, 0], pl.col("rebuild_bytes") + sums[:, 1]
    )


def _with_own_chains(
    figures: pl.DataFrame, sized: SizedGraph, graph: IncludeGraph, depths: Depths
) -> pl.DataFrame:
    """A unit's depth counts only the includes that it takes."""
    rows = [
        (graph.paths[unit], depth, depth, chain)
        for unit, own in sized.unit_graphs.items()
        for depth, chain in [deepest_chain_without(graph, depths, unit, own.untaken)]
    ]
    if not rows:
        return figures
    names = ("path", "depth", "chain_depth", "deepest_chain")
    figures = figures.cast({"deepest_chain": pl.List(pl.String)})
    chains = pl.DataFrame(rows, {name: figures.schema[name] for name in names}, orient="row")
    return figures.update(chains, on="path", maintain_order="left")


def _with_own_graphs(
    release: ScopedRelease,
    graph: IncludeGraph,
    reach: list[BitMap],
    is_exact: "np.typing.NDArray[np.bool_]",
    depth: Integers,
) -> tuple[list[BitMap], Integers]:
    """Where edges are missing below a file, its own graph still tells its reach and depth."""
    rows = release.tables["own_graphs"].iter_rows()
    inexact = {file: own for path, *own in rows if not is_exact[file := graph.index[path]]}
    if not inexact:
        return reach, depth
    reach, depth = list(reach), depth.copy()
    for file, (paths, drawn_depth, is_whole) in inexact.items():
        shown = graph.bitmap(paths)
        if drawn_depth and not shown <= reach[file]:
            depth[file] = max(depth[file], drawn_depth)
        reach[file] = shown if is_whole else shown | reach[file]
    return reach, depth


def _include_depth(figures: pl.DataFrame) -> pl.DataFrame:
    is_known = pl.col("evidence").is_not_null()
    has_some = is_known | (pl.col("transitive_includes") > 0)
    is_sized = has_some & pl.col("is_listed")
    return figures.select(
        "path",
        pl.when(has_some).then("depth"),
        pl.when(has_some & (pl.col("depth") == pl.col("chain_depth"))).then("deepest_chain"),
        pl.when(is_known).then("direct_includes"),
        "direct_external",
        pl.when(has_some).then("transitive_includes"),
        pl.when(is_sized).then("expanded_lines"),
        "is_exact",
        pl.when(is_sized & pl.col("code_bytes").is_not_null()).then("expanded_bytes"),
    )


def _header_impact(figures: pl.DataFrame, facts: dict[str, Any]) -> pl.DataFrame:
    counts = ("direct_includers", "transitive_includers", "units", "rebuild_cost", "rebuild_bytes")
    return figures.filter(kind="header").select(
        "path",
        *(_count(name, facts) for name in counts),
        _saving("added_cost", facts, pl.col("is_priced")),
        _saving("added_bytes", facts, pl.col("is_priced"), pl.col("code_bytes").is_not_null()),
        is_exact=facts["is_exact"],
    )


def _directories(
    figures: pl.DataFrame, units: pl.DataFrame, reach: list[BitMap], facts: dict[str, Any]
) -> pl.DataFrame:
    costs = units.select("path", "bytes", cost=facts["cost_unit"])
    files = figures.select("path", "is_unit").join(costs, "path", "left", maintain_order="left")
    files = files.fill_null(0)
    return directory_summary(files, reach).with_columns(
        *(pl.when(_is_measured(name, facts)).then(name) for name in ("build_bytes", "build_cost")),
        _count("rebuild_bytes", facts),
    )


def _costs(
    sized: SizedGraph, savings: Savings, figures: pl.DataFrame, facts: dict[str, Any]
) -> dict[str, pl.DataFrame]:
    ends = sized.graph.ends
    names = pl.concat([figures["path"], pl.Series(sized.externals, dtype=pl.String)])
    is_weighed = np.arange(len(names)) < sized.files + sized.weighed
    is_weighed[: sized.files] = figures["is_priced"].to_numpy()
    edges = pl.DataFrame(
        {
            "includer": names.gather(ends[:, 0]),
            "included": names.gather(ends[:, 1]),
            "is_external": ends[:, 1] >= sized.files,
            "is_weighed": is_weighed[ends[:, 1]],
            "units": figures["units"].gather(ends[:, 0]),
            "added_cost": savings.edges[COST],
            "added_bytes": savings.edges[BYTES],
        }
    )
    (units,) = reaching(sized.reach, sized.units[None], np.flatnonzero(sized.units))
    externals = pl.DataFrame(
        {
            "name": names,
            "is_weighed": is_weighed,
            "direct_includers": np.bincount(ends[:, 1], minlength=len(names)),
            "units": units,
            "bytes": sized.own_system_bytes,
            "added_bytes": savings.nodes[BYTES],
        }
    )[sized.files :]
    # What an external saves does not rest on the size of any project file.
    of_system = {**facts, "build_bytes": facts["build_cost"]}
    system_saving = _saving("added_bytes", of_system, pl.col("is_weighed"))
    return {
        "include_costs": edges.filter(~pl.col("is_external")).select(
            "includer",
            "included",
            *(_saving(name, facts, pl.col("is_weighed")) for name in ("added_cost", "added_bytes")),
        ),
        "external_costs": edges.filter("is_external")
        .select("includer", "included", _count("units", facts), system_saving)
        .sort("includer", "included"),
        "external_headers": externals.select(
            "name",
            "direct_includers",
            _count("units", facts),
            pl.when("is_weighed").then("bytes"),
            system_saving,
        ).sort("name"),
    }


def _is_measured(name: str, facts: dict[str, Any]) -> bool:
    return facts["build_bytes" if name.endswith("bytes") else "build_cost"] is not None


def _count(name: str, facts: dict[str, Any]) -> pl.Expr:
    """Makes a count of 0 NULL while some file's includes are unknown, since it is a lower bound."""
    is_telling = (pl.col(name) > 0) | (facts["coverage"] == 1)
    return pl.when(is_telling & _is_measured(name, facts)).then(name)


def _saving(name: str, facts: dict[str, Any], *conditions: pl.Expr) -> pl.Expr:
    """Makes a saving NULL if most edges are unknown, since every include would look essential."""
    is_telling = facts["coverage"] >= _MOST_ARE_KNOWN and _is_measured(name, facts)
    return pl.when(pl.lit(is_telling), *conditions).then(name)


def _cycles(graph: IncludeGraph) -> pl.DataFrame:
    cycles = sorted(files for files in graph.components if len(files) > 1)
    rows = [(number, graph.paths[file]) for number, files in enumerate(cycles, 1) for file in files]
    return TABLES["cycle_members"].frame(rows)
