"""A folder of Parquet tables with a manifest, which a crash leaves wholly old or wholly new."""

import hashlib
import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from doxtrend.pipeline.system.digests import DIGEST_PATTERN, digest
from doxtrend.pipeline.system.disk import (
    aside,
    prune,
    remove,
    rename_durably,
    write_atomically,
    write_each_atomically,
)

if TYPE_CHECKING:
    import polars as pl

_MANIFEST = "manifest.json"
_OWN_FILES = rf"\w+\.{DIGEST_PATTERN}\.parquet|manifest\.json"


class DamagedTablesError(Exception):
    """The message names the file."""


class PackedTables(NamedTuple):
    """Tables as Parquet in memory, as they travel from a worker."""

    tables: dict[str, bytes]
    rows: dict[str, int]
    facts: dict[str, Any]

    @classmethod
    def of(cls, frames: Mapping[str, "pl.DataFrame"], facts: dict[str, Any]) -> "PackedTables":
        tables = {}
        for name, frame in frames.items():
            frame.write_parquet(buffer := io.BytesIO(), statistics=False)
            tables[name] = buffer.getvalue()
        return cls(tables, {name: len(frame) for name, frame in frames.items()}, facts)

    @property
    def content_hash(self) -> str:
        contents = {name: hashlib.sha256(data).hexdigest() for name, data in self.tables.items()}
        return digest(contents, self.facts)

    def read(self, table: str, *columns: str) -> "pl.DataFrame":
        return _frame(self.tables[table], columns)


@dataclass(frozen=True)
class TableFolder:
    folder: Path
    content_hash: str
    fingerprint: str  # It identifies the input that the tables were made from.
    facts: dict[str, Any]
    rows: dict[str, int]
    checksums: dict[str, int]
    origin: dict[str, Any]  # Unlike the facts, no part of the content.
    format: int

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.{self.content_hash}.parquet"

    def read(self, table: str, *columns: str) -> "pl.DataFrame":
        return _frame(self._checked_bytes(table), columns)

    def packed(self) -> PackedTables:
        tables = {name: self._checked_bytes(name) for name in self.rows}
        return PackedTables(tables, self.rows, self.facts)

    def verify(self) -> None:
        for name in self.rows:
            self._checked_bytes(name)

    def _checked_bytes(self, table: str) -> bytes:
        try:
            data = self.path(table).read_bytes()
        except FileNotFoundError:
            raise DamagedTablesError(f"{self.path(table).name} is missing") from None
        if zlib.crc32(data) != self.checksums[table]:
            raise DamagedTablesError(f"{self.path(table).name} is damaged")
        return data


def _frame(parquet: bytes, columns: tuple[str, ...]) -> "pl.DataFrame":
    import polars as pl  # Not at the top: a run with nothing new does without it.

    return pl.read_parquet(parquet, columns=list(columns) or None)


def write_table_folder(
    folder: Path,
    packed: PackedTables,
    fingerprint: str = "",
    origin: dict[str, Any] | None = None,
    format: int = 0,
) -> TableFolder:
    """A new folder is renamed in. In an existing one, the manifest switches to the new files."""
    fields: dict[str, Any] = {
        "token": packed.content_hash,
        "fingerprint": fingerprint,
        "facts": packed.facts,
        "rows": packed.rows,
        "checksums": {name: zlib.crc32(data) for name, data in packed.tables.items()},
        "origin": origin or {},
        "format": format,
    }
    target = folder if folder.is_dir() else aside(folder)
    written = _described(target, fields)
    try:
        tables = {written.path(name).name: data for name, data in packed.tables.items()}
        write_each_atomically(target, tables)
        manifest = json.dumps({**fields, "digest": digest(fields)}, indent=1)
        write_atomically(target / _MANIFEST, f"{manifest}\n".encode())
        remove_leftovers(written)
        if target != folder:
            rename_durably(target, folder)
    finally:
        if target != folder:
            remove(target)
    return _described(folder, fields)


def open_table_folder(folder: Path) -> TableFolder:
    """Reads only the manifest. `verify` checks every byte."""
    try:
        fields = dict(json.loads((folder / _MANIFEST).read_bytes()))
        if fields.pop("digest", None) == digest(fields):
            return _described(folder, fields)
    except (FileNotFoundError, NotADirectoryError):
        raise DamagedTablesError(f"{_MANIFEST} is missing") from None
    except (ValueError, TypeError, KeyError):
        pass
    raise DamagedTablesError(f"{_MANIFEST} is damaged")


def _described(folder: Path, fields: dict[str, Any]) -> TableFolder:
    values = [fields[name] for name in ("token", "fingerprint", "facts", "rows", "checksums")]
    return TableFolder(folder, *values, fields.get("origin", {}), fields.get("format", 1))  # type: ignore[call-arg]


def has_tables(folder: Path) -> bool:
    """Whether doxtrend wrote here, and not a file manager or a backup tool."""
    return (folder / _MANIFEST).exists() or any(folder.glob("*.parquet"))


def remove_leftovers(tables: TableFolder) -> None:
    prune(tables.folder, _OWN_FILES, {_MANIFEST, *(tables.path(name).name for name in tables.rows)})


def remove_table_folder(folder: Path) -> None:
    """It is renamed first, so that a crash leaves no half of it."""
    if folder.exists():
        remove(aside(folder))
        rename_durably(folder, aside(folder))
        remove(aside(folder))
