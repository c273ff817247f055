"""The changes that commands make to doxtrend.toml, keeping the user's comments and layout."""

import copy
import tomllib
from collections.abc import Callable
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Accepted, Source, load_settings, settings_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.disk import write_atomically
from doxtrend.pipeline.system.errors import DoxtrendError

_HEADER = "# Projects and settings of doxtrend. docs/settings.md lists every key.\n"

Projects = Any  # The `projects` table, of tomlkit or as a plain dict.


def record_source(
    home: Home, name: str, source: Source, named: list[str], *, is_only_release: bool = False
) -> None:
    """Adds a source, and stops skipping the releases in `named`.

    With `is_only_release`, its location is one release, which may have had another name before.
    """

    def is_replaced(old: Source) -> bool:
        if source.release and old.release == source.release:
            return True
        return old.place == source.place and (is_only_release or old.release == source.release)

    with home.lock("settings"):
        project = load_settings(home).project(name)

        def change(projects: Projects) -> None:
            if source not in project.sources:
                stale = [n for n, old in enumerate(project.sources) if is_replaced(old)]
                _change_list(projects, name, "sources", stale, [_as_entry(source)])
            if unskipped := [n for n, release in enumerate(project.skip) if release in named]:
                _change_list(projects, name, "skip", unskipped, [])

        _edit(home, change)


def skip_release(home: Home, key: ReleaseKey) -> None:
    """Keeps the next run from reading the release again."""
    with home.lock("settings"):
        project = load_settings(home).projects.get(key.project)
        if project and key.release not in project.skip:
            _edit(home, lambda found: _change_list(found, key.project, "skip", [], [key.release]))


def record_accepted(home: Home, name: str, findings: list[Accepted]) -> None:
    entries = [finding.model_dump() for finding in findings]
    with home.lock("settings"):
        _edit(home, lambda projects: _change_list(projects, name, "accepted", [], entries))


def record_settings(home: Home, name: str, values: dict[str, Any]) -> None:
    with home.lock("settings"):
        _edit(home, lambda projects: projects[name].update(values))


def remove_project(home: Home, name: str) -> None:
    with home.lock("settings"):
        if name in load_settings(home).projects:
            _edit(home, lambda projects: projects.pop(name))


def _as_entry(source: Source) -> str | dict[str, Any]:
    entry = source.model_dump(exclude_defaults=True)
    return entry if len(entry) > 1 else source.location


def _change_list(
    projects: Projects, name: str, key: str, dropped: list[int], added: list[Any]
) -> None:
    """Changes a list of settings in place, so that the comments inside it stay."""
    if name not in projects:
        projects[name] = {}
    table = projects[name]
    if not isinstance(table.get(key), list):  # The key is missing, or has a single value.
        values = tomlkit.array().multiline(key != "skip")
        values.extend([_inline(table[key])] if key in table else [])
        table[key] = values
    values = table[key]
    for position in reversed(dropped):
        del values[position]
    for value in added:
        if isinstance(values, tomlkit.items.AoT):
            values.append(value if isinstance(value, dict) else {"location": value})
        else:
            values.append(_inline(value))


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return str(value)
    table = tomlkit.inline_table()
    table.update(dict(value))
    return table


def _edit(home: Home, change: Callable[[Projects], object]) -> None:
    """Edits the file, and saves it only if the new text means what it should."""
    before = settings_text(home)
    wanted = copy.deepcopy(tomllib.loads(before))
    change(wanted.setdefault("projects", {}))
    for text in (before or _HEADER, _with_tables_together(before)):
        try:
            document = tomlkit.parse(text)
            change(document.setdefault("projects", tomlkit.table(is_super_table=True)))
            after = tomlkit.dumps(document)
            if _meaning(tomllib.loads(after)) == _meaning(wanted):
                break
        except (TOMLKitError, ValueError, KeyError):
            continue
    else:
        raise DoxtrendError(
            f"Cannot change {home.settings} without harm to its layout, so it is as it was."
            " Write each project as a [projects.NAME] table, or make the change by hand."
        )
    if after != before:
        # A new file is private to its owner: a URL in it may carry credentials.
        mode = home.settings.stat().st_mode & 0o777 if before else 0o600
        write_atomically(home.settings.resolve(), after.encode(), mode)


def _meaning(document: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings with each source as a table, so that two forms compare equal."""
    meant = {"projects": {}, **copy.deepcopy(document)}
    for project in meant["projects"].values():
        if isinstance(sources := project.get("sources"), list):
            project["sources"] = [{"location": s} if isinstance(s, str) else s for s in sources]
    return meant


def _with_tables_together(text: str) -> str:
    """Regroups the tables, since tomlkit misplaces edits to one that others interrupt."""
    sections: list[tuple[tuple[str, ...], str]] = [((), "")]
    for line in text.splitlines():
        if path := _table_path(line, sections[-1][1]):
            sections.append((path, ""))
        sections[-1] = sections[-1][0], f"{sections[-1][1]}{line}\n"
    first_seen: dict[tuple[str, ...], int] = {}

    def place(path: tuple[str, ...]) -> list[int]:
        return [first_seen.setdefault(path[: n + 1], len(first_seen)) for n in range(len(path))]

    return "".join(body for _, body in sorted(sections, key=lambda section: place(section[0])))


def _table_path(line: str, section_so_far: str) -> tuple[str, ...]:
    """The keys of a table's header. Inside a list or a text, a line like one is no header."""
    if not line.lstrip().startswith("["):
        return ()
    try:
        tomllib.loads(section_so_far)
        table: Any = tomllib.loads(line)
    except tomllib.TOMLDecodeError:
        return ()
    path: tuple[str, ...] = ()
    while isinstance(table, dict) and table:
        ((key, table),) = table.items()
        path += (key,)
    return path
