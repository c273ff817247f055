"""Bytes under a key, in a file that several processes share. All of it can be made again."""

import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path

_WAIT_SECONDS = 60
_SAVED_TOGETHER = 100


class SavedValues:
    """If the file is damaged or the disk is full, the work is only done again."""

    def __init__(self, path: Path | None) -> None:
        """Without a path, nothing is kept."""
        self._path = path
        self._unsaved: list[tuple[bytes, bytes]] = []
        self._database: sqlite3.Connection | None = None

    @property
    def is_open(self) -> bool:
        return self._database is not None

    def open(self) -> None:
        if self._path:
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
            self._run("pragma synchronous = off")  # A damaged file is only made again.
            self._run("create table if not exists scans (key blob primary key, value blob)")

    def close(self) -> None:
        self._save()
        if self._database:
            self._database.close()

    def get(self, key: bytes) -> bytes | None:
        if self._database:
            with suppress(sqlite3.Error, zlib.error):
                query = "select value from scans where key = ?"
                for (value,) in self._database.execute(query, [key]):
                    return zlib.decompress(value)
        return None

    def put(self, key: bytes, value: bytes) -> None:
        if self._database:
            self._unsaved.append((key, zlib.compress(value, 1)))
        if len(self._unsaved) >= _SAVED_TOGETHER:
            self._save()

    def _save(self) -> None:
        if self._unsaved:
            self._run("insert or replace into scans values (?, ?)", self._unsaved)
            self._unsaved = []

    def _run(self, statement: str, rows: list[tuple[bytes, bytes]] | None = None) -> None:
        assert self._path
        try:
            self._database = self._database or sqlite3.connect(self._path, _WAIT_SECONDS)
            with self._database as database:
                database.executemany(statement, rows) if rows else database.execute(statement)
        except sqlite3.OperationalError:
            pass  # It is locked, or the disk is full.
        except sqlite3.DatabaseError:
            self._path.unlink(missing_ok=True)  # It is damaged, and the next release starts anew.
