"""Following a file through the renames of all releases."""

from collections.abc import Iterator, Sequence

from doxtrend.pipeline.history.step import COMPARISON
from doxtrend.pipeline.steps.runner import Derived


def origins(releases: Sequence[Derived]) -> Iterator[tuple[str, int, str]]:
    """Yields a path, the ordinal from which it holds a renamed file, and that file's first path.

    A file that returns to its old path is the same file. One that takes the path of a renamed file
    is a new one.
    """
    # For each release: the origin of each path that has one, and the paths that renames have freed.
    states: dict[str | None, tuple[dict[str, str], set[str]]] = {None: ({}, set())}
    told: dict[str, str] = {}
    for release in releases:
        known, vacated = states[release.previous]
        if arrivals := release.made[COMPARISON.name].facts["arrivals"]:
            moved = {path: known.get(before, before) for path, before in arrivals if before}
            vacated = vacated | {before for _, before in arrivals if before}
            taken = (path for path, before in arrivals if not before and path in vacated)
            changes = moved | {path: f"{path}\n{release.key.release}" for path in taken}
            known, vacated = known | changes, vacated - changes.keys()
        states[release.key.release] = known, vacated
        # What a maintenance release has renamed does not hold for the next version in the order.
        for path in sorted({path for path, _ in known.items() ^ told.items()}):
            yield path, release.ordinal, known.get(path, path)
        told = known
