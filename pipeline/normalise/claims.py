"""Turning observations into two long tables: what each kind of evidence covers, and claims."""

from dataclasses import dataclass

import polars as pl

from doxtrend.pipeline.cpp.directives import Condition
from doxtrend.pipeline.normalise.graphs import GraphFacts
from doxtrend.pipeline.normalise.resolver import Resolver
from doxtrend.pipeline.readers.observations import Observation

_COVERS = pl.Schema({"includer": pl.String, "evidence": pl.String})
_CLAIMS = pl.Schema(
    {
        "includer": pl.String,
        "included": pl.String,
        "is_external": pl.Boolean,
        "is_inferred": pl.Boolean,
        "evidence": pl.String,
        "is_doubtful": pl.Boolean,
        "condition": pl.Int8,
        "spelled": pl.String,
        "is_quoted": pl.Boolean,
        "line": pl.Int64,
        "compiler_takes": pl.Boolean,
        "pragma": pl.String,
    }
)


@dataclass
class Claims:
    covers: pl.DataFrame  # Each file and kind of evidence that lists all of its includes.
    includes: pl.DataFrame  # Each include as each kind of evidence has it.


def collect_claims(
    observations: list[Observation], paths: dict[str, str], graphs: GraphFacts, resolver: Resolver
) -> Claims:
    lists = [(paths[o.key], o) for o in observations if o.key in paths and o.includes is not None]
    # An empty list proves nothing where no file has one: Doxygen was told not to show includes.
    telling = {o.evidence for _, o in lists if o.includes or o.listing}
    covers = list(graphs.complete.items())
    rows: list[tuple[object, ...]] = []
    for path, o in lists:
        if o.evidence not in telling:
            continue
        covers.append((path, o.evidence))
        resolve = resolver.resolve_listed if o.listing else resolver.resolve
        rows += [
            (
                path,
                *resolve(path, i),
                o.evidence,
                i.condition >= Condition.IF,
                int(i.condition),
                i.spelled,
                i.is_quoted,
                i.line,
                i.compiler_takes,
                i.pragma,
            )
            for i in o.includes or ()
        ]
    rows += [
        (path, *drawn.target, drawn.evidence, drawn.is_doubtful, 0, None, None, None, None, None)
        for path, includes in graphs.claims.items()
        for drawn in includes.values()
    ]
    return Claims(
        pl.DataFrame(covers, _COVERS, orient="row").unique(maintain_order=True),
        pl.DataFrame(rows, _CLAIMS, orient="row"),
    )
