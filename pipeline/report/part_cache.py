"""Keeping the parts of a project's report, so that a new release makes only its own."""

from collections.abc import Callable
from pathlib import Path

from pydantic import RootModel

from doxtrend.pipeline.digests import digest
from doxtrend.pipeline.records import read_record, write_record
from doxtrend.pipeline.report.data import Parts


class _Kept(RootModel[dict[str, Parts]]):
    pass


class StoredParts:
    def __init__(self, path: Path, stamps: dict[str, str], *, is_empty: bool = False) -> None:
        """`stamps` has the stamp of each release's rows."""
        kept = None if is_empty else read_record(path, _Kept)
        self._path, self._stamps = path, stamps
        self._known, self._used = kept.root if kept else {}, dict[str, Parts]()

    def __call__(self, releases: tuple[str, ...], make: Callable[[], Parts]) -> Parts:
        key = digest([self._stamps[release] for release in releases])
        self._used[key] = self._known.get(key) or make()
        return self._used[key]

    def save(self) -> None:
        write_record(self._path, _Kept(self._used))
