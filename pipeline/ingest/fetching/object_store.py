"""Releases in S3 and its like, through fsspec."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import IO, Any

from doxtrend.pipeline.ingest.fetching.archive import USUAL_EXPANSION, archive_stem
from doxtrend.pipeline.ingest.fetching.archive_layout import releases_in_archive
from doxtrend.pipeline.ingest.fetching.folder import HEAD_BYTES, Folder, FolderEntry
from doxtrend.pipeline.ingest.fetching.layout import folder_name, releases_in
from doxtrend.pipeline.ingest.fetching.lookup import (
    Discovery,
    Lookup,
    NothingThereError,
    SourceKind,
)
from doxtrend.pipeline.ingest.fetching.remote import RemoteArchive, fetching_ahead
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.limits import MAX_DOWNLOAD_BYTES, check_expansion, check_file_count
from doxtrend.pipeline.model.tree import Glance, Member, Read, SeekableTree
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.system.urls import file_system, redacted, scheme_of

_SCHEMES = {"s3", "s3a", "gs", "gcs", "az", "abfs", "abfss", "adl", "oss", "hdfs", "sftp", "smb"}
_VERSION_FACTS = ("ETag", "etag", "md5Hash", "LastModified", "last_modified", "updated", "mtime")
_CHUNK_BYTES = 2**23

ObjectInfo = dict[str, Any]  # What fsspec tells of an object.


def _fingerprint(facts: ObjectInfo) -> str:
    return f"{facts['size']} {next(filter(None, map(facts.get, _VERSION_FACTS)), '')}"


@dataclass(frozen=True)
class _StoredArchive(RemoteArchive):
    url: str = field(repr=False)
    path: str
    size: int
    fingerprint: str

    def glance(self) -> Glance:
        return Glance(self.fingerprint, 0, self.size * USUAL_EXPANSION)

    def download(self, file: IO[bytes]) -> bool:
        if self.size > MAX_DOWNLOAD_BYTES:
            raise InputError(f"it is past the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB")
        with file_system(self.url) as (store, _), store.open(self.path) as stored:
            file.writelines(iter(partial(stored.read, _CHUNK_BYTES), b""))
        return True


@dataclass(frozen=True)
class _StoredFolder(Folder, SeekableTree):
    url: str = field(repr=False)
    path: str

    def members(self) -> Iterator[Member]:
        for name, facts in self._objects().items():
            yield Member(name, facts["size"], partial(self.read, name))

    def read(self, name: str) -> bytes:
        with file_system(self.url) as (store, _):
            return bytes(store.cat_file(f"{self.path}/{name}"))

    def readers(self, names: list[str]) -> Iterator[Read]:
        return fetching_ahead(self.read, names)

    def glance(self) -> Glance:
        objects = self._objects()
        size = sum(facts["size"] for facts in objects.values())
        check_expansion(size, packed=size)
        return Glance(
            digest({name: _fingerprint(facts) for name, facts in objects.items()}), 0, size
        )

    def entries(self) -> list[FolderEntry]:
        return self._entries

    def head(self, name: str) -> bytes:
        with file_system(self.url) as (store, _), store.open(f"{self.path}/{name}") as file:
            return bytes(file.read(HEAD_BYTES))

    @cached_property
    def _entries(self) -> list[FolderEntry]:
        with file_system(self.url) as (store, _):
            listed = {f["name"].rstrip("/"): f for f in store.ls(self.path, detail=True)}
        return [
            self._entry(path, facts)
            for path, facts in sorted(listed.items())
            if path != self.path and not file_name(path).startswith(".")
        ]

    def _entry(self, path: str, facts: ObjectInfo) -> FolderEntry:
        if facts["type"] == "directory":
            return FolderEntry(file_name(path), replace(self, path=path))
        archive = _StoredArchive(self.url, path, facts["size"], _fingerprint(facts))
        return FolderEntry(file_name(path), archive=archive if archive_stem(path) else None)

    def _objects(self) -> dict[str, ObjectInfo]:
        with file_system(self.url) as (store, _):
            found = store.find(self.path, detail=True)
        check_file_count(len(found))
        named = {path.removeprefix(f"{self.path}/"): facts for path, facts in sorted(found.items())}
        return {n: f for n, f in named.items() if n and "/." not in f"/{n}" and n[-1] != "/"}


def _discover(search: Lookup) -> Discovery:
    url = search.source.location
    where = redacted(url)
    with file_system(url) as (store, path):
        if not archive_stem(path):
            path = f"{path}/{search.source.subfolder or ''}".rstrip("/")
        try:
            facts = store.info(path)
        except FileNotFoundError:
            raise NothingThereError(f"{where} does not exist") from None
    if facts["type"] == "directory":
        return releases_in(_StoredFolder(url, path), folder_name(path), where, search)
    if not archive_stem(path):
        raise NothingThereError(f"{where} is neither a folder nor a tar or zip archive")
    archive = _StoredArchive(url, path, facts["size"], _fingerprint(facts))
    return releases_in_archive(archive, file_name(path), where, search)


KIND = SourceKind(lambda search: scheme_of(search.source.location) in _SCHEMES, _discover)
