"""A release in a tar or zip archive, read in memory."""

import bz2
import gzip
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, Self, cast

from doxtrend.pipeline.ingest.doxygen.readers.batch import LFS_POINTER
from doxtrend.pipeline.ingest.fetching.links import follow_links, is_hidden
from doxtrend.pipeline.model.limits import check_expansion, check_file_count
from doxtrend.pipeline.model.tree import Glance, Member, Tree
from doxtrend.pipeline.system.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

USUAL_EXPANSION = 20

_SUFFIX = re.compile(r"\.(?:zip|tar(?:\.(?:gz|xz|bz2|zst))?|tgz|txz|tbz2?|tzst)$", re.IGNORECASE)
_OTHER_SUFFIX = re.compile(r"\.(?:7z|rar|cab|chm|qch|tar\.\w+|[gx]z|zst|bz2)$", re.IGNORECASE)
_ESCAPES = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)")
_MAX_READ_BYTES = 2**20
_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {  # The key starts a file.
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"": partial(open, mode="rb"),
}
# zipfile raises RuntimeError for an encrypted member, and for an unknown compression.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, EOFError, OSError, RuntimeError, ValueError)
_BAD_COMPRESSION = (lzma.LZMAError, zstd.ZstdError, zlib.error)


def archive_stem(name: str) -> str | None:
    """The name without its archive suffix, or None if it has none."""
    match = _SUFFIX.search(name)
    return name[: match.start()] if match else None


def unreadable_archive_stem(name: str) -> str | None:
    match = _OTHER_SUFFIX.search(name)
    return name[: match.start()] if match else None


@dataclass(frozen=True)
class Archive(Tree):
    path: Path

    def members(self) -> Iterator[Member]:
        with _damage_as_input_error():
            with self.path.open("rb") as file:
                start = file.read(len(LFS_POINTER))
            if start == LFS_POINTER:
                raise InputError("it is a Git LFS pointer. Run `git lfs pull` in its checkout")
            is_zip = self.path.suffix.lower() == ".zip"
            for member in self._zip_members() if is_zip else self._tar_members(start):
                if member.read is None or _ESCAPES.search(member.name):
                    yield Member(member.name, 0, None)
                elif not member.name.startswith("__MACOSX/") and not is_hidden(member.name):
                    yield member._replace(read=_damage_as_input_error()(member.read))

    def glance(self) -> Glance:
        stat = self.path.stat()
        fingerprint = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
        return Glance(fingerprint, stat.st_ctime, stat.st_size * USUAL_EXPANSION)

    def _zip_members(self) -> Iterator[Member]:
        with zipfile.ZipFile(self.path) as archive:
            infos = archive.infolist()
            check_file_count(len(infos))
            check_expansion(sum(info.file_size for info in infos), self.path.stat().st_size)
            files, links = {}, {}
            for info in infos:
                name, read = _plain(info.filename), partial(_unzip, archive, info)
                if (info.external_attr >> 28) == 0o12 and info.file_size <= _MAX_READ_BYTES:
                    links[name] = read().decode(errors="replace")
                elif not info.is_dir():
                    files[name] = Member(name, info.file_size, read)
                    yield files[name]
            yield from _linked(files, links)

    def _tar_members(self, start: bytes) -> Iterator[Member]:
        packed = self.path.stat().st_size
        expanded = 0
        files, links = {}, {}
        decompress = next(how for magic, how in _DECOMPRESSORS.items() if start.startswith(magic))
        with (
            decompress(self.path) as stream,
            tarfile.TarFile(fileobj=cast(Any, _SmallReads(stream)), tarinfo=_Header) as archive,
        ):
            for number, info in enumerate(archive, start=1):
                expanded += info.size
                check_file_count(number)
                check_expansion(max(expanded, info.offset_data), packed)
                name = _plain(info.name)
                if info.isfile():
                    files[name] = Member(name, info.size, partial(_untar, archive, info))
                    yield files[name]
                elif info.issym():
                    links[name] = info.linkname
                elif info.islnk():  # A hard link names its target from the top of the archive.
                    links[name] = "../" * name.count("/") + info.linkname
                elif not info.isdir():
                    yield Member(name, 0, None)
            # The checksum of a compressed stream is verified only at its end.
            while stream.read(_MAX_READ_BYTES):
                check_expansion(stream.tell(), packed)
            for member in _linked(files, links):
                expanded += member.size
                check_expansion(expanded, packed)
                yield member


def _plain(name: str) -> str:
    return re.sub(r"^(?:\./)+", "", name.replace("\\", "/"))


def _linked(files: dict[str, Member], links: dict[str, str]) -> Iterator[Member]:
    """Yields the linked members in the archive's order, since a compressed stream cannot rewind."""
    names_of = defaultdict(list)
    for name, real_name in follow_links(files, links).items():
        if real_name is None:
            yield Member(name, 0, None)
        else:
            names_of[real_name].append(name)
    for real_name, size, read, *_ in files.values() if names_of else ():
        read_once = cache(read) if read and real_name in names_of else None
        yield from (Member(name, size, read_once, real_name) for name in names_of[real_name])


class _SmallReads:
    """A stream that refuses large reads, since tarfile reads a header of any claimed size."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MAX_READ_BYTES:
            raise InputError("the archive has a header past the limit of 1 MiB")
        return self._stream.read(size)


class _Header(tarfile.TarInfo):
    """A tar header that reports damage, which tarfile would take for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":  # The archive's proper end.
                raise
            raise tarfile.ReadError(str(error)) from None


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as file:
        return file.read(info.file_size)


def _untar(archive: tarfile.TarFile, info: tarfile.TarInfo) -> bytes:
    file = cast(IO[bytes], archive.extractfile(info))
    return b"".join(iter(partial(file.read, _MAX_READ_BYTES // 2), b""))


@contextmanager
def _damage_as_input_error() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, *_BAD_COMPRESSION) as error:
        if isinstance(error, OSError) and error.errno not in (None, 22):
            raise  # The disk failed, and not the archive. 22 is a seek that a damaged zip asks for.
        reason = str(error).splitlines()[0].rstrip(":") if str(error) else type(error).__name__
        raise InputError(f"the archive is damaged or incomplete ({reason})") from error
