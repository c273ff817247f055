"""Keeping only once the large values that the releases of a project share.

Most files are the same from one release to the next, and so are their line checksums and names.
These values lie in packs, which are Parquet files that never change. In their place, a release's
table has row numbers, which count through the packs that its manifest lists for that table.

A release takes what it can from the packs of its neighbours, and puts the rest into a new pack.
That pack is written before the manifest that lists it, and is deleted once no manifest does.
"""

import hashlib
import io
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from doxtrend.pipeline.system.digests import (
    DIGEST_PATTERN,
    DamagedTablesError,
    checked_bytes,
    digest,
)
from doxtrend.pipeline.system.disk import write_atomically

if TYPE_CHECKING:  # A run with nothing new does without polars, so functions import it themselves.
    import polars as pl

PACK_PATTERN = rf"{DIGEST_PATTERN}\.parquet"
# The columns of one table have the same type.
SHARED_COLUMNS = {
    "listings": ("digests", "undocumented_digests"),
    "names": ("names",),
    "weights": ("language",),
    "library_files": ("names", "macros"),
}

_MOST_PACKS = 24  # A table needs at most this many packs, however long the history is.

Packs = dict[str, int]  # The file name of each pack maps to its checksum, in order.


def with_values(table: "pl.DataFrame", name: str, folder: Path, packs: Packs) -> "pl.DataFrame":
    """Replaces the row numbers in a table by their values."""
    import polars as pl

    columns = [column for column in SHARED_COLUMNS[name] if column in table]
    if not columns:
        return table
    values = pl.concat(_pack(folder / pack, checksum)["value"] for pack, checksum in packs.items())
    return table.with_columns(values.gather(table[column]).alias(column) for column in columns)


def without_values(
    table: "pl.DataFrame", name: str, folder: Path, neighbours: Packs
) -> tuple["pl.DataFrame", Packs]:
    """Returns the table with row numbers, and the packs that they count through."""
    import polars as pl

    columns = {column: table[column].to_list() for column in SHARED_COLUMNS[name]}
    keys = {value: _key(value) for some in columns.values() for value in some if value is not None}
    offered = dict(_keys_of_sound_packs(folder, neighbours))
    holders = {key: pack for pack, held in offered.items() for key in held}
    shares = Counter[str]()
    for value, key in keys.items():
        if key in holders:
            shares[holders[key]] += len(value)
    packs = {pack: neighbours[pack] for pack, _ in shares.most_common(_MOST_PACKS - 1)}
    in_order = [key for pack in packs for key in offered[pack]]
    held = set(in_order)
    new = {key: value for value, key in keys.items() if key not in held}
    if new or not packs:
        schema = {"key": pl.Binary(), "value": table.schema[SHARED_COLUMNS[name][0]]}
        pl.DataFrame([list(new), list(new.values())], schema, orient="col").write_parquet(
            buffer := io.BytesIO(), statistics=False
        )
        data = buffer.getvalue()
        pack = f"{digest(_key(data).hex())}.parquet"
        write_atomically(folder / pack, data)
        packs[pack] = zlib.crc32(data)
    rows = {key: row for row, key in enumerate([*in_order, *new])}
    numbers = (
        pl.Series(column, [None if one is None else rows[keys[one]] for one in some], pl.UInt32)
        for column, some in columns.items()
    )
    return table.with_columns(numbers), packs


def _key(value: bytes | str) -> bytes:
    return hashlib.sha256(value.encode() if isinstance(value, str) else value).digest()[:16]


def _keys_of_sound_packs(folder: Path, packs: Packs) -> Iterable[tuple[str, list[bytes]]]:
    for pack, checksum in packs.items():
        try:
            checked_bytes(folder / pack, checksum)
        except DamagedTablesError:
            continue  # The values of this pack are written again, into the new one.
        yield pack, _pack(folder / pack, checksum)["key"].to_list()


@lru_cache(maxsize=3 * _MOST_PACKS)
def _pack(path: Path, checksum: int) -> "pl.DataFrame":
    import polars as pl

    return pl.read_parquet(checked_bytes(path, checksum))
