"""Turning observations into two long tables: what each kind of evidence covers, and claims."""

from dataclasses import dataclass

import polars as pl

from doxtrend.pipeline.normalise.graphs import GraphFacts
from doxtrend.pipeline.normalise.resolver import Resolver
from doxtrend.pipeline.readers.observations import Condition, Observation

_COVERS = pl.Schema({"includer": pl.String, "evidence": pl.String})
_CLAIMS = pl.Schema(
    {
        "includer": pl.String,
        "included": pl.String,
        "is_external": pl.Boolean,
        "is_inferred": pl.Boolean,
        "evidence": pl.String,
        "is_doubtful": pl.Boolean,
        "spelled": pl.String,
        "line": pl.Int64,
        "condition": pl.Int8,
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
    # An empty list proves nothing where no file has one, or where the listing plainly differs:
    # Doxygen was told not to show includes, or did not preprocess the file.
    telling = {o.evidence for _, o in lists if o.includes} | {"listing"}
    plainly_including = {
        path
        for path, o in lists
        if o.listing and any(i.condition == Condition.NONE for i in o.includes or ())
    }
    covers = list(graphs.complete.items())
    rows: list[tuple[object, ...]] = []
    for path, o in lists:
        if o.evidence not in telling or (not o.includes and path in plainly_including):
            continue
        covers.append((path, o.evidence))
        resolve = resolver.resolve_listed if o.evidence == "listing" else resolver.resolve
        for spelled, key, is_quoted, line, condition in o.includes or ():
            target = resolve(path, spelled, key, is_quoted)
            is_doubtful = condition >= Condition.IF
            rows.append((path, *target, o.evidence, is_doubtful, spelled, line, int(condition)))
    rows += [
        (path, *claim.target, claim.evidence, claim.is_doubtful, None, None, 0)
        for path, claims in graphs.claims.items()
        for claim in claims.values()
    ]
    return Claims(
        pl.DataFrame(covers, _COVERS, orient="row").unique(maintain_order=True),
        pl.DataFrame(rows, _CLAIMS, orient="row"),
    )
