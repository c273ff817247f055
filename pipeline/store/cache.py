"""Tables that are derived from the store. Any that are missing or damaged are made again."""

from collections.abc import Container
from pathlib import Path

from doxtrend.pipeline.store.table_folder import (
    PackedTables,
    TableFolder,
    open_table_folder,
    write_table_folder,
)
from doxtrend.pipeline.system.digests import DIGEST_PATTERN, DamagedTablesError
from doxtrend.pipeline.system.disk import prune, remove_if_empty, write_without_syncing


class Cache:
    def __init__(self, folder: Path, *, also_in: Path | None = None) -> None:
        """`also_in` is another cache, which is only read."""
        self._folder = folder
        self._searched = [folder, *([also_in] if also_in else [])]

    def find(self, key: str, *, is_verified: bool = True) -> TableFolder | None:
        for folder in self._searched:
            try:
                found = open_table_folder(folder / key)
                if is_verified:
                    found.verify()
            except DamagedTablesError:
                continue
            return found
        return None

    def put(self, key: str, packed: PackedTables) -> TableFolder:
        return write_table_folder(self._folder / key, packed, write=write_without_syncing)

    def keep_only(self, keys: Container[str]) -> None:
        prune(self._folder, DIGEST_PATTERN, keys)
        remove_if_empty(self._folder)
