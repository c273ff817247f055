"""Reading what git knows of each release: its recent commits, its new ones, and its owners."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from doxtrend.pipeline.commits.attribution import Revision, tracked_places
from doxtrend.pipeline.commits.codeowners import PLACES, Codeowners
from doxtrend.pipeline.commits.repository import Change, Repository, endings_of
from doxtrend.pipeline.commits.step import TABLES
from doxtrend.pipeline.ingest.fetching.mirror import GitError, Mirror
from doxtrend.pipeline.ingest.fetching.work_tree import head_of
from doxtrend.pipeline.model.limits import MOST_RECENT_COMMITS, RECENT_DAYS
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.collecting import grouped

_SHALLOW = "the repository is a shallow clone. Fetch its history"

_BOT = re.compile(r"\[bot\]|(?:^|[\s_.-])(?:ro)?bot\b|github.actions|dependabot|renovate", re.I)


class Description(NamedTuple):
    time: int
    author: str | None
    subject: str
    is_bot: bool


class Edit(NamedTuple):
    """A line of `git log --numstat`. A binary file has no counts."""

    path: str
    renamed_from: str | None
    lines_added: int | None
    lines_removed: int | None


class Tip(NamedTuple):
    """A release with its commit."""

    revision: Revision
    commit: str
    previous: "Tip | None"  # This is its predecessor, if that has a commit too.
    earlier: TableFolder | None  # This is what an earlier run stored, perhaps for another commit.


def read_recent(
    repository: Repository, tips: Sequence[Tip], mailmap: str | None, *, with_authors: bool
) -> Iterator[PackedTables]:
    """Yields the tables of each release. Commits that releases share are read once."""
    known = [tip for tip in tips if repository.has(tip.commit)]
    windows = {tip.commit: _window(repository, tip.commit) for tip in known}
    logs = {tip.commit: _new_commits(repository, tip) for tip in known}
    places = [_places(tip, repository) if tip.commit in windows else {} for tip in tips]
    whole = {c: one for c, one in windows.items() if not repository.cut_off({*one, *logs[c]})}
    recent = dict.fromkeys(commit for window in whole.values() for commit in window)
    new = dict.fromkeys(commit for tip in whole for commit in logs[tip])
    changes = _changes(repository, recent, {place for some in places for place in some.values()})
    described = describe(repository, recent | new, mailmap, with_authors=with_authors)
    authors = {commit: None if one.is_bot else one.author for commit, one in described.items()}
    try:
        edits, obstacle = read_edits(repository, new, [t.earlier for t in tips if t.earlier]), None
    except GitError as error:  # A partial clone has the recent commits, and not their lines.
        edits, obstacle = {}, str(error)
    codeowners = cache(lambda place, blob: Codeowners(blob and repository.text_of(blob), place))
    for tip, tracked in zip(tips, places, strict=True):
        facts: dict[str, Any] = {"mailmap": mailmap}
        if tip.commit not in windows:
            yield PackedTables.of({}, facts | {"obstacle": "the repository lacks its commit"})
            continue
        if not tracked:  # The code only lies in another project's checkout.
            yield PackedTables.of({}, facts)
            continue
        place, blob = next(iter(repository.blobs_at(tip.commit, PLACES).items()), ("", ""))
        owners_of = codeowners(place, blob).owners_of
        has_authors = with_authors and tip.commit in whole
        tables = TABLES.frames(
            tracked=((name, owners_of(path), has_authors) for name, path in sorted(tracked.items()))
        )
        if tip.commit not in whole:
            yield PackedTables.of(tables, facts | {"obstacle": _SHALLOW})
            continue
        log, before = logs[tip.commit], _places(tip.previous, repository) if tip.previous else {}
        tables |= TABLES.frames(
            recent_commits=_rows(whole[tip.commit], changes, tracked, authors),
            log=((commit, *described[commit]) for commit in log),
        )
        if not obstacle:
            tables |= TABLES.frames(log_files=file_rows(log, edits, tracked, before))
        is_cut = not tip.previous and len(log) == MOST_RECENT_COMMITS
        yield PackedTables.of(tables, facts | {"lacks_lines": obstacle, "is_cut": is_cut})


def touched_by_recent_commits(
    checkout: Path, paths: Collection[str], scratch: Path
) -> list[list[str]]:
    """For each recent commit of a checkout, those of the paths that it touches."""
    if not (head := head_of(checkout)):
        return []
    repository = Repository(Mirror.of_checkout(checkout, head.commit, scratch))
    window = _window(repository, head.commit)
    tracked = {path: posixpath.join(head.folder, path) for path in paths}
    if repository.cut_off(window):
        return []
    changes = _changes(repository, window, set(tracked.values()))
    return [touched for _, _, touched, _ in _rows(window, changes, tracked, {})]


def _places(tip: Tip, repository: Repository) -> dict[str, str]:
    return tracked_places(tip.revision, tip.commit, repository)


def _new_commits(repository: Repository, tip: Tip) -> list[str]:
    """Returns the commits that the predecessor lacks, or a first release's latest, newest first."""
    if tip.previous and repository.has(tip.previous.commit):
        return list(repository.parents_between(tip.previous.commit, tip.commit))[::-1]
    return list(repository.latest_commits(tip.commit, MOST_RECENT_COMMITS, "--date-order"))


