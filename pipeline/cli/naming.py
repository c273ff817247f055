"""Turning SOURCE on the command line into a source, and naming its project."""

import os
from pathlib import Path

from doxtrend.pipeline.errors import UsageError
from doxtrend.pipeline.keys import check_name
from doxtrend.pipeline.settings import Settings, Source
from doxtrend.pipeline.sources.discover import source_name
from doxtrend.pipeline.sources.git import is_url
from doxtrend.pipeline.sources.versions import is_version

_SAY_NOTHING = {"html", "xml", "doc", "docs", "documentation", "doxygen", "build", "releases"}


def given_source(location: str, release: str | None, ref: str | None) -> Source:
    if not location:
        raise UsageError("SOURCE is empty. Name a folder, an archive or a git repository.")
    if not is_url(location):
        # Not resolved: a link such as `current` is meant to be followed anew on each run.
        location = os.path.normpath(Path(location).expanduser().absolute())
    if not location.isprintable():
        raise UsageError(f"{location} has characters that doxtrend.toml cannot hold. Rename it.")
    return Source(
        location=location, release=None if release is None else check_name(release), ref=ref
    )


def recorded_project(source: Source, settings: Settings) -> str | None:
    for name, project in settings.projects.items():
        if any(known.location == source.location for known in project.sources):
            return name
    return None


def default_project(source: Source, *, is_single: bool) -> str:
    """The nearest name in the path that is neither a release's nor a word like `docs`."""
    own = source_name(source.location)
    above = [] if is_url(source.location) else [p.name for p in Path(source.location).parents]
    names = [name for name in (own, *above) if name and name.lower() not in _SAY_NOTHING]
    telling = (name for name in names if not (is_single and is_version(name)))
    return next(telling, own).replace("@", "-").lstrip(".")
