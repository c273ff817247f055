"""A release in a tar or zip archive, read in memory."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Self, cast

from doxtrend.pipeline.errors import InputError
from doxtrend.pipeline.sources.limits import check_expansion, check_file_count
from doxtrend.pipeline.sources.tree import Member, Stamp

_SUFFIX = re.compile(r"\.(?:zip|tar(?:\.(?:gz|xz|bz2))?|tgz|txz|tbz2?)$", re.IGNORECASE)
_ESCAPES = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)")
_MAX_HEADER_BYTES = 2**20
_USUAL_EXPANSION = 20
_EXTENDED_HEADERS = (b"x", b"X", b"g", b"L", b"K")
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,  # zipfile's word for an encrypted member or an unknown compression.
    ValueError,
)


def archive_stem(name: str) -> str | None:
    """The name without its archive suffix, or None if it has none."""
    match = _SUFFIX.search(name)
    return name[: match.start()] if match else None


@dataclass(frozen=True)
class Archive:
    path: Path

    def members(self) -> Iterator[Member]:
        with _damage_as_input_error():
            is_zip = self.path.suffix.lower() == ".zip"
            for member in self._zip_members() if is_zip else self._tar_members():
                name = re.sub(r"^(?:\./)+", "", member.name.replace("\\", "/"))
                if member.read is None or _ESCAPES.search(name):
                    yield Member(name, 0, None)
                elif not name.startswith((".", "__MACOSX/")) and "/." not in name:
                    yield Member(name, member.size, _damage_as_input_error()(member.read))

    def stamp(self) -> Stamp:
        stat = self.path.stat()
        fingerprint = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
        return Stamp(fingerprint, stat.st_ctime, stat.st_size * _USUAL_EXPANSION)

    def _zip_members(self) -> Iterator[Member]:
        with zipfile.ZipFile(self.path) as archive:
            infos = archive.infolist()
            check_file_count(len(infos))
            check_expansion(sum(info.file_size for info in infos), self.path.stat().st_size)
            for info in infos:
                if (info.external_attr >> 28) == 0o12:  # A symbolic link.
                    yield Member(info.filename, 0, None)
                elif not info.is_dir():
                    yield Member(info.filename, info.file_size, partial(_unzip, archive, info))

    def _tar_members(self) -> Iterator[Member]:
        packed = self.path.stat().st_size
        expanded = 0
        with tarfile.open(self.path, tarinfo=_CheckedHeader) as archive:
            for number, info in enumerate(archive, start=1):
                expanded += info.size
                check_file_count(number)
                check_expansion(max(expanded, info.offset_data), packed)
                if info.isfile():
                    yield Member(info.name, info.size, partial(_untar, archive, info))
                elif not info.isdir():
                    yield Member(info.name, 0, None)
            # The checksum of a compressed stream is verified only at its end.
            stream = cast(IO[bytes], archive.fileobj)
            while stream.read(2**20):
                check_expansion(stream.tell(), packed)


class _CheckedHeader(tarfile.TarInfo):
    """tarfile takes a cut or mangled header for the end, and loads extended headers whole."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":  # The archive's proper end.
                raise
            raise tarfile.ReadError(str(error)) from None

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """The hook that tarfile gives subclasses, called before a header's payload is read."""
        if self.type in _EXTENDED_HEADERS and self.size > _MAX_HEADER_BYTES:
            raise InputError("the archive has a header past the limit of 1 MiB")
        return super()._proc_member(archive)  # type: ignore[misc]


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as file:
        return file.read(info.file_size)


def _untar(archive: tarfile.TarFile, info: tarfile.TarInfo) -> bytes:
    return cast(IO[bytes], archive.extractfile(info)).read()


@contextmanager
def _damage_as_input_error() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        reason = str(error).splitlines()[0].rstrip(":") if str(error) else type(error).__name__
        raise InputError(f"the archive is damaged or incomplete ({reason})") from error
