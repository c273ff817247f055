"""A folder of Parquet tables with a manifest, which a crash leaves wholly old or wholly new."""

import hashlib
import io
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from doxtrend.pipeline.store.packs import SHARED_COLUMNS, Packs, with_values, without_values
from doxtrend.pipeline.system.digests import (
    DIGEST_PATTERN,
    DamagedTablesError,
    checked_bytes,
    digest,
)
from doxtrend.pipeline.system.disk import (
    aside,
    prune,
    remove,
    rename_durably,
    write_each_atomically,
)

if TYPE_CHECKING:
    import polars as pl

# Only advice reads these tables. A release can gain them later, and is still the same release.
NAME_TABLES = ("names", "scan_faults", "library_files", "library_headers")

_MANIFEST = "manifest.json"
_OWN_FILES = rf"\w+\.{DIGEST_PATTERN}\.parquet|manifest\.json"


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
        return _hash({n: t for n, t in self.tables.items() if n not in NAME_TABLES}, self.facts)

    def read(self, table: str, *columns: str) -> "pl.DataFrame":
        return _frame(self.tables[table], columns)

    def with_tables(self, other: "PackedTables") -> "PackedTables":
        return self._replace(tables=self.tables | other.tables, rows=self.rows | other.rows)


@dataclass(frozen=True)
class TableFolder:
    folder: Path
    token: str  # The token is part of the name of each table's file.
    content_hash: str  # Other parts of the store refer to it, so it holds through migrations.
    fingerprint: str  # The fingerprint identifies the input that the tables were made from.
    facts: dict[str, Any]
    rows: dict[str, int]
    checksums: dict[str, int]
    origin: dict[str, Any]  # Unlike the facts, it is no part of the content.
    format: int
    packs: dict[str, Packs]  # These tables keep their large values in packs. See packs.py.

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.{self.token}.parquet"

    def read(self, table: str, *columns: str) -> "pl.DataFrame":
        frame = _frame(self._checked_bytes(table), columns)
        if table in self.packs:
            return with_values(frame, table, packs_folder(self.folder), self.packs[table])
        return frame

    def packed(self) -> PackedTables:
        """Returns whole tables, which need no packs."""
        own = {name: self._checked_bytes(name) for name in self.rows}
        shared = PackedTables.of({name: self.read(name) for name in self.packs}, {})
        return PackedTables(own, self.rows, self.facts).with_tables(shared)

    def verify(self, sound_packs: set[tuple[str, str]] | None = None) -> None:
        """Checks every byte. With `sound_packs`, each pack is checked once for all releases."""
        for name in self.rows:
            self._checked_bytes(name)
        sound, project = set() if sound_packs is None else sound_packs, self.folder.parent.name
        for pack, checksum in (one for packs in self.packs.values() for one in packs.items()):
            if (project, pack) not in sound:
                checked_bytes(packs_folder(self.folder) / pack, checksum)
                sound.add((project, pack))

    def _checked_bytes(self, table: str) -> bytes:
        return checked_bytes(self.path(table), self.checksums[table])


def packs_folder(release: Path) -> Path:
    """Returns store/packs/PROJECT for store/releases/PROJECT/RELEASE."""
    return release.parents[2] / "packs" / release.parent.name


def _hash(tables: dict[str, bytes], *others: object) -> str:
    return digest({n: hashlib.sha256(data).hexdigest() for n, data in tables.items()}, *others)


def _frame(parquet: bytes, columns: tuple[str, ...]) -> "pl.DataFrame":
    import polars as pl  # Not at the top: a run with nothing new does without it.

    return pl.read_parquet(parquet, columns=list(columns) or None)


def write_table_folder(
    folder: Path,
    packed: PackedTables,
    fingerprint: str = "",
    origin: dict[str, Any] | None = None,
    format: int = 0,
    *,
    content_hash: str | None = None,
    neighbours: Sequence[TableFolder] | None = None,
    write: Callable[[Path, Mapping[str, bytes]], None] = write_each_atomically,
) -> TableFolder:
    """Writes tables atomically: by renaming a new folder, or by switching its manifest.

    With `neighbours`, the large values go into packs, or are found in theirs.
    """
    content_hash = content_hash or packed.content_hash
    packs: dict[str, Packs] = {}
    for name in sorted(SHARED_COLUMNS.keys() & packed.rows) if neighbours is not None else ():
        offered = {p: crc for one in neighbours or () for p, crc in one.packs.get(name, {}).items()}
        table, packs[name] = without_values(packed.read(name), name, packs_folder(folder), offered)
        packed = packed.with_tables(PackedTables.of({name: table}, {}))
    fields: dict[str, Any] = {
        "token": _hash(packed.tables, packed.facts, packs),
        "content": content_hash,
        "fingerprint": fingerprint,
        "facts": packed.facts,
        "rows": packed.rows,
        "checksums": {name: zlib.crc32(data) for name, data in packed.tables.items()},
        "origin": origin or {},
        "format": format,
        # The digest of a manifest sorts keys, so it would miss a change of their order.
        "packs": {name: list(some.items()) for name, some in packs.items()},
    }
    target = folder if folder.is_dir() else aside(folder)
    written = _described(target, fields)
    try:
        tables = {written.path(name).name: data for name, data in packed.tables.items()}
        write(target, tables)
        manifest = json.dumps({**fields, "digest": digest(fields)}, indent=1)
        write(target, {_MANIFEST: f"{manifest}\n".encode()})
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
        raise DamagedTablesError(folder / _MANIFEST, "missing") from None
    except (ValueError, TypeError, KeyError):
        pass
    raise DamagedTablesError(folder / _MANIFEST, "damaged")


def _described(folder: Path, fields: dict[str, Any]) -> TableFolder:
    return TableFolder(
        folder,
        fields["token"],
        fields.get("content", fields["token"]),
        fields["fingerprint"],
        fields["facts"],
        fields["rows"],
        fields["checksums"],
        fields.get("origin", {}),
        fields.get("format", 1),
        {name: dict(some) for name, some in fields.get("packs", {}).items()},
    )


def has_tables(folder: Path) -> bool:
    """Whether doxtrend wrote here, and not a file manager or a backup tool."""
    return (folder / _MANIFEST).exists() or any(folder.glob("*.parquet"))


def remove_leftovers(tables: TableFolder) -> None:
    prune(tables.folder, _OWN_FILES, {_MANIFEST, *(tables.path(name).name for name in tables.rows)})


def remove_table_folder(folder: Path) -> None:
    """Removes a folder. It is renamed first, so that a crash leaves no half of it."""
    if folder.exists():
        remove(aside(folder))
        rename_durably(folder, aside(folder))
        remove(aside(folder))
