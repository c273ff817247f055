"""Every kind of source. A new one is a module with a `KIND`, and an entry here."""

import re
from contextlib import suppress

from doxtrend.pipeline.sources import git, local, object_store, web
from doxtrend.pipeline.sources.archive import archive_stem
from doxtrend.pipeline.sources.search import Found, Kind, NothingThereError, Search
from doxtrend.pipeline.sources.source_code import as_source_code, notes_on
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.system.urls import redacted

# The first that accepts a source reads it.
KINDS = (object_store.KIND, web.KIND, git.KIND, local.KIND)


def is_local(search: Search) -> bool:
    """Decided without the network."""
    with suppress(OSError):
        return not search.source.is_url and _kind_of(search).is_local
    return True


def discover(search: Search) -> Found:
    try:
        found = _kind_of(search).discover(search)
        if search.source.from_source:
            found.releases = as_source_code(found.releases, search)
            found.notes += notes_on(search.project)
    except OSError as error:
        where = error.filename or redacted(search.source.location)
        raise DoxtrendError(f"cannot read {where}: {error.strerror or error}") from error
    search.save_notes()
    return found


def discover_named(search: Search) -> Found:
    """For a source on the command line, where nothing to read is wrong usage."""
    try:
        return discover(search)
    except NothingThereError as error:
        raise UsageError(f"{error}.") from error


def source_name(location: str) -> str:
    """The last part of a path or URL, without the suffix of an archive or repository."""
    name = re.split(r"[/:]", redacted(location).rstrip("/").removesuffix("/.git"))[-1]
    return archive_stem(name) or name.removesuffix(".git")


def _kind_of(search: Search) -> Kind:
    return next(kind for kind in KINDS if kind.accepts(search))
