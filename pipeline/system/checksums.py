"""Telling whether a file that doxtrend wrote is still as it was."""

import zlib
from functools import partial
from pathlib import Path
from typing import NamedTuple


class DamagedTablesError(Exception):
    """The file at `path` is not as doxtrend wrote it."""

    def __init__(self, path: Path, state: str) -> None:
        super().__init__(path, state)
        self.path, self.state = path, state

    def __str__(self) -> str:
        return f"{self.path.name} is {self.state}"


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
        """The bytes are read only if the file's time has changed, as that of a copy has."""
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
