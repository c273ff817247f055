"""The target of each command, also where the build names none."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable

from doxtrend.pipeline.cpp.dialects import CPP, C
from doxtrend.pipeline.cpp.preprocessor.options import Options
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command


def with_targets(commands: Iterable[Command], root: str) -> list[Command]:
    """`root` is the checkout. A command that makes a precompiled header may stay without one."""
    every = list(commands)
    names = _names_for_targets([c for c in every if not c.target and not c.is_of_a_header], root)
    return [c if c.target else c._replace(target=names.get(c.options)) for c in every]


def _names_for_targets(commands: list[Command], root: str) -> dict[Options, str]:
    """The units that share their flags are a target, which is named after their folder."""
    files = defaultdict(list)
    for command in commands:
        files[command.options].append(posixpath.dirname(command.file))
    names, taken = {}, Counter[str]()
    for options, folders in sorted(files.items(), key=lambda one: (-len(one[1]), one[1])):
        folder = f"{posixpath.commonpath(folders)}/"
        place = folder.removeprefix(root).rstrip("/") if folder.startswith(root) else ""
        name = (
            f"{CPP if options.is_cpp else C} in {place}" if place else CPP if options.is_cpp else C
        )
        taken[name] += 1
        names[options] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return names
