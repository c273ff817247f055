"""Where a build's checkout and its own folder lie, as its commands show."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from doxtrend.pipeline.cpp.directives import included_by
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.ingest.source.builds.options import absolute
from doxtrend.pipeline.model.languages import file_name, is_c_family, is_other_language, suffix
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.text.wording import abridged

_LARGEST_INCLUDED = 64 * 2**20  # A larger file is data.
# A build writes files with these suffixes, and no file includes them.
_PRODUCTS = frozenset(
    "o obj lo a la lib so dylib dll exe pdb d gch pch gcno gcda dwo ninja log json make marks"  # noqa: SIM905
    " internal ts bin yaml pyc stamp tmp sarif duckdb parquet".split()
)


def checkout_root(locations: Iterable[str], paths: Iterable[str]) -> str:
    """The folder, with a slash at its end, below which most locations have these paths."""
    by_name = defaultdict(list)
    for path in paths:
        by_name[file_name(path)].append(path)

    def roots_for(location: str) -> list[str]:
        fits = (path for path in by_name[file_name(location)] if location.endswith(f"/{path}"))
        return [location.removesuffix(path) for path in fits]

    votes: Counter[str] = Counter()
    compiled = sorted(set(locations))
    for location in compiled:
        inner = (root for included in _sources_of(location) for root in roots_for(included))
        votes.update(roots_for(location) or inner)
    if not votes:
        raise InputError(
            f"it has none of the files in the compile commands ({abridged(compiled, 1)})"
        )
    return min(votes, key=lambda root: (-votes[root], len(root)))


def build_folder(commands: Sequence[Command], database: Path) -> str | None:
    """Where the commands run, or the folder above that in which CMake has put their list."""
    folder, beside = os.path.commonpath([c.directory for c in commands]), database.resolve().parent
    if Path(folder).is_relative_to(beside) and (beside / "CMakeCache.txt").exists():
        return str(beside)
    return None if folder == "/" else folder


def may_be_included(location: str) -> bool:
    if not Path(location).is_file() or Path(location).stat().st_size > _LARGEST_INCLUDED:
        return False
    is_product = suffix(location) in _PRODUCTS or os.access(location, os.X_OK)
    return is_c_family(location) or not (is_product or is_other_language(location))


def _sources_of(location: str) -> Iterator[str]:
    """A unity file, which the build makes, includes the sources by their paths."""
    if Path(location).is_file():
        for spelled in filter(None, included_by(Path(location).read_bytes())):
            yield absolute(posixpath.dirname(location), spelled)
