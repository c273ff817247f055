"""Bundles that are derived from the store. One that is missing or damaged is made again."""

from collections.abc import Callable
from pathlib import Path

from doxtrend.pipeline.disk import keep_only
from doxtrend.pipeline.store.bundle import (
    Bundle,
    DamagedBundleError,
    Payload,
    open_bundle,
    write_bundle,
)


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._used: set[str] = set()

    def get(self, key: str, make: Callable[[], Payload]) -> Bundle:
        return self.find(key) or self.put(key, make())

    def find(self, key: str) -> Bundle | None:
        self._used.add(key)
        try:
            return open_bundle(self._folder / key)
        except DamagedBundleError:
            return None

    def put(self, key: str, payload: Payload) -> Bundle:
        self._used.add(key)
        return write_bundle(self._folder / key, payload)

    def prune(self) -> None:
        """Keep only what was asked for."""
        keep_only(self._folder, self._used)
