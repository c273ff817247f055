"""Recording a source that a user names, on the command line or in Dagster's run config."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from doxtrend.pipeline.answers.selection import choose_project
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import (
    ProjectSettings,
    Settings,
    Source,
    describe_invalid,
    load_settings,
)
from doxtrend.pipeline.config.settings_editor import record_source
from doxtrend.pipeline.config.versions import is_version
from doxtrend.pipeline.ingest.discovery import discover_named, source_name
from doxtrend.pipeline.ingest.fetching.lookup import Lookup
from doxtrend.pipeline.model.release_key import ReleaseKey, check_name
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.store.history import stored_periods
from doxtrend.pipeline.store.releases import Origin, Store
from doxtrend.pipeline.store.table_folder import TableFolder
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import is_url, local_path, redacted
from doxtrend.pipeline.text.wording import abridged

_SAY_NOTHING = {"html", "xml", "doc", "docs", "documentation", "doxygen", "build", "releases"}
_SAY_NOTHING |= {"index.html", "files.html", "versions.json"}
_PRODUCT = re.compile(r"([A-Za-z][\w+-]*?)[-_]v?\d+[._]\d")  # As in engine-1.2.


class _Naming(NamedTuple):
    project: str
    folder: str  # The one that gives the name.


def given_source(location: str, base: Path | None = None, **options: Any) -> Source:
    """Makes a source of a user's words. A relative path starts at `base`, or the working folder."""
    if not location:
        raise UsageError("SOURCE is empty. Name a folder, an archive, a repository or a URL.")
    options = {name: value for name, value in options.items() if value not in (None, False)}
    if "release" in options:
        check_name(options["release"])
    if "compile_commands" in options:
        options["compile_commands"] = _absolute(options["compile_commands"], base)
    location = location if is_url(location) else _absolute(location, base)
    if not location.isprintable():
        raise UsageError(
            f"{redacted(location)} has characters that doxtrend.toml cannot hold. Rename it."
        )
    try:
        return Source(location=location, **options)
    except ValidationError as error:
        message = describe_invalid(error).replace("_", "-")
        raise UsageError(
            re.sub(r"\b(ref|tags|every|release(?=,)|\w+-\w+)\b", r"--\1", message) + "."
        ) from None


def _absolute(path: str, base: Path | None) -> str:
    """Makes a path absolute, but keeps its links, so that each run follows `current` anew."""
    return os.path.normpath(local_path(path, base or Path.cwd()))


def add_source(home: Home, source: Source, project: str | None, *, force: bool) -> Request:
    """Records a source if it has releases, and returns the request to run its project."""
    Store(home)  # A newer format is refused before anything is written.
    settings = load_settings(home)
    if project is not None:
        check_name(project, is_project=True)
    is_named = project is not None
    project = project or _recorded_project(source, settings)
    guess = project or default_project(source, is_single=False)
    known = settings.project(guess)
    if source == Source(location=source.location):
        # Naming a recorded location again keeps what the settings say about it.
        same = (s for s in known.sources if s.location == source.location and not s.release)
        source = next(same, source)
    stored = Store(home).inventory(verifies=lambda _: False).manifests_of(guess)
    _refuse_tags_beside_periods(guess, source, known, stored, is_named=is_named)
    found = discover_named(Lookup(source, known, home, periods=stored_periods(stored)))
    if project is None:
        project = check_name(default_project(source, is_single=found.is_single), is_project=True)
        _refuse_another_product(project, source, settings, found.is_single)
    named = list(found.releases) if found.is_single else []
    record_source(home, project, source, named, is_only_release=found.is_only_release)
    keys = [ReleaseKey(project, release) for release in found.releases]
    return Request(
        projects=[project],
        only=keys if force else None,
        named=keys if found.is_single else (),
        force=force,
        found_already={source: found} if known == settings.project(project) else None,
    )


def recorded_request(
    home: Home, project: str | None, release: str | None, *, force: bool
) -> Request:
    """The request to look at the recorded sources: all, those of a project, or one release's."""
    names = list(load_settings(home).projects)
    if not names and not home.store.exists():
        raise UsageError(
            f"No project is recorded in {home.root}. Start with `doxtrend run SOURCE`."
        )
    if project is not None and project not in names:
        known = abridged(names, 20) or "none"
        raise UsageError(f"There is no project {project} in {home.settings}. It has {known}.")
    if release:
        key = ReleaseKey(choose_project(names, project), release)
        return Request([key.project], only=[key], named=[key], force=force)
    return Request(None if project is None else [project], force=force)


def default_project(source: Source, *, is_single: bool) -> str:
    return _naming(source, is_single).project


def _naming(source: Source, is_single: bool) -> _Naming:
    """The nearest name in the path that is neither a release's nor a word like `docs`."""
    location = redacted(source.location).rstrip("/").removesuffix("/.git")
    parts = location.split("/")
    for end in range(len(parts), 2 if source.is_url and "://" in location else 1, -1):
        folder = "/".join(parts[:end])
        name = source_name(folder) if end > 3 or not source.is_url else parts[end - 1].split(":")[0]
        if source.from_source and is_single and (product := _PRODUCT.match(name)):
            return _Naming(product[1], folder.rpartition("/")[0])
        is_release = is_single and is_version(name) and (end > 3 or not source.is_url)
        if name and name.lower() not in _SAY_NOTHING and not is_release:
            return _Naming(name.replace("@", "-").lstrip("."), folder)
    return _Naming(source_name(location).replace("@", "-").lstrip("."), location)


def _recorded_project(source: Source, settings: Settings) -> str | None:
    """Finds the project that has this location, and prefers one with the same periods."""
    having = [
        (known.every != source.every, name)
        for name, project in settings.projects.items()
        for known in project.sources
        if redacted(known.location) == redacted(source.location)
    ]
    return min(having, key=lambda one: one[0])[1] if having else None


def _refuse_tags_beside_periods(
    name: str,
    source: Source,
    project: ProjectSettings,
    stored: dict[str, TableFolder],
    *,
    is_named: bool,
) -> None:
    """Refuses versions and periods in one project by accident, since they have no common order."""
    for known in project.sources:
        if bool(known.every) == bool(source.every) or (is_named and known.place != source.place):
            continue
        if known.every:
            raise UsageError(
                f"The project {name} has a release of each {known.every}. Add --every"
                f" {known.every} to go on with that, or --project with another name."
            )
        if any(
            is_version(r) and Origin.of(one).source == known.identity for r, one in stored.items()
        ):
            raise UsageError(
                f"The project {name} has versions for its releases. For periods beside them, add"
                f" --project with another name, such as {name}-nightly."
            )


def _refuse_another_product(name: str, source: Source, settings: Settings, is_single: bool) -> None:
    """Refuses to mix a/api and b/api, which have the same name but may be two products."""
    others = settings.project(name).sources
    folders = {_naming(other, single).folder for other in others for single in (True, False)}
    if others and _naming(source, is_single).folder not in folders:
        raise UsageError(
            f"The project {name} is from {redacted(others[0].location)}. Add --project {name} if"
            " this is more of it, or --project with another name if it is another product."
        )
