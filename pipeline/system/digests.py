"""Hashes that name cached results, and checksums that tell whether a file is damaged."""

import hashlib
import json
import zlib
from functools import partial
from pathlib import Path
from typing import NamedTuple

DIGEST_PATTERN = "[0-9a-f]{20}"


class DamagedTablesError(Exception):
    """The file at `path` is not as doxtrend wrote it."""

    def __init__(self, path: Path, state: str) -> None:
        super().__init__(path, state)
        self.path, self.state = path, state

    def __str__(self) -> str:
        return f"{self.path.name} is {self.state}"


def digest(*parts: object) -> str:
    """A short, stable digest of anything that JSON can spell."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def number_of(data: bytes) -> int:
    """A hash that fits a signed 64-bit column."""
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


def checked_bytes(path: Path, crc: int) -> bytes:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise DamagedTablesError(path, "missing") from None
    if zlib.crc32(data) != crc:
        raise DamagedTablesError(path, "damaged")
    return data


class Checksum(NamedTuple):
    size: int
    modified: int
    crc: int

    @classmethod
    def of(cls, path: Path) -> "Checksum":
        stat = path.stat()
        return cls(stat.st_size, stat.st_mtime_ns, _checksum(path))

    def holds(self, path: Path) -> bool:
        """Tells whether a file is unchanged. It reads the bytes only if the time differs."""
        try:
            stat = path.stat()
        except FileNotFoundError:
            return False
        is_untouched = stat.st_mtime_ns == self.modified
        return stat.st_size == self.size and (is_untouched or _checksum(path) == self.crc)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, 2**22), b""):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
