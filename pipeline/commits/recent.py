"""Reading the recent commits up to each release, with the files of the release that they touch."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from doxtrend.pipeline.commits.attribution import Revision, tracked_places
from doxtrend.pipeline.commits.repository import Change, Repository, endings_of
from doxtrend.pipeline.commits.step import RECENT_COMMITS, TRACKED
from doxtrend.pipeline.ingest.fetching.mirror import Mirror
from doxtrend.pipeline.ingest.fetching.work_tree import head_of
from doxtrend.pipeline.model.limits import MOST_RECENT_COMMITS, RECENT_DAYS
from doxtrend.pipeline.store.table_folder import PackedTables

_SHALLOW = "the repository is a shallow clone. Fetch its history"


def read_recent(repository: Repository, tips: Sequence[tuple[Revision, str]]) -> list[PackedTables]:
    """`tips` has each release with its commit. Commits that releases share are read once."""
    windows = {tip: _window(repository, tip) for _, tip in tips if repository.has(tip)}
    places = [tracked_places(r, tip, repository) if tip in windows else {} for r, tip in tips]
    whole = {tip: one for tip, one in windows.items() if not repository.cut_off(one)}
    commits = dict.fromkeys(commit for window in whole.values() for commit in window)
    changes = _changes(repository, commits, {place for some in places for place in some.values()})
    results = []
    for (_, tip), tracked in zip(tips, places, strict=True):
        if tip not in windows:
            results.append(no_recent_commits(tip, "the repository lacks the release's commit"))
        elif not tracked:  # The code only lies in another project's checkout.
            results.append(PackedTables.of({}, {"commit": tip}))
        elif tip not in whole:
            results.append(no_recent_commits(tip, _SHALLOW))
        else:
            tables = {
                RECENT_COMMITS.stem: RECENT_COMMITS.frame(_rows(whole[tip], changes, tracked)),
                TRACKED.stem: TRACKED.frame((path,) for path in sorted(tracked)),
            }
            results.append(PackedTables.of(tables, {"commit": tip}))
    return results


def touched_by_recent_commits(
    checkout: Path, paths: Collection[str], scratch: Path
) -> list[list[str]]:
    """For each recent commit of a checkout, those of the paths that it touches.

    `scratch` becomes an empty mirror, so that none of the checkout's git settings apply.
    """
    if not (head := head_of(checkout)):
        return []
    mirror = Mirror(scratch, str(checkout), is_borrowed=True)
    mirror.create_for(head.commit)
    repository = Repository(mirror)
    window = _window(repository, head.commit)
    tracked = {path: posixpath.join(head.folder, path) for path in paths}
    if repository.cut_off(window):
        return []
    changes = _changes(repository, window, set(tracked.values()))
    return [touched for _, _, touched in _rows(window, changes, tracked)]


def _changes(
    repository: Repository, commits: Collection[str], places: set[str]
) -> dict[str, list[Change]]:
    changes = defaultdict(list)
    for change in repository.all_changes(commits, endings_of(places)):
        changes[change.commit].append(change)
    return changes


def no_recent_commits(tip: str, obstacle: str) -> PackedTables:
    return PackedTables.of({}, {"commit": tip, "obstacle": obstacle})


def _window(repository: Repository, tip: str) -> dict[str, int]:
    earliest = repository.time_of(tip) - timedelta(days=RECENT_DAYS).total_seconds()
    latest = repository.latest_commits(tip, MOST_RECENT_COMMITS)
    return {commit: time for commit, time in latest.items() if time >= earliest}


def _rows(
    window: dict[str, int], changes: dict[str, list[Change]], tracked: dict[str, str]
) -> Iterator[tuple[int, int, list[str]]]:
    """Goes back in time, and so gives each file its earlier path at each rename."""
    names = {place: name for name, place in tracked.items()}
    for commit, time in window.items():
        own = changes.get(commit, [])
        yield time, len(own), sorted(names[one.path] for one in own if one.path in names)
        moved = [one for one in own if one.renamed_from]
        earlier = {str(one.renamed_from): names.pop(one.path, None) for one in moved}
        for place, name in earlier.items():
            if name:
                names[place] = name
            else:
                names.pop(place, None)
