"""Which commit of a branch stands for each period."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from doxtrend.pipeline.config import periods
from doxtrend.pipeline.config.periods import Every, open_period, period_of
from doxtrend.pipeline.store.periods import StoredPeriod


class Commit(NamedTuple):
    id: str
    made_at: datetime


def commits_of_periods(
    line: Sequence[Commit], every: Every, stored: Mapping[str, StoredPeriod]
) -> dict[str, str]:
    """`line` has the branch's first parents, the oldest first. So has the result.

    A stored period that has closed keeps its commit. Whatever the branch has gained that no closed
    period can take, as by a late or a forced push, goes to the open one.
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
    """A commit whose date is out of order counts with the next one, and the tip with the last."""
    now = periods.now()
    names = [period_of(min(commit.made_at, now), every) for commit in line]
    last = {names[place]: line[place].id for place in _longest_rising_run(names)}
    return last | {max(last): line[-1].id}


def _longest_rising_run(names: list[str]) -> list[int]:
    """The places of as many names as are in order. One wrong clock so moves no other commit."""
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
