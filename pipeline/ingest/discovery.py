"""The releases that a source has now, as Doxygen output or as code."""

from doxtrend.pipeline.ingest.fetching import git, local
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    NothingThereError,
)
from doxtrend.pipeline.ingest.fetching.registry import kind_of
from doxtrend.pipeline.ingest.source.source_code import as_source_code
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.system.urls import redacted


def discover(search: Lookup) -> Discovery:
    try:
        kind = kind_of(search)
        found = kind.discover(search)
        if search.source.from_source:
            is_at_hand = kind in (git.KIND, local.KIND)
            found.releases = as_source_code(found.releases, search, is_at_hand=is_at_hand)
    except OSError as error:
        where = error.filename or redacted(search.source.location)
        raise DoxtrendError(f"cannot read {where}: {error.strerror or error}") from error
    search.save_notes()
    return found


def discover_named(search: Lookup) -> Discovery:
    """For a source on the command line, where nothing to read is wrong usage."""
    try:
        return discover(search)
    except NothingThereError as error:
        raise UsageError(f"{error}.") from error
