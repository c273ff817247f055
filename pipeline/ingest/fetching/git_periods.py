"""A release for each period in which a git branch has changed."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from doxtrend.pipeline.config import periods
from doxtrend.pipeline.config.path_patterns import within_scope
from doxtrend.pipeline.config.periods import Every, open_period, period_of
from doxtrend.pipeline.ingest.fetching.git_tree import GitTree, trees_at
from doxtrend.pipeline.ingest.fetching.layout import no_output, releases_in
from doxtrend.pipeline.ingest.fetching.local_git import moment_of
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    MustFetchError,
    NothingThereError,
    refuse_several_releases,
)
from doxtrend.pipeline.ingest.fetching.mirror import PINNED, Mirror
from doxtrend.pipeline.model.languages import is_c_family
from doxtrend.pipeline.store.history import StoredPeriod
from doxtrend.pipeline.text.wording import abridged


class Commit(NamedTuple):
    id: str
    made_at: datetime


def releases_of_periods(search: Lookup, mirror: Mirror, ref: str, where: str) -> Discovery:
    """Finds the periods of the branch `ref`, whose history the mirror has."""
    source = search.source
    assert source.every
    line = _first_parents(mirror, ref)
    every_period = commits_of_periods(line, source.every, search.periods)
    trees = trees_at(mirror, list(every_period.values()), source.git_folder)
    changed = _changed(search, {name: trees[commit] for name, commit in every_period.items()})
    found, lacking = Discovery(has_past=True), []
    for name, tree in reversed(changed.items()):
        if source.last and len(found.releases) >= source.last and name not in search.periods:
            continue
        stored = search.periods.get(name)
        if tree and ((stored and stored.commit == tree.target) or _holds_release(tree, search)):
            found.releases[name] = tree.pinned()
        elif not stored or stored.commit != every_period[name]:
            lacking.append(name)
    tip = trees[line[-1].id]
    lack = "C or C++ code" if source.from_source else "Doxygen output"
    if source.subfolder:
        lack += f" in {source.subfolder}"
    if not found.releases:
        if source.from_source or source.subfolder:
            raise NothingThereError(f"no commit of {where} has {lack}")
        raise no_output(f"any commit of {where}", tip)
    if tip and not source.from_source:
        with suppress(NothingThereError):
            refuse_several_releases(releases_in(tip, "site", where, search), where)
    _pin(search, mirror, [every_period[name] for name in found.releases])
    found.releases = dict(sorted(found.releases.items()))
    found.closed_periods = {name for name in found.releases if name < open_period(source.every)}
    if lacking:
        found.notes.append(
            f"skipped {abridged(lacking[::-1])}: the last commit there has no {lack}"
        )
    found.notes += _notes_on_history(search, mirror, line, where, len(found.releases))
    return found


def _first_parents(mirror: Mirror, ref: str) -> list[Commit]:
    listing = mirror.git("rev-list", "--first-parent", "--reverse", "--timestamp", ref, "--")
    return [
        Commit(commit, moment_of(seconds))
        for seconds, commit in map(str.split, listing.decode().splitlines())
    ]


def _changed(search: Lookup, trees: dict[str, GitTree | None]) -> dict[str, GitTree | None]:
    """Leaves out each new period whose files are those of the period before."""
    changed, before = {}, None
    for name, tree in trees.items():
        if not tree or tree.tree_id != before or name in search.periods:
            changed[name] = tree
        if tree:
            before = tree.tree_id
    return changed


def _holds_release(tree: GitTree, search: Lookup) -> bool:
    if not search.source.from_source:
        return tree.holds_output()
    return bool(within_scope(search.project, list(filter(is_c_family, tree.names()))))


def _pin(search: Lookup, mirror: Mirror, commits: list[str]) -> None:
    if search.may_write:
        mirror.pin(*commits)
    elif mirror.lacking({PINNED + commit: commit for commit in commits}):
        raise MustFetchError


def _notes_on_history(
    search: Lookup, mirror: Mirror, line: list[Commit], where: str, releases: int
) -> list[str]:
    notes = []
    if mirror.is_root_cut_off(line[0].id) and releases != search.source.last:
        notes.append(
            f"{where} is in a shallow clone, so its history starts on {line[0].made_at.date()}."
            " For the rest, do `git fetch --unshallow` there"
        )
    on_line = {commit.id for commit in line}
    newest = max(search.periods, default=None)
    if newest and search.periods[newest].commit not in on_line:
        notes.append(
            f"{where} no longer has the commit of {newest}, as after a forced push. Closed periods"
            " stay as they are, and the open one follows the branch"
        )
    return notes


def commits_of_periods(
    line: Sequence[Commit], every: Every, stored: Mapping[str, StoredPeriod]
) -> dict[str, str]:
    """Picks each period's commit from `line`, the branch's first parents with the oldest first.

    A closed period keeps its commit. Commits that no closed period can take, as after a late or
    forced push, go to the open one.
    """
    places = {commit.id: place for place, commit in enumerate(line)}
    chosen = {name: period.commit for name, period in stored.items() if period.commit}
    kept = dict(chosen)
    for name, commit in last_commits(line, every).items():
        if name in kept:
            has_grown = places.get(kept[name], len(line)) <= places[commit]
            is_taken = has_grown and not stored[name].is_closed and name == max(kept)
        else:
            is_taken = _fits_between(name, places[commit], kept, places)
        if is_taken:
            chosen[name] = commit
    if not chosen or chosen[max(chosen)] != line[-1].id:
        chosen[open_period(every)] = line[-1].id
    return dict(sorted(chosen.items()))


def _fits_between(name: str, place: int, kept: dict[str, str], places: dict[str, int]) -> bool:
    """Whether a new period keeps the releases in the order of their commits."""
    before = [commit for other, commit in kept.items() if other < name]
    after = [commit for other, commit in kept.items() if other > name]
    if before and place <= places.get(before[-1], -1):
        return False
    if after and after[0] not in places:  # A forced push has rewritten that part of the branch.
        return not before
    return not after or place < places[after[0]]


def last_commits(line: Sequence[Commit], every: Every) -> dict[str, str]:
    """Finds each period's last commit. One whose date is out of order counts with the next."""
    now = periods.now()
    names = [period_of(min(commit.made_at, now), every) for commit in line]
    last = {names[place]: line[place].id for place in _longest_rising_run(names)}
    return last | {max(last): line[-1].id}


def _longest_rising_run(names: list[str]) -> list[int]:
    """Finds the longest run of names in order, so that one wrong date moves no other commit."""
    ends: list[int] = []  # For each length, the place at which the best run of that length ends.
    earlier: dict[int, int] = {}
    for place, name in enumerate(names):
        length = bisect_right(ends, name, key=names.__getitem__)
        if length:
            earlier[place] = ends[length - 1]
        ends[length : length + 1] = [place]
    run = [ends[-1]]
    while run[-1] in earlier:
        run.append(earlier[run[-1]])
    return run[::-1]
