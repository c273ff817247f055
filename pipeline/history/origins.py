"""Following a file through the renames of all releases."""

from collections.abc import Iterator, Sequence

from doxtrend.pipeline.history.step import COMPARISON
from doxtrend.pipeline.steps.runner import Derived


def origins(releases: Sequence[Derived]) -> Iterator[tuple[str, int, str]]:
    """From which ordinal on a path holds a file that began under another name.

    A file that comes back to the path it vanished from is the same file. One that takes the
    path of a renamed file is not.
    """
    known: dict[str, str] = {}
    vacated: set[str] = set()
    for release in releases:
        arrivals = release.made[COMPARISON.name].facts["arrivals"]
        moved = {path: known.get(before, before) for path, before in arrivals if before}
        vacated.update(before for _, before in arrivals if before)
        taken = (path for path, before in arrivals if not before and path in vacated)
        changes = moved | {path: f"{path}\n{release.key.release}" for path in taken}
        known |= changes
        vacated -= changes.keys()
        yield from ((path, release.ordinal, origin) for path, origin in changes.items())
