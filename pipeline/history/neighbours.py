"""The comparison of each release with the one before it: cached, or made on every core."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import NamedTuple

from doxtrend.pipeline.history.compare import compare, no_comparison
from doxtrend.pipeline.history.snapshot import Snapshot
from doxtrend.pipeline.keys import ReleaseKey, digest
from doxtrend.pipeline.store.bundle import Bundle, Payload
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.store.tables import keyed
from doxtrend.pipeline.versioning import MODEL_VERSION
from doxtrend.pipeline.workers import cores_for, worker_pool

_WORTH_A_POOL = 25_000  # Files. Fewer are compared in the time that workers take to start.
_STRETCH = 4  # Releases in a row, for which each is loaded once.


class Neighbours(NamedTuple):
    key: ReleaseKey
    release: Bundle
    previous: tuple[str, Bundle] | None

    @property
    def cache_key(self) -> str:
        sides = self.previous and self.previous[1].token, self.release.token
        return digest(MODEL_VERSION, self.key, sides)


def comparisons(pairs: list[Neighbours], cache: Cache, jobs: int | None) -> list[Bundle]:
    found = {pair.key: bundle for pair in pairs if (bundle := cache.find(pair.cache_key))}

    def missing() -> list[Neighbours]:
        return [pair for pair in pairs if pair.key not in found]

    def keep(results: Iterator[list[tuple[Neighbours, Payload]]]) -> None:
        for stretch in results:
            found.update({pair.key: cache.put(pair.cache_key, made) for pair, made in stretch})

    workers = min(cores_for(jobs), len(_stretches(missing())))
    if workers > 1 and sum(pair.release.rows["files"] for pair in missing()) >= _WORTH_A_POOL:
        with suppress(BrokenExecutor), worker_pool(workers) as pool:
            keep(pool.map(_compare_all, _stretches(missing())))
    keep(map(_compare_all, _stretches(missing())))  # All of them, or what a dead worker left.
    return [found[pair.key] for pair in pairs]


def _stretches(pairs: list[Neighbours]) -> list[list[Neighbours]]:
    return [pairs[start : start + _STRETCH] for start in range(0, len(pairs), _STRETCH)]


def _compare_all(pairs: list[Neighbours]) -> list[tuple[Neighbours, Payload]]:
    made = []
    new = None
    for pair in pairs:
        if pair.previous is None:
            tables = no_comparison()
        else:
            name, bundle = pair.previous
            old = new if new and new.bundle == bundle else Snapshot(name, bundle)
            new = Snapshot(pair.key.release, pair.release)
            tables = compare(old, new)
        made.append((pair, Payload.of(keyed(pair.key, tables), {})))
    return made
