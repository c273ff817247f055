"""What a project's sources hold now, and which of them are in trouble."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import ProjectSettings, Source
from doxtrend.pipeline.config.versions import is_taken, is_version
from doxtrend.pipeline.ingest.discovery import discover, is_local
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    MustFetchError,
    NothingThereError,
)
from doxtrend.pipeline.model.tree import Tree
from doxtrend.pipeline.runs.state import Trouble
from doxtrend.pipeline.store.history import stored_periods
from doxtrend.pipeline.store.table_folder import TableFolder
from doxtrend.pipeline.system.errors import DoxtrendError


class Offer(NamedTuple):
    tree: Tree
    source: Source
    has_past: bool = False  # The source remembers its periods, as git does.
    is_closed: bool = False  # The release is a period that has ended.
    is_moving: bool = False  # Each change of the source replaces it, so that it has no history.


@dataclass
class Offers:
    releases: dict[str, Offer] = field(default_factory=dict)  # A later source wins.
    notes: list[str] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    looked_at: set[str] = field(default_factory=set)  # The identities of sources.
    unavailable: set[str] = field(default_factory=set)
    is_whole: bool = True  # Every source was seen, so a release that is missing here is in none.
    must_fetch: bool = False


def is_pinned(source: Source) -> bool:
    """Tells whether a release is named like a version, and so does not follow its folder."""
    return bool(source.release and is_version(source.release))


def _offer(release: str, found: Discovery, source: Source) -> Offer:
    is_moving = found.is_single and found.may_move and not is_version(release)
    is_closed = release in found.closed_periods
    return Offer(found.releases[release], source, found.has_past, is_closed, is_moving)


def find_offers(
    home: Home,
    name: str,
    project: ProjectSettings,
    stored: Mapping[str, TableFolder],
    *,
    is_local_only: bool,
    may_write: bool,
    found_already: Mapping[Source, Discovery] | None = None,
) -> Offers:
    """Looks at each source of a project. `stored` has its releases that are in the store."""
    offers = Offers()
    for source in project.sources:
        search = Lookup(source, project, home, may_write, stored_periods(stored))
        try:
            if is_local_only and not is_local(search):
                offers.unavailable.add(source.identity)
                offers.is_whole = False
                continue
            found = (found_already or {}).get(source) or discover(search)
        except MustFetchError:
            offers.must_fetch, offers.is_whole = True, False
            continue
        except DoxtrendError as error:
            is_gone = isinstance(error, NothingThereError)
            offers.unavailable.add(source.identity)
            offers.is_whole &= is_gone
            # The folder of a pinned release is scratch space, and may well be gone.
            if not (is_gone and is_pinned(source) and source.release in stored):
                is_error = not (is_gone and stored)
                message = str(error).encode(errors="replace").decode()
                facts = {"project": name, "source": source.identity, "message": message}
                offers.troubles.append(Trouble(**facts, is_error=is_error))
        else:
            offers.releases |= {
                release: _offer(release, found, source)
                for release in found.releases
                if is_taken(release, project)
            }
            offers.notes += found.notes
        offers.looked_at.add(source.identity)
    if len(offers.releases) > 1:  # The project has a history, whichever of its releases move.
        offers.releases = {r: one._replace(is_moving=False) for r, one in offers.releases.items()}
    return offers
