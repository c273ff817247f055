"""A project's releases in order, each with aligned paths and its comparison."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.history.neighbours import Neighbours, comparisons
from doxtrend.pipeline.history.rebase import rebased
from doxtrend.pipeline.history.roots import Rooted, align_roots
from doxtrend.pipeline.keys import ReleaseKey, digest
from doxtrend.pipeline.store.bundle import Bundle
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.versioning import MODEL_VERSION


class Step(NamedTuple):
    key: ReleaseKey
    ordinal: int
    previous: str | None
    release: Bundle
    comparison: Bundle


def build_timelines(
    projects: dict[str, dict[str, Bundle]],
    cache: Cache,
    jobs: int | None,
    *,
    newest: int | None = None,
) -> list[list[Step]]:
    """With `newest`, only that many releases are kept, though all of them align the paths."""
    pairs = []
    for project, stored in projects.items():
        before = None
        for name, release in _aligned(stored, cache, newest):
            pairs.append(Neighbours(ReleaseKey(project, name), release, before))
            before = name, release
    timelines: dict[str, list[Step]] = {project: [] for project in projects}
    for pair, comparison in zip(pairs, comparisons(pairs, cache, jobs), strict=True):
        steps = timelines[pair.key.project]
        previous = steps[-1].key.release if steps else None
        steps.append(Step(pair.key, len(steps) + 1, previous, pair.release, comparison))
    return list(timelines.values())


def origins(steps: list[Step]) -> Iterator[tuple[str, str, int, str]]:
    """From which ordinal on a path holds a file that began under another name.

    A file that comes back to the path it vanished from is the same file. One that takes the
    path of a renamed file is not.
    """
    known: dict[str, str] = {}
    vacated: set[str] = set()
    for step in steps[1:]:
        pairs = step.comparison.read("pairs", "path", "previous_path")
        moved = pairs.filter(pl.col("path").ne_missing(pl.col("previous_path")))
        for path, previous in moved.iter_rows():
            if previous is not None:
                known[path] = known.get(previous, previous)
                vacated.add(previous)
            elif path in vacated:
                known[path] = f"{path}\n{step.key.release}"
            else:
                continue
            vacated.discard(path)
            yield step.key.project, path, step.ordinal, known[path]


def _aligned(
    stored: dict[str, Bundle], cache: Cache, newest: int | None
) -> Iterator[tuple[str, Bundle]]:
    roots = [
        Rooted(bundle.facts["root"], bundle.facts["is_root_stripped"], partial(_paths, bundle))
        for bundle in stored.values()
    ]
    rebases = list(zip(stored.items(), align_roots(roots), strict=True))
    for (name, bundle), rebase in rebases[-(newest or 0) :]:
        if rebase.old == rebase.new:
            yield name, bundle
        else:
            key = digest(MODEL_VERSION, bundle.token, rebase)
            yield name, cache.get(key, partial(rebased, bundle, rebase))


def _paths(bundle: Bundle) -> list[str]:
    return bundle.read("files", "path")["path"].to_list()
