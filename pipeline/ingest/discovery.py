"""The kinds of source, and the releases that a source has now, as Doxygen output or as code."""

import re
from contextlib import suppress

from doxtrend.pipeline.config.periods import Every, open_period
from doxtrend.pipeline.ingest.fetching import git, local, object_store, web
from doxtrend.pipeline.ingest.fetching.archive import archive_stem
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    NothingThereError,
    PeriodsError,
    SourceKind,
    refuse_several_releases,
)
from doxtrend.pipeline.ingest.source.source_code import as_source_code
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.system.urls import redacted

# The first that accepts a source reads it.
KINDS = (object_store.KIND, web.KIND, git.KIND, local.KIND)


def discover(search: Lookup) -> Discovery:
    try:
        kind = kind_of(search)
        _refuse_another_length(search)
        _refuse_an_early_clock(search)
        found = kind.discover(search)
        if search.source.every and not found.has_past:
            found = _as_open_period(found, search.source.every, search)
        if search.source.from_source:
            is_at_hand = kind in (git.KIND, local.KIND)
            found.releases = as_source_code(
                found.releases, search, is_at_hand=is_at_hand, closed=found.closed_periods
            )
    except OSError as error:
        where = error.filename or redacted(search.source.location)
        raise DoxtrendError(f"cannot read {where}: {error.strerror or error}") from error
    search.save_notes()
    return found


def _refuse_another_length(search: Lookup) -> None:
    """Refuses a change of `every`, since a day and a week can have the same name."""
    every = search.source.every
    for period in search.periods.values():
        if every and period.every != every:
            raise PeriodsError(
                f"the stored releases are {period.every}s, so `every` cannot become {every}. They"
                f" stay as they are. Keep {period.every}, and give the {every}s another project"
            )


def _refuse_an_early_clock(search: Lookup) -> None:
    """Refuses a clock that would put today's content into a period that has ended."""
    every, newest = search.source.every, max(search.periods, default=None)
    if not every or not newest:
        return
    today = open_period(every)
    if today < newest or (today == newest and search.periods[newest].is_closed):
        raise PeriodsError(
            f"the clock is in the {every} of {today}, and the store has gone past that, to"
            f" {'the end of ' if today == newest else ''}{newest}. Set the clock right. If it was"
            f" wrong when {newest} was read, drop that with `doxtrend forget`"
        )


def _as_open_period(found: Discovery, every: Every, search: Lookup) -> Discovery:
    """Gives a folder, site or bucket the current period's name, since it has no past."""
    refuse_several_releases(found, redacted(search.source.location))
    (tree,) = found.releases.values()
    return Discovery({open_period(every): tree}, found.notes)


def discover_named(search: Lookup) -> Discovery:
    """Looks at a source from the command line, where finding nothing is a usage error."""
    try:
        return discover(search)
    except (NothingThereError, PeriodsError) as error:
        raise UsageError(f"{error}.") from error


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
