"""Telling whether a file that doxtrend wrote is still as it was."""

import zlib
from functools import partial
from pathlib import Path
from typing import NamedTuple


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
