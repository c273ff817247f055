"""Dating a version's folder by the commit that added it."""

from collections.abc import Callable, Container
from datetime import UTC, datetime

from doxtrend.pipeline.config.versions import is_version
from doxtrend.pipeline.model.tree import BuildFacts

_LAST_SECOND = 2**37  # A later date cannot be spelled.


def moment_of(seconds: str | bytes) -> datetime:
    return datetime.fromtimestamp(min(int(seconds), _LAST_SECOND), UTC)


def names_a_version(folder: str) -> bool:
    """`folder` is a path from the top of a repository, as in docs/1.2 or 1.2/html."""
    return any(map(is_version, folder.strip("/").split("/")[-2:]))


def date_of_folder(
    git: Callable[..., str], tip: str, folder: str, cut_off: Container[str]
) -> BuildFacts:
    """A commit in `cut_off` ends a shallow clone, and so only seems to add each of its files."""
    listing = git("rev-list", "--timestamp", "--topo-order", tip, "--", f":(top,literal){folder}")
    if not listing:
        return BuildFacts()
    seconds, commit = listing.splitlines()[-1].split()
    return BuildFacts(None if commit in cut_off else moment_of(seconds).isoformat())
