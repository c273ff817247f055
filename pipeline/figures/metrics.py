"""The tables of one release. docs/metrics.md defines each figure."""

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.figures.compilations import Charge, target_units, uneven_charges, unit_sizes
from doxtrend.pipeline.figures.depth import (
    Depths,
    deepest_chain_without,
    deepest_chains,
    find_depths,
)
from doxtrend.pipeline.figures.savings import BYTES, COST, Savings, find_savings
from doxtrend.pipeline.figures.sizes import SizedGraph, expanded, reaching
from doxtrend.pipeline.figures.step import TABLES
from doxtrend.pipeline.model.components import with_parents
from doxtrend.pipeline.model.graph import Flags, IncludeGraph, Integers, members
from doxtrend.pipeline.steps.step import Made
from doxtrend.pipeline.store.scope import ScopedRelease

_MOST_ARE_KNOWN = 0.5

_FIGURES = ("files", "units", "build_bytes", "build_cost", "rebuild_bytes")


def analyse(release: ScopedRelease, sized: SizedGraph) -> Made:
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
    # If most includes are unknown, each known one would look essential.
    are_most_known = coverage >= _MOST_ARE_KNOWN
    figures = figures.with_columns(is_priced=pl.col("is_whole") & is_sized & are_most_known)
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
        "file_figures": figures.with_columns(
            pl.when("is_priced").then(name) for name in ("added_cost", "added_bytes")
        ).select(*TABLES["file_figures"].schema),
        **_costs(sized, savings, figures, are_most_known, has_bytes),
        "directory_summary": _directories(figures, units, reach, cost_unit),
        "unit_sizes": units,
        "target_units": target_units(release, sized, units, charges),
        "untaken_includes": release.tables["untaken_includes"]
        .filter(pl.col("target").is_null())
        .drop("target"),
        "cycle_members": _cycles(graph),
    }
    return Made(tables, facts=facts)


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

    def reaches_none(condition: pl.Expr, reach: list[BitMap]) -> Flags:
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
    due[1:, sized.uneven_units] = 0  # The charges of these units are added later.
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
    """Corrects the depth of each unit, which counts only the includes that it takes."""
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
    is_exact: Flags,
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


def _costs(
    sized: SizedGraph, savings: Savings, files: pl.DataFrame, are_most_known: bool, has_bytes: bool
) -> dict[str, pl.DataFrame]:
    """Returns what each include and each external adds to the build."""
    ends = sized.graph.ends
    names = pl.concat([files["path"], pl.Series(sized.externals, dtype=pl.String)])
    is_weighed = np.arange(len(names)) < sized.files + sized.weighed
    is_priced = is_weighed & are_most_known
    is_priced[: sized.files] = files["is_priced"].to_numpy()
    edges = pl.DataFrame(
        {
            "includer": names.gather(ends[:, 0]),
            "included": names.gather(ends[:, 1]),
            "units": files["units"].gather(ends[:, 0]),
            "added_cost": _where(is_priced[ends[:, 1]], savings.edges[COST]),
            "added_bytes": _where(is_priced[ends[:, 1]], savings.edges[BYTES]),
        }
    )
    is_external = ends[:, 1] >= sized.files
    inner = edges.filter(~is_external).with_columns(pl.when(has_bytes).then("added_bytes"))
    (units,) = reaching(sized.reach, sized.units[None], np.flatnonzero(sized.units))
    nodes = pl.DataFrame(
        {
            "name": names,
            "direct_includers": np.bincount(ends[:, 1], minlength=len(names)),
            "units": units,
            "bytes": _where(is_weighed, sized.own_system_bytes),
            "added_bytes": _where(is_priced, savings.nodes[BYTES]),
        }
    )
    return {
        "include_costs": inner,
        "external_costs": edges.filter(is_external),
        "external_headers": nodes[sized.files :],
    }


def _where(is_known: Flags, values: Integers) -> pl.Series:
    return pl.Series(values).set(pl.Series(~is_known), None)


def _cycles(graph: IncludeGraph) -> pl.DataFrame:
    cycles = sorted(files for files in graph.components if len(files) > 1)
    rows = [(number, graph.paths[file]) for number, files in enumerate(cycles, 1) for file in files]
    return TABLES["cycle_members"].frame(rows)


def _directories(
    files: pl.DataFrame, units: pl.DataFrame, reach: list[BitMap], cost_unit: str
) -> pl.DataFrame:
    """Sums what each directory, with all below it, costs the build."""
    costs = units.select("path", "bytes", cost=cost_unit)
    files = files.select("path", "is_unit").join(costs, "path", "left", maintain_order="left")
    folders = [path.rpartition("/")[0] for path in files["path"]]
    above = {folder: [".", *with_parents(folder)] for folder in set(folders)}
    names = sorted(set[str]().union(*above.values()))
    number = {name: n for n, name in enumerate(names)}
    levels = max(map(len, above.values()))
    # Each row has the directories of one file. The top folder fills the rest of the row.
    rows = {f: [number[n] for n in own] + [number["."]] * levels for f, own in above.items()}
    homes: Integers = np.array([rows[folder][:levels] for folder in folders])
    sums = np.zeros((len(_FIGURES), len(names)), dtype=np.int64)
    # An index that repeats adds only once, so a unit counts once for each directory.
    for file, (is_unit, size, cost) in enumerate(files["is_unit", "bytes", "cost"].iter_rows()):
        sums[0, homes[file]] += 1
        if is_unit:
            sums[1:4, homes[file]] += [[1], [size], [cost]]
            sums[4, homes[members(reach[file])]] += size
    return pl.DataFrame({"directory": names, **dict(zip(_FIGURES, sums, strict=True))})
