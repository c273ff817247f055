"""What was scanned before, under a hash of exactly that text, for all releases and runs."""

import base64
import hashlib
import json
import sqlite3
import zlib
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Self

from doxtrend.pipeline.cpp.directives import Condition, Directive
from doxtrend.pipeline.cpp.inclusions import Inclusion
from doxtrend.pipeline.cpp.scans import Listing, Scan, names_in, scan
from doxtrend.pipeline.model.limits import REMEMBERED_FILES
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.faults import Fault

SCAN_CACHE_PATTERN = r"scans-\w+\.sqlite(?:-journal)?"

_NAMES = b"names "  # This starts the key of the names, which are saved apart from the rest.

_remembered: OrderedDict[bytes, Scan] = OrderedDict()

_WAIT_SECONDS = 60
_SAVED_TOGETHER = 100


class SavedValues:
    """Bytes under a key, in an SQLite file that several processes share.

    If the file is damaged or the disk is full, the work is only done again.
    """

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
            pass  # The cache is locked, or the disk is full.
        except sqlite3.DatabaseError:
            self._path.unlink(missing_ok=True)  # A damaged cache is started anew.


def scan_cache_name() -> str:
    return f"scans-{version_of(__name__)}.sqlite"


class ScanCache:
    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder, only this process remembers the scans."""
        # The answers of compilers are kept in the same file.
        self.saved = SavedValues(folder and folder / scan_cache_name())

    def __enter__(self) -> Self:
        self.saved.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.saved.close()

    def find(self, key: bytes, *, with_names: bool) -> Scan | None:
        found = _remembered.get(key)
        if found is None and (value := self.saved.get(key)):
            found = _remember(key, _decoded(value))
        if found is None or found.has_names or not with_names:
            return found
        names = self.saved.get(_NAMES + key)
        return None if names is None else _remember(key, _named(found, names.decode() or None))

    def scan(self, text: bytes, *, with_names: bool, key: bytes | None = None) -> Scan:
        """Scans UTF-8 text, unless its hash or `key`, such as a blob's id, is known."""
        key = key or hashlib.sha256(text).digest()
        if found := self.find(key, with_names=with_names):
            return found
        if (found := _remembered.get(key)) is None:
            found = _remember(key, scan(text))
            if self.saved.is_open:
                self.saved.put(key, _encoded(found))
        if not with_names:
            return found
        if isinstance(names := names_in(text), Fault):  # The fault may pass, so it is not kept.
            return _named(found, names)
        self.saved.put(_NAMES + key, (names or "").encode())
        return _remember(key, _named(found, names))


def _named(found: Scan, names: str | Fault | None) -> Scan:
    return found._replace(listing=found.listing._replace(names=names), has_names=True)


def _remember(key: bytes, found: Scan) -> Scan:
    _remembered[key] = found
    if len(_remembered) > REMEMBERED_FILES:
        _remembered.popitem(last=False)
    return found


def _encoded(found: Scan) -> bytes:
    fields = [found.listing, found.inclusions, list(found.pragmas.items()), found.directives]
    return json.dumps(fields, default=lambda digests: base64.b64encode(digests).decode()).encode()


def _decoded(value: bytes) -> Scan:
    (whole, bare, *rest), inclusions, pragmas, directives = json.loads(value)
    digests = base64.b64decode(whole), None if bare is None else base64.b64decode(bare)
    return Scan(
        Listing(*digests, *rest),
        [Inclusion(a, b, c, Condition(how), *others) for a, b, c, how, *others in inclusions],
        dict(pragmas),
        list(map(Directive._make, directives)),
    )
