"""Filling the cache of scans on every core, before one of them reads the release."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.source.files import CodeFiles, time_limit
from doxtrend.pipeline.ingest.source.source_code import SourceCode

_BATCHES = 8


class Share(NamedTuple):
    source: SourceCode
    scans: Path | None
    with_names: bool
    files: slice


def scan_share(share: Share) -> None:
    source = share.source
    # Whatever fails here fails again when the release is read, and is reported there.
    with (
        suppress(Exception),
        source.code.opened(sees_home=True) as tree,
        ScanCache(share.scans) as cache,
    ):
        files = CodeFiles(tree, source.project, cache, time_limit(source.project))
        paths = files.own[share.files]
        step = max(len(paths) // _BATCHES, 1)  # Within a batch, the tree chooses the order.
        for first in range(0, len(paths), step):
            files.scan(paths[first : first + step], with_names=share.with_names)
