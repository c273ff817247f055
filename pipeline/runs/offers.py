"""What a project's sources hold now, and which of them are in trouble."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import ProjectSettings, Source
from doxtrend.pipeline.config.versions import is_taken, is_version
from doxtrend.pipeline.ingest.discovery import discover
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    MustFetchError,
    NothingThereError,
)
from doxtrend.pipeline.ingest.fetching.registry import is_local
from doxtrend.pipeline.model.tree import Tree
from doxtrend.pipeline.runs.state import Trouble
from doxtrend.pipeline.system.errors import DoxtrendError


class Offer(NamedTuple):
    tree: Tree
    source: Source


@dataclass
class Offers:
    releases: dict[str, Offer] = field(default_factory=dict)  # A later source wins.
    notes: list[str] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    looked_at: set[str] = field(default_factory=set)  # The identities of sources.
    unavailable: set[str] = field(default_factory=set)
    is_whole: bool = True  # A release that is not here is in no source.
    must_fetch: bool = False


def is_pinned(source: Source) -> bool:
    """A release that is named like a version is not meant to follow its folder."""
    return bool(source.release and is_version(source.release))


def find_offers(
    home: Home,
    name: str,
    project: ProjectSettings,
    is_stored: Callable[[str | None], bool],
    *,
    is_local_only: bool,
    may_write: bool,
    found_already: Mapping[Source, Discovery] | None = None,
) -> Offers:
    """`is_stored` tells whether the store has a release of the project, or with None, any."""
    offers = Offers()
    for source in project.sources:
        search = Lookup(source, project, home, may_write)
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
            if not (is_gone and is_pinned(source) and is_stored(source.release)):
                is_error = not (is_gone and is_stored(None))
                message = str(error).encode(errors="replace").decode()
                offers.troubles.append(
                    Trouble(
                        project=name, source=source.identity, message=message, is_error=is_error
                    )
                )
        else:
            taken = {r: tree for r, tree in found.releases.items() if is_taken(r, project)}
            offers.releases |= {release: Offer(tree, source) for release, tree in taken.items()}
            offers.notes += found.notes
        offers.looked_at.add(source.identity)
    return offers
