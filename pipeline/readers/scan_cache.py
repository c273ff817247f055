"""What was scanned before, under a hash of exactly that text, for all releases and runs."""

import hashlib
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Self

from doxtrend.pipeline.model.result_versions import READER_VERSION

SCAN_CACHE_NAME = f"scans-{READER_VERSION}.sqlite"
SCAN_CACHE_PATTERN = r"scans-\d+\.sqlite(?:-journal)?"

_WAIT_SECONDS = 60


def key_of(kind: str, text: bytes) -> str:
    return hashlib.blake2b(text, digest_size=16, person=kind.encode()).hexdigest()


class ScanCache:
    """Several processes may use one file. If it is damaged or full, the work is only done again."""

    def __init__(self, folder: Path | None = None, *, is_read: bool = True) -> None:
        """Without a folder, it lasts as long as this object. `is_read` is false to scan anew."""
        self._path, self._is_read = folder and folder / SCAN_CACHE_NAME, is_read
        self._new: dict[str, str] = {}
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        if self._path:
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
            self._run("create table if not exists scans (key text primary key, value blob)")
        return self

    def __exit__(self, *_: object) -> None:
        if self._path and self._new:
            rows = [(key, zlib.compress(value.encode(), 1)) for key, value in self._new.items()]
            self._run("insert or replace into scans values (?, ?)", rows)
        if self._database:
            self._database.close()

    def get(self, key: str) -> str | None:
        if key in self._new or not self._database or not self._is_read:
            return self._new.get(key)
        with suppress(sqlite3.Error, zlib.error):
            for (value,) in self._database.execute("select value from scans where key = ?", [key]):
                return zlib.decompress(value).decode()
        return None

    def put(self, key: str, value: str) -> None:
        self._new[key] = value

    def _run(self, statement: str, rows: list[tuple[str, bytes]] | None = None) -> None:
        assert self._path
        try:
            self._database = self._database or sqlite3.connect(self._path, _WAIT_SECONDS)
            with self._database as database:
                database.executemany(statement, rows) if rows else database.execute(statement)
        except sqlite3.OperationalError:
            pass  # It is locked, or the disk is full.
        except sqlite3.DatabaseError:
            self._path.unlink(missing_ok=True)  # It is damaged, and the next release starts anew.
