"""What each compilation of a translation unit costs the build."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.figures.sizes import LOADING, Compilation, SizedGraph
from doxtrend.pipeline.figures.step import TABLES
from doxtrend.pipeline.model.graph import Integers, members
from doxtrend.pipeline.store.scope import ScopedRelease


class Charge(NamedTuple):
    """A part of a compilation's cost, which is due again when a file in `reach` changes."""

    unit: int
    target: str
    reach: BitMap
    files: int
    lines: int
    bytes: int


def uneven_charges(sized: SizedGraph, lines: Integers) -> list[Charge]:
    """Returns the charges of the units that are compiled twice or with a precompiled header."""
    return [
        charge
        for unit in sized.uneven_units
        for compilation in sized.compilations[unit]
        for charge in _charges(sized, lines, unit, compilation)
    ]


def _charges(sized: SizedGraph, lines: Integers, unit: int, one: Compilation) -> Iterator[Charge]:
    def amounts(reach: BitMap) -> Integers:
        own = members(reach)
        size = sized.code_bytes[own].sum() + sized.system_bytes_of(reach, one.language)
        return np.array([(own < sized.files).sum(), lines[own].sum(), size])

    def charge(reach: BitMap, amount: "np.typing.NDArray[np.number]") -> Charge:
        own = reach & BitMap(range(sized.files))
        return Charge(unit, one.target, own, *np.rint(amount).astype(int).tolist())

    reach = sized.reach_of(unit, one)
    if one.header is None:
        yield charge(reach, one.times * amounts(reach))
        return
    loaded = reach & sized.graph.reach[one.header]
    of_header = amounts(loaded)
    yield charge(reach, one.times * (amounts(reach) - (1 - LOADING) * of_header))
    yield charge(loaded, of_header / one.sharers)


def unit_sizes(sized: SizedGraph, units: pl.DataFrame, charges: list[Charge]) -> pl.DataFrame:
    """Turns what each unit reads into what it costs in all of its targets."""
    times = [sum(one.times for one in some) for some in sized.compilations.values()]
    paths = [sized.graph.paths[unit] for unit in sized.compilations]
    counts = pl.DataFrame([paths, times], {"path": pl.String, "compilations": pl.Int64})
    sums = _frame(sized, charges).group_by("path").agg(pl.col("files", "lines", "bytes").sum())
    counted = units.join(counts, on="path", how="left", maintain_order="left")
    counted = counted.with_columns(pl.col("compilations").fill_null(1))
    return counted.update(sums, on="path", maintain_order="left")


def target_units(
    release: ScopedRelease, sized: SizedGraph, units: pl.DataFrame, charges: list[Charge]
) -> pl.DataFrame:
    """Returns what each unit reads in each of its targets."""
    is_same_code = dict(release.tables["unit_targets"]["path", "is_same_code"].rows())
    sizes = dict(units["path", "bytes"].rows())
    rows = [
        (path, one.target, one.times, is_same_code.get(path), sizes[path])
        for unit, compilations in sized.compilations.items()
        for path in [sized.graph.paths[unit]]
        for one in compilations
    ]
    charged = _frame(sized, charges).group_by("path", "target").agg(pl.col("bytes").sum())
    return TABLES["target_units"].frame(rows).update(charged, on=["path", "target"])


def _frame(sized: SizedGraph, charges: list[Charge]) -> pl.DataFrame:
    rows = [(sized.graph.paths[one.unit], one.target, *one[3:]) for one in charges]
    schema = {"path": pl.String, "target": pl.String} | dict.fromkeys(Charge._fields[3:], pl.Int64)
    return pl.DataFrame(rows, schema, orient="row")
