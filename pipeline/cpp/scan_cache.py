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
from doxtrend.pipeline.cpp.scans import Listing, Scan, scan
from doxtrend.pipeline.model.limits import REMEMBERED_FILES
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.faults import Fault

SCAN_CACHE_PATTERN = r"scans-\w+\.sqlite(?:-journal)?"
_WAIT_SECONDS = 60
_SAVED_TOGETHER = 200

_remembered: OrderedDict[bytes, Scan] = OrderedDict()


def scan_cache_name() -> str:
    return f"scans-{version_of(__name__)}.sqlite"


class ScanCache:
    """Several processes may use one file. If it is damaged or full, the work is only done again."""

    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder, only this process remembers the scans."""
        self._path = folder and folder / scan_cache_name()
        self._unsaved: list[tuple[bytes, bytes]] = []
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        if self._path:
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
            self._run("create table if not exists scans (key blob primary key, value blob)")
        return self

    def __exit__(self, *_: object) -> None:
        self._save()
        if self._database:
            self._database.close()

    def scan(self, text: bytes, *, with_names: bool) -> Scan:
        """`text` is UTF-8 with line feeds."""
        key = hashlib.sha256(text).digest()
        found = _remembered.get(key)
        if found is None or (with_names and not found.has_names):
            found = self._saved(key)
        if found is None or (with_names and not found.has_names):
            found = scan(text, with_names=with_names)
            if isinstance(found.listing.names, Fault):  # The fault may pass.
                return found
            self._keep(key, found)
        _remembered[key] = found
        if len(_remembered) > REMEMBERED_FILES:
            _remembered.popitem(last=False)
        return found

    def _saved(self, key: bytes) -> Scan | None:
        if self._database:
            with suppress(sqlite3.Error, zlib.error):
                for (value,) in self._database.execute(
                    "select value from scans where key = ?", [key]
                ):
                    return _decoded(value)
        return None

    def _keep(self, key: bytes, found: Scan) -> None:
        if self._database:
            self._unsaved.append((key, _encoded(found)))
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


def _encoded(found: Scan) -> bytes:
    """The names are JSON already, and so follow the rest on a line of their own."""
    listing, inclusions, pragmas, *rest = found
    fields = [listing._replace(names=None), inclusions, list(pragmas.items()), *rest]
    outline = json.dumps(fields, default=lambda digests: base64.b64encode(digests).decode())
    return zlib.compress(f"{outline}\n{listing.names or ''}".encode(), 1)


def _decoded(value: bytes) -> Scan:
    outline, _, names = zlib.decompress(value).decode().partition("\n")
    (whole, bare, *rest), inclusions, pragmas, directives, has_names = json.loads(outline)
    digests = base64.b64decode(whole), None if bare is None else base64.b64decode(bare)
    return Scan(
        Listing(*digests, *rest)._replace(names=names or None),
        [Inclusion(a, b, c, Condition(how), *others) for a, b, c, how, *others in inclusions],
        dict(pragmas),
        list(map(Directive._make, directives)),
        has_names,
    )
