"""From the observations of one release to its files and includes."""

from collections import Counter
from collections.abc import Iterable

import polars as pl

from doxtrend.pipeline.cpp.scans import Listing
from doxtrend.pipeline.ingest.doxygen.readers.batch import Batch
from doxtrend.pipeline.ingest.doxygen.readers.registry import EVIDENCE, FORMATS, GRAPHS, PER_FILE
from doxtrend.pipeline.ingest.doxygen.reconciling.catalogue import Catalogue, build_catalogue
from doxtrend.pipeline.ingest.doxygen.reconciling.claims import collect_claims
from doxtrend.pipeline.ingest.doxygen.reconciling.graphs import GraphFacts, read_graphs
from doxtrend.pipeline.ingest.doxygen.reconciling.reconcile import Reconciled, reconcile
from doxtrend.pipeline.ingest.doxygen.reconciling.resolver import Resolver
from doxtrend.pipeline.ingest.listings import file_row, listing_tables, name_tables
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.languages import is_cpp_only, is_source
from doxtrend.pipeline.model.release import SCHEMAS, Release, diagnostics_table, table_of
from doxtrend.pipeline.model.tree import BuildFacts
from doxtrend.pipeline.system.errors import InputError

# A file with one of these findings may have other includes than were read.
_UNCERTAIN_CODES = (
    "uncertain_includes",
    "ambiguous_include",
    "evidence_conflict",
    "duplicate_path",
)


def normalise(batch: Batch, strip_prefix: list[str], build: BuildFacts) -> Release:
    catalogue = build_catalogue(batch, strip_prefix)
    observations = [o for o in batch.observations if o.key in catalogue.paths]
    if all(o.evidence == "index" for o in observations):
        damage = "".join(f" {d.path}: {d.message}" for d in batch.diagnostics[:1]).rstrip(".")
        raise InputError(
            "it has no readable Doxygen output for a C or C++ file."
            + (damage or " Set SHOW_FILES = YES and EXTRACT_ALL = YES in the Doxyfile")
        )
    paths = sorted(set(catalogue.paths.values()))
    resolver = Resolver(catalogue, observations, _commonest(o.project for o in observations))
    graphs = read_graphs(observations, catalogue.paths, resolver)
    may_be_cpp = any(map(is_cpp_only, paths)) or not any(map(is_source, paths))
    claims = collect_claims(observations, catalogue.paths, graphs, resolver, may_be_cpp=may_be_cpp)
    reconciled = reconcile(claims, graphs.estimated, may_lack_macros=may_be_cpp)
    listings: dict[str, Listing] = {}
    # HTML before XML: it is what most releases have, and both show the same lines.
    for o in sorted(observations, key=lambda o: o.member.endswith(".xml")):
        if o.listing:
            listings.setdefault(catalogue.paths[o.key or ""], o.listing)
    listings = dict(sorted(listings.items()))
    findings = [
        *catalogue.diagnostics,
        *resolver.ambiguities.values(),
        *reconciled.diagnostics,
        *_computed_includes(listings),
    ]
    uncertain = {d.path or "" for d in findings if d.code in _UNCERTAIN_CODES}
    uncertain |= _unread_listings(batch, catalogue) - listings.keys()
    own_graphs = [(p, sorted(g.reach), g.depth, g.is_whole) for p, g in sorted(graphs.own.items())]
    tables = {
        "files": _files(paths, catalogue, listings, reconciled, graphs, uncertain),
        "includes": reconciled.includes,
        "inactive_includes": reconciled.inactive,
        "possible_includes": table_of("possible_includes", sorted(claims.possible, key=str)),
        **listing_tables(listings),
        **name_tables(listings),
        "own_graphs": table_of("own_graphs", own_graphs),
        "diagnostics": diagnostics_table([*batch.diagnostics, *graphs.diagnostics, *findings]),
    }
    evidence = [kind for kind in EVIDENCE if any(o.evidence == kind for o in observations)]
    facts = {
        "doxygen_version": _commonest(o.version for o in observations),
        "evidence": evidence,
        "has_events": True,  # Older releases lack the order of their directives.
        "strip_prefix": strip_prefix,
        "root": catalogue.root,
        "is_root_stripped": catalogue.is_root_stripped,
        "strips_comments": any(one.has_gaps for one in listings.values()),
        **build.as_stored(),
    }
    stamps = [o.stamp for o in observations if o.stamp]
    told = {
        "version": _commonest(stamp.version for stamp in stamps),
        "generated_at": _commonest(stamp.generated_at for stamp in stamps),
    }
    return Release(tables, facts | {name: value for name, value in told.items() if value})


def _commonest(values: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, values))
    return max(sorted(counts), key=counts.__getitem__, default=None)


def _computed_includes(listings: dict[str, Listing]) -> list[Diagnostic]:
    message = "A macro names a file that it includes, and Doxygen does not tell which."
    computing = [path for path, listing in listings.items() if listing.has_computed_include]
    return [Diagnostic("uncertain_includes", path, message) for path in computing]


def _unread_listings(batch: Batch, catalogue: Catalogue) -> set[str]:
    """Returns the files whose listing is damaged, which makes the costs above them too low."""
    keys = {wanted.file.key for wanted in batch.unread if wanted.file.kind in PER_FILE}
    return {path for key, path in catalogue.paths.items() if key in keys}


def _files(
    paths: list[str],
    catalogue: Catalogue,
    listings: dict[str, Listing],
    reconciled: Reconciled,
    graphs: GraphFacts,
    uncertain: set[str],
) -> pl.DataFrame:
    chosen = dict(reconciled.chosen.select("includer", "evidence").iter_rows())
    guessing = reconciled.includes.filter("is_doubtful", ~pl.col("is_external"))["includer"]
    uncertain = uncertain | set(guessing)

    def row(path: str) -> dict[str, object]:
        evidence, listing = chosen.get(path), listings.get(path)
        names_externals = evidence is not None and FORMATS[evidence].names_externals
        # Included-by graphs do not show externals at all.
        unnamed = graphs.external_counts.get(path, 0) if evidence in GRAPHS else 0
        is_uncounted = path not in graphs.external_counts and path in graphs.claims
        if evidence is None or (not names_externals and is_uncounted):
            unnamed = None
        is_estimated = not names_externals and path in graphs.estimated
        return file_row(path, listing) | {
            "evidence": evidence,
            "is_certain": evidence is not None and not is_estimated and path not in uncertain,
            "unnamed_externals": unnamed,
            "are_externals_named": unnamed is not None and names_externals,
            "is_path_guessed": path in catalogue.guessed,
        }

    return pl.DataFrame(list(map(row, paths)), SCHEMAS["files"])
