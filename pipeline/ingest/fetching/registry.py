"""Every kind of source. A new one is a module with a `KIND`, and an entry here."""

import re
from contextlib import suppress

from doxtrend.pipeline.ingest.fetching import git, local, object_store, web
from doxtrend.pipeline.ingest.fetching.archive import archive_stem
from doxtrend.pipeline.ingest.fetching.lookup import (
    Lookup,
    SourceKind,
)
from doxtrend.pipeline.system.urls import redacted

# The first that accepts a source reads it.
KINDS = (object_store.KIND, web.KIND, git.KIND, local.KIND)


def is_local(search: Lookup) -> bool:
    """Tells whether a source is on this machine, without using the network."""
    with suppress(OSError):
        source = search.source
        return not source.is_url and (kind_of(search).is_local or bool(source.every))
    return True


def source_name(location: str) -> str:
    """The last part of a path or URL, without the suffix of an archive or repository."""
    name = re.split(r"[/:]", redacted(location).rstrip("/").removesuffix("/.git"))[-1]
    return archive_stem(name) or name.removesuffix(".git")


def kind_of(search: Lookup) -> SourceKind:
    return next(kind for kind in KINDS if kind.accepts(search))
