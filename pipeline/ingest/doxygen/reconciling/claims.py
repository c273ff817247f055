"""Turning observations into two long tables: what each kind of evidence covers, and claims."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from doxtrend.pipeline.cpp.directives import Condition
from doxtrend.pipeline.ingest.doxygen.readers.observations import ListedInclude, Observation
from doxtrend.pipeline.ingest.doxygen.reconciling.graphs import GraphFacts
from doxtrend.pipeline.ingest.doxygen.reconciling.resolver import Resolver
from doxtrend.pipeline.model.diagnostics import ambiguity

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
    possible: set[tuple[object, ...]]  # These are the rows of `possible_includes`.


def collect_claims(
    observations: list[Observation],
    paths: dict[str, str],
    graphs: GraphFacts,
    resolver: Resolver,
    *,
    may_be_cpp: bool,
) -> Claims:
    lists = [(paths[o.key], o) for o in observations if o.key in paths and o.includes is not None]
    # An empty list proves nothing where no file has one: Doxygen was told not to show includes.
    telling = {o.evidence for _, o in lists if o.includes or o.listing}
    covers = list(graphs.complete.items())
    rows: list[tuple[object, ...]] = []
    possible: set[tuple[object, ...]] = set()
    for path, o in lists:
        if o.evidence not in telling:
            continue
        covers.append((path, o.evidence))
        resolve = resolver.resolve_listed if o.listing else resolver.resolve
        has_modules = may_be_cpp and not path.endswith(".c")  # In C, `import kind;` is a variable.
        includes = [i for i in o.includes or () if has_modules or not i.is_module]
        possible.update(row for i in includes for row in _possible(path, i, resolver))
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
            for i in includes
        ]
    rows += [
        (path, *drawn.target, drawn.evidence, drawn.is_doubtful, 0, None, None, None, None, None)
        for path, includes in graphs.claims.items()
        for drawn in includes.values()
    ]
    return Claims(
        pl.DataFrame(covers, _COVERS, orient="row").unique(maintain_order=True),
        pl.DataFrame(rows, _CLAIMS, orient="row"),
        possible,
    )


def _possible(
    path: str, include: ListedInclude, resolver: Resolver
) -> Iterator[tuple[object, ...]]:
    if include.is_undecided:
        name, is_external, _ = resolver.resolve(path, include)
        cause = "its condition depends on the standard of the language, or on what is installed"
        yield path, name, is_external, include.line, include.spelled, cause
    if include.condition != Condition.NEVER:
        for other in resolver.candidates(path, include):
            yield path, other, False, include.line, include.spelled, ambiguity(include.spelled)
