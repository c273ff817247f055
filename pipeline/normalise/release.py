"""From the observations of one release to its files and includes, within the project's scope."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import pathspec
import polars as pl

from doxtrend.pipeline.diagnostics import Diagnostic
from doxtrend.pipeline.errors import InputError
from doxtrend.pipeline.normalise.catalogue import Catalogue, build_catalogue
from doxtrend.pipeline.normalise.claims import collect_claims
from doxtrend.pipeline.normalise.graphs import GraphFacts, OwnGraph, read_graphs
from doxtrend.pipeline.normalise.reconcile import EVIDENCE, Reconciled, reconcile
from doxtrend.pipeline.normalise.resolver import Resolver
from doxtrend.pipeline.readers.batch import Batch
from doxtrend.pipeline.readers.names import is_source
from doxtrend.pipeline.readers.observations import Listing
from doxtrend.pipeline.settings import Scope
from doxtrend.pipeline.text import count, some

SETTINGS_TO_TURN_ON = (
    "Set SHOW_INCLUDE_FILES = YES, ENABLE_PREPROCESSING = YES, EXTRACT_ALL = YES and"
    " SOURCE_BROWSER = YES in the Doxyfile, or GENERATE_XML = YES."
)


@dataclass
class Release:
    files: pl.DataFrame  # Sorted by path.
    includes: pl.DataFrame
    inactive: pl.DataFrame
    listings: dict[str, Listing]
    own_graphs: dict[str, OwnGraph]
    evidence: list[str]
    doxygen_version: str | None
    root: list[str]
    is_root_stripped: bool
    diagnostics: list[Diagnostic]


def normalise(batch: Batch, scope: Scope) -> Release:
    catalogue = build_catalogue(batch, scope.strip_prefix)
    observations = [o for o in batch.observations if o.key in catalogue.paths]
    if all(o.evidence == "index" for o in observations):
        damage = "".join(f" {d.path}: {d.message}" for d in batch.diagnostics[:1]).rstrip(".")
        raise InputError(
            "it has no readable Doxygen output for a C or C++ file."
            + (damage or " Set SHOW_FILES = YES and EXTRACT_ALL = YES in the Doxyfile")
        )
    paths = _in_scope(catalogue, scope)
    resolver = Resolver(catalogue, _commonest(o.project for o in observations))
    graphs = read_graphs(observations, catalogue.paths, resolver)
    claims = collect_claims(observations, catalogue.paths, graphs, resolver)
    reconciled = reconcile(claims, graphs.estimated)
    listings: dict[str, Listing] = {}
    # HTML before XML: it is what most releases have, and both show the same lines.
    for o in sorted(observations, key=lambda o: o.member.endswith(".xml")):
        if o.listing and (path := catalogue.paths[o.key or ""]) in paths:
            listings.setdefault(path, o.listing)
    includes = _scoped(reconciled.includes, paths)
    files = _files(paths, catalogue, scope, listings, reconciled, graphs)
    about_files = [*catalogue.diagnostics, *resolver.ambiguities.values(), *reconciled.diagnostics]
    return Release(
        files,
        includes,
        _scoped(reconciled.inactive, paths),
        listings,
        {path: own for path, own in graphs.own.items() if paths >= own.reach},
        [kind for kind in EVIDENCE if any(o.evidence == kind for o in observations)],
        _commonest(o.version for o in observations),
        catalogue.root,
        catalogue.is_root_stripped,
        [*batch.diagnostics, *graphs.diagnostics, *_gaps(files, includes)]
        + [d for d in about_files if d.path in paths],
    )


def _commonest(values: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, values))
    return max(sorted(counts), key=counts.__getitem__, default=None)


def _matching(patterns: list[str], catalogue: Catalogue) -> set[str]:
    """A stripped root's last folders may come back (history/roots.py), so globs may name them."""
    spec = pathspec.GitIgnoreSpec.from_lines(patterns)
    paths = set(catalogue.paths.values())
    matched = set(spec.match_files(paths)) if patterns else set()
    root = catalogue.root if catalogue.is_root_stripped else []
    anchored = [p for p in patterns if "/" in p.rstrip("/") and not p.startswith(("*", "!"))]
    for start in range(len(root) if anchored else 0):
        prefix = "/".join(root[start:]) + "/"
        spec = pathspec.GitIgnoreSpec.from_lines(anchored)
        matched |= {path for path in paths if spec.match_file(prefix + path)}
    return matched


