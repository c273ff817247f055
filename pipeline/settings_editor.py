"""The changes that commands make to doxtrend.toml, keeping the user's comments and layout."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tomlkit

from doxtrend.pipeline.disk import write_whole
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.settings import Project, Source, load_settings, settings_text

_HEADER = "# Projects and settings of doxtrend. docs/settings.md lists every key.\n"


def record_source(home: Home, name: str, source: Source, releases: list[str]) -> None:
    """Add a source. `releases` are named outright by it, so they are no longer skipped."""
    with _editing(home, name) as (table, project):
        if source not in project.sources:
            kept = [old for old in project.sources if not _is_replaced(old, source)]
            _set_sources(table, [*kept, source])
        if set(releases) & set(project.skip):
            table["skip"] = [release for release in project.skip if release not in releases]


def forget_release(home: Home, key: ReleaseKey) -> None:
    """Keep the next run from reading the release again."""
    if key.project not in load_settings(home).projects:
        return
    with _editing(home, key.project) as (table, project):
        kept = [source for source in project.sources if source.release != key.release]
        if kept != project.sources:
            _set_sources(table, kept)
        table["skip"] = sorted({*project.skip, key.release})


def forget_project(home: Home, name: str) -> None:
    with _document(home) as document:
        document.get("projects", {}).pop(name, None)


def _is_replaced(old: Source, new: Source) -> bool:
    """A folder that is overwritten for each release must not go on feeding the last one."""
    if new.release and old.release == new.release:
        return True
    return (old.location, old.ref, old.tags) == (new.location, new.ref, new.tags)


def _set_sources(table: Any, sources: list[Source]) -> None:
    array = tomlkit.array().multiline(True)
    for source in sources:
        entry = tomlkit.inline_table()
        entry.update(source.model_dump(exclude_none=True))
        array.append(entry if len(entry) > 1 else source.location)
    table.pop("sources", None)
    table["sources"] = array


@contextmanager
def _editing(home: Home, name: str) -> Iterator[tuple[Any, Project]]:
    with _document(home) as document:
        projects = document.setdefault("projects", tomlkit.table(is_super_table=True))
        if name not in projects:
            projects[name] = {}
        yield projects[name], load_settings(home).project(name)


@contextmanager
def _document(home: Home) -> Iterator[Any]:
    with home.lock("settings"):
        load_settings(home)
        before = settings_text(home)
        document = tomlkit.parse(before or _HEADER)
        yield document
        after = tomlkit.dumps(document)
        if after != before:
            # A new file is private to its owner: a URL in it may carry credentials.
            mode = home.settings.stat().st_mode & 0o777 if before else 0o600
            write_whole(home.settings, after.encode(), mode)
