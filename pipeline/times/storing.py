"""Storing the times of a build with a release."""

from pathlib import Path

import polars as pl

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.database.releases import published_release
from doxtrend.pipeline.ingest.checkout import Checkout
from doxtrend.pipeline.model.graph import IncludeGraph
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.store.table_folder import PackedTables
from doxtrend.pipeline.system.errors import InputError, UsageError
from doxtrend.pipeline.system.workers import Workers
from doxtrend.pipeline.text.wording import abridged, counted
from doxtrend.pipeline.times.reading import read_times


def store_times(
    home: Home, key: ReleaseKey, folder: Path, expanded_bytes: dict[str, int | None]
) -> list[str]:
    """Stores a build's times, and returns notes. The caller holds the home's lock."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is no folder.")
    placed = published_release(home, key)
    paths = set(placed.stored.read("files", "path")["path"])
    shown = {path: placed.rebase.apply(path) for path in paths}
    unit_bytes = {
        path: expanded_bytes[name] for path, name in shown.items() if name in expanded_bytes
    }
    try:
        with Workers(load_settings(home).jobs) as workers:
            times = read_times(folder, paths, unit_bytes, workers)
        is_at_hand = times.root and Path(times.root).is_dir()
        release = placed.load()
        changed = _changed_files(Path(times.root or ""), release) if is_at_hand else []
    except InputError as error:
        raise UsageError(
            f"{folder} seems to be the build of another checkout than {key}: {error}."
        ) from None
    other_code = _reaching(changed, release)
    untimed = [path for path, name in shown.items() if name in other_code]
    tables = _without_times_of(untimed, times.tables)
    Store(home).put_times(key, PackedTables.of(tables, {}), placed.stored)
    if not changed:
        return times.notes
    note = (
        f"The checkout that was built is not quite this release, since it has another"
        f" {abridged(changed)}. What reaches that has no time."
    )
    return [note, *times.notes]


def _changed_files(root: Path, release: ScopedRelease) -> list[str]:
    listed = release.tables["listings"]["path"].to_list()
    if not any((root / path).is_file() for path in listed):
        return []
    checkout = Checkout(root, release)
    present = list(filter(checkout.has, listed))
    changed = list(filter(checkout.differs, present))
    if 2 * len(changed) > len(present):
        share = f"{len(changed):,} of {counted(len(present), 'file')}"
        raise InputError(f"{share} in {root} differ ({abridged(changed)})")
    return changed


def _reaching(paths: list[str], release: ScopedRelease) -> set[str]:
    edges = release.tables["includes"].filter(~pl.col("is_external"))["includer", "included"]
    graph = IncludeGraph(release.tables["files"]["path"].to_list(), edges.rows())
    wanted = graph.bitmap(paths)
    return {path for path, reach in zip(graph.paths, graph.reach, strict=True) if reach & wanted}


def _without_times_of(paths: list[str], tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    is_timed = ~pl.col("path").is_in(paths).fill_null(False)
    seconds = (pl.when(is_timed).then(name) for name in ("seconds", "frontend_seconds"))
    return {
        "compilations": tables["compilations"].with_columns(seconds),
        "headers": tables["headers"].filter(is_timed),
    }