def _changes(
    repository: Repository, commits: Collection[str], places: set[str]
) -> dict[str, list[Change]]:
    changes = repository.all_changes(commits, endings_of(places))
    return grouped((change.commit, change) for change in changes)


def _window(repository: Repository, tip: str) -> dict[str, int]:
    earliest = repository.time_of(tip) - timedelta(days=RECENT_DAYS).total_seconds()
    latest = repository.latest_commits(tip, MOST_RECENT_COMMITS, "--no-merges")
    return {commit: time for commit, time in latest.items() if time >= earliest}


def _rows(
    window: dict[str, int],
    changes: dict[str, list[Change]],
    tracked: dict[str, str],
    authors: Mapping[str, str | None],
) -> Iterator[tuple[int, int, list[str], str | None]]:
    """Yields a row for each commit, the newest first, and follows each rename backwards."""
    names = {place: name for name, place in tracked.items()}
    for commit, time in window.items():
        own = changes.get(commit, [])
        touched = sorted(names[one.path] for one in own if one.path in names)
        yield time, len(own), touched, authors.get(commit)
        moved = [one for one in own if one.renamed_from]
        earlier = {str(one.renamed_from): names.pop(one.path, None) for one in moved}
        for place, name in earlier.items():
            if name:
                names[place] = name
            else:
                names.pop(place, None)


def describe(
    repository: Repository, commits: Collection[str], mailmap: str | None, *, with_authors: bool
) -> dict[str, Description]:
    """Returns each commit's time, author and subject. `mailmap` is the blob id of .mailmap."""
    found = {}
    fields = repository.formatted(commits, "%ct", "%aN", "%aE", "%s", mailmap=mailmap)
    for commit, (time, name, address, subject) in fields.items():
        author = name.partition("@")[0].strip() or None
        is_bot = bool(_BOT.search(name) or _BOT.search(address.partition("@")[0]))
        found[commit] = Description(int(time), author if with_authors else None, subject, is_bot)
    return found


def read_edits(
    repository: Repository, commits: Collection[str], earlier: Collection[TableFolder]
) -> dict[str, list[Edit]]:
    """Returns each commit's changed lines, and reuses the counts in `earlier` readings."""
    edits, known = defaultdict(list), set[str]()
    for stored in (one for one in earlier if "log_files" in one.rows):
        for commit, *edit in stored.read("log_files", "commit", *Edit._fields).rows():
            if commit not in known:
                edits[commit].append(Edit(*edit))
        known.update(stored.read("log", "commit")["commit"])
    fields, commit = iter(repository.numstat([c for c in commits if c not in known])), ""
    for field in filter(None, fields):
        if "\t" not in field:
            commit = field
            continue
        *counts, path = field.split("\t", 2)
        renamed_from, path = (None, path) if path else (next(fields), next(fields))
        added, removed = (None if count == "-" else int(count) for count in counts)
        edits[commit].append(Edit(path, renamed_from, added, removed))
    return edits


def file_rows(
    commits: list[str], edits: Mapping[str, list[Edit]], *sides: Mapping[str, str]
) -> Iterator[tuple[object, ...]]:
    """Yields each edit with its file's name in the release, and with that in the predecessor.

    `commits` has the newest first. `sides` map the names in those two to their paths in git.
    """
    now, before = ({place: name for name, place in side.items()} for side in sides)
    earlier_names = {}
    for commit in reversed(commits):
        for edit in edits.get(commit, ()):
            if edit.renamed_from in before:
                before[edit.path] = before[edit.renamed_from]
            earlier_names[commit, edit.path] = before.get(edit.path)
    for commit in commits:
        own = edits.get(commit, ())
        yield from ((commit, *e, now.get(e.path), earlier_names[commit, e.path]) for e in own)
        now |= {e.renamed_from: now[e.path] for e in own if e.renamed_from and e.path in now}
