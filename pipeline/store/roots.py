"""Giving a file the same path in every release, whatever folder each was built in.

A release's root is the folders above all of its files. Neighbours are aligned by how many of
these last folders each must keep for their paths to agree. What lies above is the build root:
it is dropped, or spelled as in the newest release that has relative paths.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from doxtrend.pipeline.store.scope import Rebase

_VERSIONED = re.compile(r"\d[._]\d|^v?\d+$|[0-9a-f]{7}")


@dataclass
class Rooted:
    root: list[str]
    is_stripped: bool  # The paths were absolute, and are stored without the root.
    load_paths: Callable[[], list[str]]

    @cached_property
    def paths(self) -> list[str]:
        return self.load_paths()

    def rebase(self, folders: list[str]) -> Rebase:
        return Rebase("" if self.is_stripped else _joined(self.root), _joined(folders))

    def keeping(self, kept: int) -> set[str]:
        return set(map(self.rebase(_last(self.root, kept)).apply, self.paths))


def align_roots(releases: list[Rooted]) -> list[Rebase]:
    rebases: list[Rebase] = []
    group: list[tuple[Rooted, int]] = []
    for release in releases:
        shift = _shift(group[-1][0], release) if group else None
        if shift is None:
            rebases += _rebases(group)
            group = [(release, 0)]
        else:
            group.append((release, group[-1][1] + shift))
    return rebases + _rebases(group)


def _shift(old: Rooted, new: Rooted) -> int | None:
    """How many more folders of its root the new release keeps. None if they do not align."""
    if (old.root, old.is_stripped) == (new.root, new.is_stripped):
        return 0
    are_relative = not old.is_stripped and not new.is_stripped
    if are_relative and not set(old.paths).isdisjoint(new.paths):
        return len(new.root) - len(old.root)
    old_core, new_core = old.keeping(0), new.keeping(0)
    overlaps = {n: len(old_core & new.keeping(n)) for n in range(len(new.root) + 1)}
    overlaps |= {-n: len(old.keeping(n) & new_core) for n in range(1, len(old.root) + 1)}
    shift = max(overlaps, key=lambda n: (overlaps[n], -abs(n)))
    if not overlaps[shift]:
        return None
    above_old = old.root[: len(old.root) - max(-shift, 0)]
    above_new = new.root[: len(new.root) - max(shift, 0)]
    return shift if not are_relative or _are_build_roots(above_old, above_new) else None


def _are_build_roots(one: list[str], other: list[str]) -> bool:
    """Tells whether two roots differ only by where they were built, unlike src/ and lib/."""
    shorter, longer = sorted((one, other), key=len)
    is_ending = _last(longer, len(shorter)) == shorter
    return is_ending or any(_VERSIONED.search(folder) for folder in set(one) ^ set(other))


def _rebases(group: list[tuple[Rooted, int]]) -> list[Rebase]:
    lowest = min((level for _, level in group), default=0)
    kept = [(release, min(level - lowest, len(release.root))) for release, level in group]
    relative = [r.root[: len(r.root) - n] for r, n in kept if not r.is_stripped]
    shared = relative[-1] if relative else []
    for position in reversed(range(len(shared))):
        folder = shared[position]
        if _VERSIONED.search(folder) and any(above and folder not in above for above in relative):
            shared = shared[position + 1 :]
            break
    rebases = []
    for release, number in kept:
        rebase = release.rebase(shared + _last(release.root, number))
        is_needed = rebase.old != rebase.new
        # Paths known from links alone may lie outside the root, and must stay distinct.
        is_safe = is_needed and len(set(map(rebase.apply, release.paths))) == len(release.paths)
        rebases.append(rebase if is_safe else Rebase("", ""))
    return rebases


def _last(folders: list[str], number: int) -> list[str]:
    return folders[len(folders) - number :]


def _joined(folders: list[str]) -> str:
    return "".join(f"{folder}/" for folder in folders)
