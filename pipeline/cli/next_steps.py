"""Telling the user what to do next, with commands that can be pasted."""

import shlex

from doxtrend.pipeline.advice.remedies import Remedy
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.terminal.output import show, size, with_share


def command_line(words: str, home: Home, project: str | None) -> str:
    """`project` is None where the command needs none."""
    flags = ["--project", project] if project else []
    if home != Home.locate():
        flags += ["--home", str(home.root)]
    return shlex.join(["doxtrend", *words.split(), *flags])


def show_remedies(remedies: list[Remedy], home: Home, project: str | None) -> None:
    show("What would help most, in bytes that the compiler no longer reads:")
    for number, (command, action, saved, whole) in enumerate(remedies, start=1):
        show(f"  {number}. {action}: {with_share(size(saved), saved, whole)}")
        show(f"     {command_line(command, home, project)}")