def _in_scope(catalogue: Catalogue, scope: Scope) -> set[str]:
    paths = _matching(scope.include, catalogue) if scope.include else set(catalogue.paths.values())
    paths -= _matching(scope.exclude, catalogue)
    if not paths:
        examples = some(sorted(catalogue.paths.values()))
        raise InputError(f"the settings `include` and `exclude` leave none of {examples}")
    return paths


def _scoped(includes: pl.DataFrame, paths: set[str]) -> pl.DataFrame:
    """A file outside the scope includes nothing, and is an external to those inside."""
    inside = pl.Series(sorted(paths)).implode()
    is_external = pl.col("is_external") | ~pl.col("included").is_in(inside)
    key = [name for name in ("includer", "included", "is_external", "line") if name in includes]
    return (
        includes.filter(pl.col("includer").is_in(inside))
        .with_columns(is_external=is_external)
        .unique(key, keep="first", maintain_order=True)
    )


def _files(
    paths: set[str],
    catalogue: Catalogue,
    scope: Scope,
    listings: dict[str, Listing],
    reconciled: Reconciled,
    graphs: GraphFacts,
) -> pl.DataFrame:
    sources = set(filter(is_source, paths))
    if not scope.units:
        units = paths if len(sources) * 10 < len(paths) else sources
    elif not (units := _matching(scope.units, catalogue) & paths):
        raise InputError(f"the setting `units` matches none of {some(sorted(paths))}")
    chosen = dict(reconciled.chosen.select("includer", "evidence").iter_rows())
    includes = _scoped(reconciled.includes, paths)
    externals = Counter(includes.filter("is_external")["includer"])
    conditional = set(
        includes.filter("is_doubtful", ~pl.col("is_external"), evidence="listing")["includer"]
    )

    def row(path: str) -> tuple[object, ...]:
        evidence = chosen.get(path)
        is_drawn = evidence in ("dot", "svg", "map")
        # Maps count externals without naming them; included-by graphs do not show them.
        unnamed = graphs.external_counts.get(path, 0) if is_drawn else 0
        if evidence == "map" and path not in graphs.external_counts and path in graphs.claims:
            unnamed = None
        is_counted = evidence is not None and unnamed is not None
        is_guess = path in conditional or (evidence == "map" and path in graphs.estimated)
        return (
            path,
            "source" if path in sources else "header",
            listings[path].lines if path in listings else None,
            path in units,
            evidence,
            evidence is not None and not is_guess,
            externals[path] + (unnamed or 0) if is_counted else None,
            is_counted and evidence != "map",
            path in catalogue.guessed,
        )

    schema = {
        "path": pl.String,
        "kind": pl.String,
        "lines": pl.Int64,
        "is_unit": pl.Boolean,
        "evidence": pl.String,
        "is_certain": pl.Boolean,
        "direct_external": pl.Int64,
        "are_externals_named": pl.Boolean,
        "is_path_guessed": pl.Boolean,
    }
    return pl.DataFrame([row(path) for path in sorted(paths)], schema, orient="row")


def _gaps(files: pl.DataFrame, includes: pl.DataFrame) -> list[Diagnostic]:
    unknown = files.filter(pl.col("evidence").is_null())["path"].to_list()
    if len(unknown) == len(files) and includes.is_empty():
        message = f"This output says nothing about includes. {SETTINGS_TO_TURN_ON}"
        return [Diagnostic("no_include_evidence", None, message)]
    if unknown:
        message = (
            f"The includes of {len(unknown):,} of {count(len(files), 'file')} are not fully"
            f" known ({some(unknown)}). {SETTINGS_TO_TURN_ON}"
        )
        return [Diagnostic("incomplete_includes", None, message)]
    return []
