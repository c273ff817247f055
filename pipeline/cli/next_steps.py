"""Telling the user what to do next, with commands that can be pasted."""

import shlex

from doxtrend.pipeline.advice.remedies import Remedy
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Source
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.urls import local_path, redacted
from doxtrend.pipeline.terminal.output import show, size, with_share


def command_line(words: list[str], home: Home, project: str | None) -> str:
    """`project` is None where the command needs none."""
    flags = ["--project", project] if project else []
    if home != Home.locate():
        flags += ["--home", str(home.root)]
    return shlex.join(["doxtrend", *words, *flags])


def show_remedies(remedies: list[Remedy], home: Home, project: str | None) -> None:
    show("What would help most, in bytes that the compiler no longer reads:")
    for number, (command, action, saved, whole) in enumerate(remedies, start=1):
        show(f"  {number}. {action}: {with_share(size(saved), saved, whole)}")
        show(f"     {command_line(command.split(), home, project)}")
        if command == "unity":
            show("     With CMake, `doxtrend speedup BUILD_DIR` proves and times it.")


def show_way_to_history(key: ReleaseKey, source: Source, home: Home) -> None:
    location = (
        redacted(source.location) if source.is_url else local_path(source.location, home.root)
    )
    words = ["run", str(location)]
    for name, value in source.model_dump(exclude={"location", "release"}).items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif value:
            words += [flag, str(value)]
    show()
    show(f"Each change of its source replaces {key}. For a history, take a release each week:")
    show(f"  {command_line([*words, '--every', 'week'], home, key.project)}")
