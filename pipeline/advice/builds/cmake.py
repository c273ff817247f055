"""A plan as a file of CMake code, and what CMake tells about it. plan.cmake has the functions."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

from doxtrend.pipeline.advice.builds.plan import Plan, TargetPlan
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.text.escaping import printable

OPTION = "DOXTREND_SPEEDUP"
PLAN_FOLDER = "doxtrend-plan"  # A plan writes its files into this folder of a build.

_GROUPS = Path(PLAN_FOLDER, "groups.txt")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "$": "\\$", ";": "\\;"})


class Described(NamedTuple):
    """What CMake has said about a target of the plain build."""

    fingerprint: str  # This is the digest of the target's flags.
    unity_build: str  # This is the value of the target's UNITY_BUILD property.
    takes_a_header: bool
    movable: frozenset[str]  # These sources stand in its list with no property of their own.


class Proved(NamedTuple):
    """A plan, with the build that it holds for."""

    plan: Plan
    configuration: str
    targets: Mapping[str, Described]
    configured_headers: Sequence[str]  # CMake writes these into the build folder.


class Group(NamedTuple):
    target: str
    members: list[str]  # These are the locations of its sources.


class _Text(Template):
    delimiter = "@"  # CMake has its own use for the dollar sign.


def cmake_text(plans: Sequence[Proved], comment: str, option: str = OPTION) -> str:
    """Returns the CMake code of the plans. `option` names the switch that turns them off."""
    return _with_functions([line for one in plans for line in _of_plan(one)], comment, option)


def describing_text(configuration: str) -> str:
    """Returns CMake code that writes the description which `described_in` reads."""
    return _with_functions([f"@_describe({quoted(configuration)})"], "", "DOXTREND_DESCRIBE")


def described_in(build: Path) -> tuple[dict[str, Described], list[str]]:
    """Returns each target, and the headers that CMake has written."""
    headers, *targets = _rows(build / PLAN_FOLDER / "targets.txt")
    return {
        name: Described(fingerprint, unity, header == "ON", frozenset(movable))
        for name, fingerprint, unity, header, *movable in targets
    }, list(filter(None, headers))


def uses_a_plan(build: Path) -> bool:
    return (build / _GROUPS).exists()


def groups_in(build: Path) -> dict[str, Group]:
    """Maps the file of each group that a build folder uses to that group."""
    rows = _rows(build / _GROUPS) if uses_a_plan(build) else []
    return {file: Group(target, members) for file, target, *members in rows}


def quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def _rows(file: Path) -> list[list[str]]:
    return [os.fsdecode(line).split("\t") for line in file.read_bytes().splitlines()]


def _with_functions(lines: list[str], comment: str, option: str) -> str:
    """Adds the functions of plan.cmake, with names that no other plan can have."""
    text = Path(__file__).with_name("plan.cmake").read_text(encoding="utf-8")
    prefix = f"_doxtrend_{digest(text, lines)[:8]}"
    body = "\n".join(f"  {prefix}{line[1:]}" if line[0] == "@" else f"  {line}" for line in lines)
    values = {"comment": printable(comment), "option": option, "folder": PLAN_FOLDER}
    return _Text(text).substitute(values, own=prefix, plan=body)


def _of_plan(proved: Proved) -> Iterator[str]:
    yield f"set(configuration {quoted(proved.configuration)})"
    yield " ".join(["set(configured_headers", *map(quoted, proved.configured_headers), ")"])
    for target in proved.plan.changes:
        language = "CXX" if target.is_cpp else "C"
        yield f"@_plan({target.name} {language} {proved.targets[target.name].fingerprint}"
        if target.header:
            pool = f"POOL {target.pool} " if target.pool else ""
            yield f"  {pool}HEADER {' '.join(quoted(line.spelled) for line in target.header)}"
        yield "  SOURCES"
        yield from (f"    {quoted(entry)}" for entry in _entries(target))
        yield ")"


def _entries(target: TargetPlan) -> Iterator[str]:
    for source in (one for one in target.sources if is_plain(one.cmake_path)):
        words = [f"group {target.groups[source]}" if source in target.groups else "alone"]
        words += ["in order"] if source.has_ordered_initialisers else []
        words += ["no header"] if target.header and source in target.skips else []
        yield f"{', '.join(words)}: {source.cmake_path}"


def is_plain(path: str) -> bool:
    """Tells whether the path can stand unescaped in a CMake list and in an #include."""
    return path.isprintable() and not any(sign in path for sign in '[];"\\$<>')
