"""The paths of a candidate's files from the top of their repository, as code hosts want them."""

import posixpath
from collections.abc import Callable, Collection
from pathlib import Path

from doxtrend.pipeline.config.path_patterns import alignment
from doxtrend.pipeline.config.settings import Source
from doxtrend.pipeline.ingest.fetching.work_tree import place_in_repository, repository_files


def repository_paths(source: Source, paths: Collection[str]) -> Callable[[str], str]:
    """`paths` are all of the candidate's."""
    location = Path() if source.is_url else Path(source.location)
    if source.from_source:
        dropped, added = "", posixpath.join(_place_of_code(source), source.subfolder or "", "")
    else:  # Doxygen's output may lie anywhere, and the job then runs in the checkout.
        tracked = repository_files(location) or repository_files(Path())
        dropped, added = alignment(paths, tracked) or ("", "")
    return lambda path: posixpath.normpath(added + path.removeprefix(dropped))


def _place_of_code(source: Source) -> str:
    folder = Path(source.location)
    if source.is_url or source.ref or not folder.is_dir():
        return ""
    if (place := place_in_repository(folder)) is not None:
        return place
    return folder.relative_to(Path.cwd()).as_posix() if folder.is_relative_to(Path.cwd()) else ""
