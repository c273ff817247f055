"""Choosing the most reliable evidence for each file, and noting where kinds disagree."""

from dataclasses import dataclass

import polars as pl

from doxtrend.pipeline.diagnostics import Diagnostic
from doxtrend.pipeline.normalise.claims import Claims
from doxtrend.pipeline.readers.observations import Condition
from doxtrend.pipeline.text import some

# A listing outranks a map, which names no externals. A map still settles its `#if`s.
EVIDENCE = ("xml", "page", "dot", "svg", "listing", "map")

_EDGE = ("includer", "included", "is_external")
_evidence = pl.col("evidence")
_is_listing = _evidence == "listing"
_is_project = ~pl.col("is_external")
_rank = _evidence.cast(pl.Enum(EVIDENCE))


@dataclass
class Reconciled:
    chosen: pl.DataFrame  # includer, evidence: for each file whose includes are all known.
    includes: pl.DataFrame
    inactive: pl.DataFrame
    diagnostics: list[Diagnostic]


def reconcile(claims: Claims, estimated: set[str]) -> Reconciled:
    """`estimated` are the files whose maps may lack an include."""
    chosen = claims.covers.sort(_rank).unique("includer", keep="first")
    is_self = _is_project & (pl.col("includer") == pl.col("included"))
    rows = claims.includes.join(chosen.rename({"evidence": "best"}), on="includer", how="left")
    # All graphs together stand for one witness, and so do their partial views of a file.
    is_graph = _evidence.is_in(["dot", "svg", "map"])
    is_best = (_evidence == pl.col("best")) | (
        is_graph & pl.col("best").is_in(["dot", "svg", "map"])
    )
    taken = rows.filter(is_best | pl.col("best").is_null())
    mapped = claims.covers.filter(_evidence == "map", ~pl.col("includer").is_in(sorted(estimated)))
    taken = _settle_conditions(taken, rows.filter(_evidence == "map"), mapped)
    includes = (
        taken.filter(~is_self)
        .with_columns(is_inferred=pl.col("is_inferred") | pl.col("is_doubtful"))
        .sort(*_EDGE, "is_doubtful", "is_inferred", _rank)
        .unique(_EDGE, keep="first", maintain_order=True)
    )
    unseen = (
        rows.filter(_is_listing, ~is_self)
        .join(taken, on=_EDGE, how="anti")
        .join(taken, on=("includer", "spelled"), how="anti")
    )
    inactive = (
        unseen.filter(pl.col("condition") != Condition.NONE.value)
        .select("includer", "included", "line", "is_external")
        .unique()
        .sort("includer", "line", "included")
    )
    message = "It includes itself, or a system header of its own name. That is no edge."
    self_includers = taken.filter(is_self)["includer"].unique().sort()
    return Reconciled(
        chosen,
        includes.select(*_EDGE, "evidence", "is_inferred", "is_doubtful"),
        inactive,
        [Diagnostic("self_include", path, message) for path in self_includers]
        + _conflicts(rows.filter(~is_self), taken.filter(~is_self), claims.covers, estimated),
    )


def _settle_conditions(
    taken: pl.DataFrame, drawn: pl.DataFrame, mapped: pl.DataFrame
) -> pl.DataFrame:
    """A listing does not tell which `#if` Doxygen took, but the file's map does."""
    can_settle = (
        _is_listing & _is_project & ~pl.col("is_inferred") & pl.col("is_doubtful")
    ) & pl.col("includer").is_in(mapped["includer"].implode())
    taken = taken.filter(pl.col("condition") != Condition.NEVER.value)
    confirmed = taken.filter(can_settle).join(drawn, on=_EDGE, how="semi")
    return pl.concat([taken.filter(~can_settle), confirmed.with_columns(is_doubtful=False)])


def _conflicts(
    rows: pl.DataFrame, taken: pl.DataFrame, covers: pl.DataFrame, estimated: set[str]
) -> list[Diagnostic]:
    """Stated includes that the chosen evidence lacks, and the reverse."""
    is_stated = ~pl.col("is_doubtful") & (pl.col("condition") == Condition.NONE.value)
    is_comparable = pl.col("spelled").is_not_null() | (_is_project & ~pl.col("is_inferred"))

    def lacking(these: pl.DataFrame, those: pl.DataFrame, *by: str) -> pl.DataFrame:
        return these.join(those, on=(*_EDGE, *by), how="anti").join(
            those, on=("includer", "spelled", *by), how="anti"
        )

    extra = lacking(rows.filter(is_stated, is_comparable, pl.col("best").is_not_null()), taken)
    others = covers.filter((_evidence != "map") | ~pl.col("includer").is_in(sorted(estimated)))
    expected = (
        taken.filter(is_stated, pl.col("best").is_not_null())
        .drop("evidence")
        .join(others, on="includer")
        .filter(_evidence != pl.col("best"))
        .filter(
            _evidence.is_in(["xml", "page", "listing"]) | (_is_project & ~pl.col("is_inferred"))
        )
    )
    missing = lacking(expected, rows, "evidence")
    found = []
    for frame, verb in ((extra, "also has"), (missing, "lacks")):
        groups = frame.group_by("includer", "best", "evidence").agg(
            pl.col("included").unique().sort()
        )
        for path, best, evidence, names in groups.sort("includer", "evidence").iter_rows():
            message = f"The {best} was used. The {evidence} {verb} {some(names)}."
            found.append(Diagnostic("evidence_conflict", path, message))
    return found
