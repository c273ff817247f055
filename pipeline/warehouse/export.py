"""Exporting the public tables to a folder or an object store, with one file for each release.

A manifest in the folder lists each file that doxtrend wrote, with a hash of its rows and a checksum
of its bytes. The hash tells whether a file must be written again. The checksum tells whether it is
still doxtrend's own, since no other file is ever replaced or deleted. A file is listed before it is
written, so the next export finishes one that was interrupted.
"""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote

import polars as pl
from pydantic import BaseModel, ValidationError

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, read_frame
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.urls import file_system
from doxtrend.pipeline.terminal.output import csv_cell
from doxtrend.pipeline.text.wording import abridged
from doxtrend.pipeline.warehouse.schema import TABLES

_RELEASES_AT_ONCE = 50  # This bounds the memory.
_EMPTY = ReleaseKey("empty", "empty")  # A table without rows gets this file, which has its columns.


class Exported(NamedTuple):
    written: int
    unchanged: int
    removed: int
    kept: list[str]  # These were to be removed, but someone else has changed them.


class _Part(NamedTuple):
    table: str
    release: ReleaseKey
    rows_hash: str


class _Written(BaseModel):
    rows_hash: str | None = None  # All three are None while the file is being written.
    size: int | None = None
    sha256: str | None = None


class _Manifest(BaseModel):
    home: str  # This is a digest of the home's path.
    files: dict[str, _Written] = {}


class _Folder(NamedTuple):
    store: Any  # This is a file system of fsspec.
    root: str

    def sizes(self) -> dict[str, int]:
        found = self.store.find(self.root, maxdepth=3, detail=True)
        return {path.removeprefix(f"{self.root}/"): one["size"] for path, one in found.items()}

    def read(self, name: str) -> bytes:
        return bytes(self.store.cat_file(f"{self.root}/{name}"))

    def write(self, name: str, data: bytes) -> None:
        path = f"{self.root}/{name}"
        self.store.makedirs(path.rpartition("/")[0], exist_ok=True)
        self.store.pipe_file(f"{self.root}/{_unfinished(name)}", data)
        self.store.mv(f"{self.root}/{_unfinished(name)}", path)

    def remove(self, name: str) -> None:
        self.store.rm_file(f"{self.root}/{name}")
        folder = f"{self.root}/{name}".rpartition("/")[0]
        with suppress(OSError):  # An object store has no folders.
            if not self.store.ls(folder):
                self.store.rmdir(folder)

    def is_own(self, name: str, written: _Written | None) -> bool:
        if written is None:
            return False
        return written.sha256 in (None, hashlib.sha256(self.read(name)).hexdigest())


def export_tables(connection: Connection, home: Home, location: str, form: str) -> Exported:
    """Writes the files whose rows have changed, and removes those that no release needs."""
    parts = {_file_of(part, form): part for part in _parts(connection)}
    with file_system(location, "write") as (store, root):
        folder, manifest_name = _Folder(store, root), f".doxtrend-{form}.json"
        sizes = folder.sizes()
        manifest = _read_manifest(folder, manifest_name, sizes, home, parts)
        files = manifest.files
        current = {
            name: one.rows_hash for name, one in files.items() if one.size == sizes.get(name)
        }
        due = {name: part for name, part in parts.items() if current.get(name) != part.rows_hash}
        if foreign := [n for n in due if n in sizes and not folder.is_own(n, files.get(n))]:
            raise DoxtrendError(
                "The export would replace files that doxtrend did not write:"
                f" {abridged(foreign)}. Move them away, or name another folder."
            )
        unwanted = sorted(files.keys() - parts.keys())
        kept = [name for name in unwanted if name in sizes and not folder.is_own(name, files[name])]
        if due:
            files.update({name: _Written() for name in due})
            folder.write(manifest_name, manifest.model_dump_json().encode())
        for name, data in _contents(connection, due, form):
            folder.write(name, data)
            sha256 = hashlib.sha256(data).hexdigest()
            files[name] = _Written(rows_hash=due[name].rows_hash, size=len(data), sha256=sha256)
        for name in unwanted:
            for own in {name, _unfinished(name)}.intersection(sizes).difference(kept):
                folder.remove(own)
            del files[name]
        if due or unwanted:
            folder.write(manifest_name, manifest.model_dump_json().encode())
    return Exported(len(due), len(parts) - len(due), len(unwanted) - len(kept), kept)


def _read_manifest(
    folder: _Folder, name: str, sizes: dict[str, int], home: Home, parts: dict[str, _Part]
) -> _Manifest:
    own = digest(os.fspath(home.root))
    if name not in sizes:
        return _Manifest(home=own)
    try:
        manifest = _Manifest.model_validate_json(folder.read(name))
    except ValidationError:
        raise DoxtrendError(f"The export's {name} is damaged. Name an empty folder.") from None
    # A home that has only moved still has every release that it exported.
    releases = {file for file in manifest.files if file.startswith("releases/")}
    if manifest.home != own and not releases <= parts.keys():
        raise DoxtrendError("That folder has the export of another home. Name another folder.")
    return _Manifest(home=own, files=manifest.files)


def _parts(connection: Connection) -> Iterator[_Part]:
    for name, table in TABLES.items():
        columns = digest([(column.name, column.type) for column in table.columns])
        query = f"select project, release, sum(hash(t)) from {name} as t group by all order by all"
        found = connection.execute(query).fetchall() or [(*_EMPTY, 0)]
        for project, release, total in found:
            yield _Part(name, ReleaseKey(project, release), f"{columns}-{total:x}")


def _file_of(part: _Part, form: str) -> str:
    project, release = (quote(name, safe="") for name in part.release)
    return f"{part.table}/{project}/{release}.{form}"


def _unfinished(name: str) -> str:
    """Names the file while it is being written. Readers skip a name that starts with a dot."""
    folder, slash, last = name.rpartition("/")
    return f"{folder}{slash}.{last}.tmp"


def _contents(
    connection: Connection, due: dict[str, _Part], form: str
) -> Iterator[tuple[str, bytes]]:
    for table in TABLES.values():
        names = [name for name, part in due.items() if part.table == table.name]
        for first in range(0, len(names), _RELEASES_AT_ONCE):
            files = {due[name].release: name for name in names[first : first + _RELEASES_AT_ONCE]}
            rows = read_frame(connection, table.name, list(files)).sort(table.key)
            by_release = rows.partition_by("project", "release", as_dict=True)
            for release, name in files.items():
                yield name, _encoded(by_release.get(release, rows.clear()), form)


def _encoded(rows: pl.DataFrame, form: str) -> bytes:
    buffer = io.BytesIO()
    if form == "parquet":
        rows.write_parquet(buffer)
    else:
        cells = rows.with_columns(_as_cells(column) for column in rows)
        cells.write_csv(buffer, datetime_format="%Y-%m-%d %H:%M:%S")
    return buffer.getvalue()


def _as_cells(column: pl.Series) -> pl.Series:
    """Turns texts and lists into the cells that `--format csv` prints."""
    if column.dtype == pl.String:
        return column.replace({text: csv_cell(text) for text in column.drop_nulls().unique()})
    if column.dtype == pl.List:
        cells = [None if one is None else csv_cell(one) for one in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    return column
