"""A folder of Parquet tables with a manifest, which a crash leaves wholly old or wholly new."""

import hashlib
import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from doxtrend.pipeline.disk import keep_only, remove, write_whole
from doxtrend.pipeline.keys import digest

if TYPE_CHECKING:
    import polars as pl

_MANIFEST = "manifest.json"


class DamagedBundleError(Exception):
    """The message names the file."""


class Payload(NamedTuple):
    """A bundle in memory, as it travels from a worker."""

    tables: dict[str, bytes]
    rows: dict[str, int]
    facts: dict[str, Any]

    @classmethod
    def of(cls, frames: Mapping[str, "pl.DataFrame"], facts: dict[str, Any]) -> "Payload":
        tables = {}
        for name, frame in frames.items():
            frame.write_parquet(buffer := io.BytesIO(), statistics=False)
            tables[name] = buffer.getvalue()
        return cls(tables, {name: len(frame) for name, frame in frames.items()}, facts)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    token: str  # A digest of the content.
    fingerprint: str  # Of what it was made from.
    facts: dict[str, Any]
    rows: dict[str, int]
    checksums: dict[str, int]

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.{self.token}.parquet"

    def read(self, table: str, *columns: str) -> "pl.DataFrame":
        import polars as pl  # Not at the top: a run with nothing new does without it.

        return pl.read_parquet(self.path(table).read_bytes(), columns=list(columns) or None)

    def columns(self, table: str) -> list[str]:
        import polars as pl

        return list(pl.read_parquet_schema(self.path(table).read_bytes()))


def write_bundle(folder: Path, payload: Payload, fingerprint: str = "") -> Bundle:
    """A new folder is renamed in. In an existing one, the manifest switches to the new files."""
    contents = {name: hashlib.sha256(data).hexdigest() for name, data in payload.tables.items()}
    fields: dict[str, Any] = {
        "token": digest(contents, payload.facts),
        "fingerprint": fingerprint,
        "facts": payload.facts,
        "rows": payload.rows,
        "checksums": {name: zlib.crc32(data) for name, data in payload.tables.items()},
    }
    target = folder if folder.is_dir() else folder.with_name(f".{folder.name}.tmp")
    written = Bundle(target, **fields)
    try:
        for name, data in payload.tables.items():
            write_whole(written.path(name), data)
        manifest = json.dumps({**fields, "digest": digest(fields)}, indent=1)
        write_whole(target / _MANIFEST, f"{manifest}\n".encode())
        remove_leftovers(written)
        if target != folder:
            target.rename(folder)
    finally:
        if target != folder:
            remove(target)
    return Bundle(folder, **fields)


def open_bundle(folder: Path) -> Bundle:
    """Checks every byte."""
    path = folder / _MANIFEST
    try:
        fields = dict(json.loads(path.read_bytes()))
        if fields.pop("digest", None) == digest(fields):
            bundle = Bundle(folder, **fields)
            for name, checksum in bundle.checksums.items():
                path = bundle.path(name)
                if zlib.crc32(path.read_bytes()) != checksum:
                    break
            else:
                return bundle
    except FileNotFoundError:
        raise DamagedBundleError(f"{path.name} is missing") from None
    except (ValueError, TypeError):
        pass
    raise DamagedBundleError(f"{path.name} is damaged")


def remove_leftovers(bundle: Bundle) -> None:
    keep_only(bundle.folder, {_MANIFEST, *(bundle.path(name).name for name in bundle.rows)})
