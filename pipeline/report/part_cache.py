"""Keeping the parts of a project's report, so that a new release makes only its own."""

from pathlib import Path

from pydantic import RootModel

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.published import BuiltProject
from doxtrend.pipeline.report.data import Parts, Releases
from doxtrend.pipeline.system.code_versions import version_of_all
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.records import read_record, write_record


class _Kept(RootModel[dict[str, Parts]]):
    pass


class PartCache:
    def __init__(self, home: Home, project: str, built: BuiltProject) -> None:
        self._path, self._built = parts_path(home, project), built

    def find(self, needs: list[Releases]) -> dict[Releases, Parts]:
        record = read_record(self._path, _Kept)
        kept = record.root if record else {}
        return {need: parts for need in needs if (parts := kept.get(self._key(need)))}

    def keep_only(self, made: dict[Releases, Parts]) -> None:
        write_record(self._path, _Kept({self._key(need): parts for need, parts in made.items()}))

    def _key(self, releases: Releases) -> str:
        advice = self._built.advice.get(releases[0]) if len(releases) == 1 else None
        return digest(version_of_all(), [self._built.releases[name] for name in releases], advice)


def parts_path(home: Home, project: str) -> Path:
    return home.cache / "report_parts" / f"{digest(project)}.json"
