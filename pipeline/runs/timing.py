"""Storing the times of a build with a release."""

from pathlib import Path

from doxtrend.pipeline.advice.checkout import Checkout
from doxtrend.pipeline.analysis.scope import ScopedRelease
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.patching import published_release
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.store.table_folder import PackedTables
from doxtrend.pipeline.system.errors import InputError, UsageError
from doxtrend.pipeline.system.workers import Workers
from doxtrend.pipeline.text.wording import abridged, counted
from doxtrend.pipeline.times.reading import read_times


def store_times(
    home: Home, key: ReleaseKey, folder: Path, expanded_bytes: dict[str, int | None]
) -> list[str]:
    """Returns notes for the user. The caller holds the home's lock, and then publishes."""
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
        notes = _differences(Path(times.root or ""), placed.load()) if is_at_hand else []
    except InputError as error:
        raise UsageError(
            f"{folder} seems to be the build of another checkout than {key}: {error}."
        ) from None
    Store(home).put_times(key, PackedTables.of(times.tables, {}))
    return [*notes, *times.notes]


def _differences(root: Path, release: ScopedRelease) -> list[str]:
    listed = release.tables["listings"]["path"].to_list()
    if not any((root / path).is_file() for path in listed):
        return []
    checkout = Checkout(root, release)
    present = list(filter(checkout.has, listed))
    changed = list(filter(checkout.differs, present))
    share = f"{len(changed):,} of {counted(len(present), 'file')}"
    words = f"{share} in {root} differ ({abridged(changed)})"
    if 2 * len(changed) > len(present):
        raise InputError(words)
    return [f"The checkout that was built is not quite this release: {words}."] * bool(changed)
