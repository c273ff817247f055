"""What web sites and object stores share: fetching ahead, and downloading archives."""

import tempfile
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from doxtrend.pipeline.ingest.fetching.archive import Archive, archive_stem
from doxtrend.pipeline.model.tree import Member, Read, Tree
from doxtrend.pipeline.system.errors import DoxtrendError, InputError

CONNECTIONS = 4
CHUNK_BYTES = 2**16

_AHEAD = 4 * CONNECTIONS


class CutDownloadError(DoxtrendError):
    """The connection may be to blame and not the archive, so the next run tries again."""


def fetching_ahead(read: Callable[[str], bytes], names: list[str]) -> Iterator[Read]:
    pool = ThreadPoolExecutor(CONNECTIONS)
    pending: deque[Future[bytes]] = deque()
    try:
        for name in names:
            pending.append(pool.submit(read, name))
            if len(pending) > _AHEAD:
                yield pending.popleft().result
        while pending:
            yield pending.popleft().result
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class RemoteArchive(Tree):
    """An archive that is downloaded to a temporary folder, since a zip cannot be streamed."""

    path: str

    @abstractmethod
    def download(self, file: IO[bytes]) -> bool:
        """Returns whether the download is known to be whole."""

    def members(self) -> Iterator[Member]:
        with self.opened(sees_home=False) as archive:
            yield from archive.members()

    @contextmanager
    def opened(self, *, sees_home: bool) -> Iterator[Tree]:
        with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
            path = Path(folder, "archive" + self.path.removeprefix(archive_stem(self.path) or ""))
            with path.open("wb") as file:
                is_whole = self.download(file)
            try:
                yield Archive(path)
            except InputError as error:
                if is_whole:
                    raise
                raise CutDownloadError(str(error)) from error
