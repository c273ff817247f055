"""Which vanished file became which new one. A missed rename is better than a false one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from doxtrend.pipeline.history.snapshot import Snapshot
from doxtrend.pipeline.model.languages import file_name, is_source, stem
from doxtrend.pipeline.system.collecting import grouped

_SAME_NAME = 0.5  # A renamed file needs this similarity if it keeps its name.
_OTHER_NAME = 0.8  # A renamed file needs this similarity if its name changes.
_STUB_SHARE = 0.34  # A forwarding stub keeps at most this share of the file's lines.
_FEWEST_LINES = 3
_FEWEST_NEIGHBOURS = 3
_SIMILAR_NAME = 0.6
_BOILERPLATE = 10  # A line that more candidates than this share suggests no match.

Scores = dict[tuple[str, str], float]  # The key is the old path and the new one.


class Matches(NamedTuple):
    paths: dict[str, str]  # The new path of each old file that is still there.
    renamed: set[str]  # These are the new paths.


def match_files(
    old: Snapshot, new: Snapshot, old_lines: dict[str, bytes], new_lines: dict[str, bytes]
) -> Matches:
    paths = {path: path for path in old.files if path in new.files}
    vanished, appeared = old.files.keys() - paths.keys(), new.files.keys() - paths.keys()

    def take(scores: Scores) -> set[str]:
        pairs = dict(_mutual_best(scores))
        paths.update(pairs)
        vanished.difference_update(pairs)
        appeared.difference_update(pairs.values())
        return set(pairs.values())

    take(_by_completed_path(vanished, appeared, old, new))
    renamed = take(dict.fromkeys(_sharing(vanished, appeared, str.lower, str.lower), 1))
    renamed |= take(_by_content(vanished, appeared, old_lines, new_lines))
    forwards = [(a, b) for a, b in new.includes_of(appeared) if paths.get(a) == a]
    renamed |= take(_behind_stubs(forwards, old, new, old_lines, new_lines))
    are_all_listed = vanished <= old_lines.keys() and appeared <= new_lines.keys()
    for scores in () if are_all_listed else (_by_name, _by_neighbours):
        found = scores(vanished, appeared, old, new).items()
        renamed |= take(
            {(a, b): s for (a, b), s in found if a not in old_lines or b not in new_lines}
        )
    return Matches(paths, renamed)


def line_list(digests: bytes) -> list[int]:
    lines: list[int] = np.frombuffer(digests, "<u4").tolist()
    return lines


def _mutual_best(scores: Scores) -> Iterator[tuple[str, str]]:
    """The pairs that beat every other pair of either of their files."""
    scores_of = grouped((side, score) for pair, score in scores.items() for side in enumerate(pair))
    for ranking in scores_of.values():
        ranking.sort(reverse=True)
    for pair, score in scores.items():
        if all(
            scores_of[side][0] == score and score not in scores_of[side][1:2]
            for side in enumerate(pair)
        ):
            yield pair


def _sharing(
    vanished: set[str],
    appeared: set[str],
    old_trait: Callable[[str], Hashable],
    new_trait: Callable[[str], Hashable],
) -> Iterator[tuple[str, str]]:
    by_trait = grouped((new_trait(path), path) for path in appeared)
    for path in vanished:
        if (trait := old_trait(path)) and len(others := by_trait.get(trait, ())) <= 100:
            yield from ((path, other) for other in others)


def _by_completed_path(
    vanished: set[str], appeared: set[str], old: Snapshot, new: Snapshot
) -> Scores:
    """Matches the files of which only one release knows the folder. That is no rename."""

    def is_short_for(path: str, release: Snapshot, full: str) -> bool:
        is_bare = release.files[path].is_path_guessed or not release.has_folders
        return is_bare and full.endswith(f"/{path}")

    return {
        (a, b): 1
        for a, b in _sharing(vanished, appeared, file_name, file_name)
        if is_short_for(a, old, b) or is_short_for(b, new, a)
    }


def _by_content(
    vanished: set[str], appeared: set[str], old_lines: dict[str, bytes], new_lines: dict[str, bytes]
) -> Scores:
    vanished, appeared = vanished & old_lines.keys(), appeared & new_lines.keys()
    if not vanished or not appeared:
        return {}
    common = _common_lines(old_lines)
    before = {p: [n for n in line_list(old_lines[p]) if n not in common] for p in vanished}
    after = {p: [n for n in line_list(new_lines[p]) if n not in common] for p in appeared}
    holders = grouped((line, path) for path, lines in after.items() for line in set(lines))
    candidates = set(_sharing(vanished, appeared, _stem, _stem))
    candidates |= set(_sharing(vanished, appeared, old_lines.get, new_lines.get))
    for path, lines in before.items():
        rare = [found for line in set(lines) if len(found := holders.get(line, ())) <= _BOILERPLATE]
        votes = Counter(other for found in rare for other in found)
        candidates |= {(path, other) for other, n in votes.items() if n >= len(set(lines)) / 4}
    scores = {}
    for a, b in candidates:
        keeps_name = _stem(a) == _stem(b)
        if min(len(before[a]), len(after[b])) >= _FEWEST_LINES:
            similarity = Indel.normalized_similarity(before[a], after[b])
        else:
            # With so few distinctive lines, only a copy or a near copy of the same name counts.
            similarity = Indel.normalized_similarity(
                line_list(old_lines[a]), line_list(new_lines[b])
            )
            is_copy = similarity == 1 and bool(before[a])
            if not is_copy and not (keeps_name and similarity >= _OTHER_NAME):
                continue
        if similarity >= (_SAME_NAME if keeps_name else _OTHER_NAME):
            scores[a, b] = similarity + (1 if keeps_name else 0) + _path_likeness(a, b) / 1000
    return scores


def _behind_stubs(
    forwards: list[tuple[str, str]],
    old: Snapshot,
    new: Snapshot,
    old_lines: dict[str, bytes],
    new_lines: dict[str, bytes],
) -> Scores:
    """Matches the files that moved and left a stub. `forwards` lead from stubs to new files."""
    scores, shrunk = {}, set()
    for path, target in forwards:
        if path not in old_lines or not {path, target} <= new_lines.keys():
            if _stem(path) == _stem(target) and _took_over_includes(path, target, old, new):
                scores[path, target] = 1.0
        elif old_lines[path] != new_lines[path] and not is_source(path):
            is_empty = new.files[path].code_bytes == 0 and bool(old.files[path].code_bytes)
            if is_empty or len(new_lines[path]) <= _STUB_SHARE * len(old_lines[path]):
                shrunk.add((path, target))
    found = _by_content({a for a, _ in shrunk}, {b for _, b in shrunk}, old_lines, new_lines)
    return scores | {pair: score for pair, score in found.items() if pair in shrunk}


def _took_over_includes(path: str, target: str, old: Snapshot, new: Snapshot) -> bool:
    before, stub, after = (
        {name for is_include, name in release.neighbours.get(file, ()) if is_include}
        for release, file in ((old, path), (new, path), (new, target))
    )
    return (
        len(stub) == 1 and bool(before) and len(before & after) >= _SAME_NAME * len(before | after)
    )


def _common_lines(listings: dict[str, bytes]) -> set[int]:
    """Returns the lines that many files share, such as licences and braces."""
    # Each file's distinct lines. On arrays this small, np.unique takes several times as long.
    ordered = (np.sort(np.frombuffer(digests, "<u4")) for digests in listings.values())
    distinct = [part for own in ordered for part in (own[:1], own[1:][own[1:] != own[:-1]])]
    lines, files = np.unique(np.concatenate(distinct), return_counts=True)
    return set(lines[files > max(5, len(listings) / 10)].tolist())


def _by_name(vanished: set[str], appeared: set[str], old: Snapshot, new: Snapshot) -> Scores:
    scores = {}
    for a, b in _sharing(vanished, appeared, _stem, _stem):
        before, after = old.neighbours.get(a, set()), new.neighbours.get(b, set())
        if before and after:
            similarity = 2 * len(before & after) / (len(before) + len(after))
        else:
            similarity = _SAME_NAME if before == after and file_name(a) == file_name(b) else 0
        if similarity >= _SAME_NAME:
            scores[a, b] = similarity + _path_likeness(a, b) / 1000
    return scores


def _by_neighbours(vanished: set[str], appeared: set[str], old: Snapshot, new: Snapshot) -> Scores:
    """Matches files that have similar names, the same includes and the same includers."""

    def telling(release: Snapshot) -> Callable[[str], Hashable]:
        def trait(path: str) -> Hashable:
            neighbours = frozenset(release.neighbours.get(path, ()))
            is_included = any(not is_include for is_include, _ in neighbours)
            return neighbours if is_included and len(neighbours) >= _FEWEST_NEIGHBOURS else None

        return trait

    pairs = _sharing(vanished, appeared, telling(old), telling(new))
    scores = {(a, b): _path_likeness(_stem(a)[0], _stem(b)[0]) for a, b in pairs}
    return {pair: score for pair, score in scores.items() if score >= _SIMILAR_NAME}


def _stem(path: str) -> tuple[str, bool]:
    """Returns a key under which foo.h equals Foo.hpp, and differs from foo.cpp."""
    return stem(path).lower(), is_source(path)


def _path_likeness(one: str, other: str) -> float:
    return Indel.normalized_similarity(one, other)
