"""Filling the cache of scans on every core, before one of them reads the release."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.scan_cache import ScanCache
from doxtrend.pipeline.ingest.source.files import CodeFiles, time_limit
from doxtrend.pipeline.ingest.source.source_code import SourceCode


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
        files.scan(files.own_by_size()[share.files], with_names=share.with_names)
