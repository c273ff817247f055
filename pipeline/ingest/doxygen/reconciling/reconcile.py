"""Choosing the most reliable evidence for each file, and noting what stays uncertain."""

from dataclasses import dataclass

import polars as pl

from doxtrend.pipeline.cpp.directives import Condition
from doxtrend.pipeline.ingest.doxygen.readers.registry import EVIDENCE, GRAPHS, PER_FILE
from doxtrend.pipeline.ingest.doxygen.reconciling.claims import Claims
from doxtrend.pipeline.model.diagnostics import SELF_INCLUDE, Diagnostic
from doxtrend.pipeline.text.wording import abridged

_EDGE = ("includer", "included", "is_external")
_evidence = pl.col("evidence")
_is_listing = _evidence == "listing"
_is_project = ~pl.col("is_external")
_is_unconditional = pl.col("condition") == Condition.NONE.value
_rank = _evidence.cast(pl.Enum(EVIDENCE))


@dataclass
class Reconciled:
    chosen: pl.DataFrame  # includer, evidence: for each file whose includes are all known.
    includes: pl.DataFrame
    inactive: pl.DataFrame
    diagnostics: list[Diagnostic]


def reconcile(claims: Claims, estimated: set[str], *, may_lack_macros: bool) -> Reconciled:
    """Chooses each file's includes. `estimated` are the files whose maps may lack one.

    With `may_lack_macros`, Doxygen may have taken branches that no compiler would.
    """
    chosen = claims.covers.sort(_rank).unique("includer", keep="first")
    is_self = _is_project & (pl.col("includer") == pl.col("included"))
    rows = claims.includes.join(chosen.rename({"evidence": "best"}), on="includer", how="left")
    # All graphs together stand for one witness, and so do their partial views of a file.
    is_best = (_evidence == pl.col("best")) | (
        _evidence.is_in(GRAPHS) & pl.col("best").is_in(GRAPHS)
    )
    taken = rows.filter(is_best | pl.col("best").is_null())
    mapped = claims.covers.filter(_evidence == "map", ~pl.col("includer").is_in(sorted(estimated)))
    taken = _settle_conditions(taken, rows.filter(_evidence == "map"), mapped)
    listed = rows.filter(_is_listing, ~is_self)
    unseen = _lacking(listed, taken)
    overlooked = _overlooked(unseen, taken.filter(~is_self), listed)
    taken = pl.concat([taken, overlooked])
    includes = (
        taken.filter(~is_self)
        .with_columns(is_inferred=pl.col("is_inferred") | pl.col("is_doubtful"))
        .sort(*_EDGE, "is_doubtful", "is_inferred", _rank)
        .unique(_EDGE, keep="first", maintain_order=True)
    )
    skipped = unseen.filter(~_is_unconditional)
    self_includers = taken.filter(is_self)["includer"].unique().sort()
    return Reconciled(
        chosen,
        _with_directives(includes, listed),
        skipped.select("includer", "included", "line", "is_external")
        .unique()
        .sort("includer", "line", "included"),
        [
            *(Diagnostic("self_include", path, SELF_INCLUDE) for path in self_includers),
            *_conflicts(rows.filter(~is_self), taken.filter(~is_self), claims.covers, estimated),
            *_undecided_branches(skipped, overlooked),
            *(_branches_no_compiler_takes(listed, skipped) if may_lack_macros else ()),
        ],
    )


def _lacking(these: pl.DataFrame, those: pl.DataFrame, *by: str) -> pl.DataFrame:
    return these.join(those, on=(*_EDGE, *by), how="anti").join(
        those, on=("includer", "spelled", *by), how="anti"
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


def _overlooked(unseen: pl.DataFrame, taken: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """Includes under no condition that Doxygen hid or lost, as it does after `@cond`.

    A listing that lacks a stated include is of another build, and adds nothing.
    """
    stated = taken.filter(pl.col("spelled").is_not_null() | (_is_project & ~pl.col("is_inferred")))
    of_other_build = _lacking(stated, listed)
    return unseen.filter(_is_unconditional).join(of_other_build, on="includer", how="anti")


def _with_directives(includes: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """Adds what only the listing tells. Of two directives, the less conditional one counts."""
    directives = (
        listed.sort("condition", "line")
        .unique(_EDGE, keep="first")
        .select(*_EDGE, "line", "pragma", "spelled", "is_quoted", is_conditional=~_is_unconditional)
    )
    return (
        includes.drop("line", "pragma")
        .join(directives, on=_EDGE, how="left", suffix="_listed", maintain_order="left")
        .with_columns(pl.coalesce(name, f"{name}_listed") for name in ("spelled", "is_quoted"))
    )


def _undecided_branches(skipped: pl.DataFrame, overlooked: pl.DataFrame) -> list[Diagnostic]:
    """Where Doxygen lost plain includes, it may have lost those under an `#if` too."""
    uncertain = skipped.filter(pl.col("condition") != Condition.NEVER.value)
    return _uncertain(
        uncertain.join(overlooked, on="includer", how="semi"),
        "Doxygen left out includes of this file, so it cannot tell if it would skip {}.",
    )


def _branches_no_compiler_takes(listed: pl.DataFrame, skipped: pl.DataFrame) -> list[Diagnostic]:
    directive = ("includer", "line")
    taken = listed.filter(~pl.col("compiler_takes"), pl.col("best") != "listing")
    return _uncertain(
        pl.concat(
            [skipped.filter("compiler_takes"), taken.join(skipped, on=directive, how="anti")]
        ),
        "A compiler takes another branch than Doxygen did for {}. Add __cplusplus to PREDEFINED.",
    )


def _uncertain(includes: pl.DataFrame, message: str) -> list[Diagnostic]:
    groups = includes.group_by("includer").agg(pl.col("included").unique().sort())
    return [
        Diagnostic("uncertain_includes", path, message.format(abridged(names)))
        for path, names in groups.iter_rows()
    ]


def _conflicts(
    rows: pl.DataFrame, taken: pl.DataFrame, covers: pl.DataFrame, estimated: set[str]
) -> list[Diagnostic]:
    """Stated includes that the chosen evidence lacks, and the reverse."""
    is_stated = ~pl.col("is_doubtful") & _is_unconditional
    is_linked = _is_project & ~pl.col("is_inferred")
    is_comparable = pl.col("spelled").is_not_null() | is_linked
    extra = _lacking(rows.filter(is_stated, is_comparable, pl.col("best").is_not_null()), taken)
    others = covers.filter((_evidence != "map") | ~pl.col("includer").is_in(sorted(estimated)))
    expected = (
        taken.filter(is_stated, pl.col("best").is_not_null())
        .filter(~_is_listing | (pl.col("best") == "listing"))  # Not what Doxygen overlooked.
        .drop("evidence")
        .join(others, on="includer")
        .filter(_evidence != pl.col("best"), _evidence.is_in(PER_FILE) | is_linked)
    )
    missing = _lacking(expected, rows, "evidence")
    found = []
    for frame, verb in ((extra, "also has"), (missing, "lacks")):
        groups = frame.group_by("includer", "best", "evidence").agg(
            pl.col("included").unique().sort()
        )
        for path, best, evidence, names in groups.sort("includer", "evidence").iter_rows():
            message = f"The {best} was used. The {evidence} {verb} {abridged(names)}."
            found.append(Diagnostic("evidence_conflict", path, message))
    return found
