"""What the linked programs and libraries of a build run at start-up."""

import os
from collections.abc import Iterator
from pathlib import Path

from doxtrend.pipeline.advice.proof.elf import linked_sources
from doxtrend.pipeline.advice.unity.doubts import group_file_name
from doxtrend.pipeline.advice.unity.plan import Plan
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.text.wording import abridged

Programs = dict[str, list[str] | None]  # Each has the names of its sources, unless it is stripped.

_LINKED = (b"\x02\x00", b"\x03\x00")  # These types of ELF are programs and shared libraries.


def programs_in(*folders: Path) -> Programs:
    found: Programs = {}
    for path in (one for folder in folders for one in _files_in(folder)):
        with path.open("rb") as file:
            head = file.read(18)
        if head.startswith(b"\x7fELF") and head[16:] in _LINKED:
            names = linked_sources(path.read_bytes())
            found[str(path)] = [file_name(os.fsdecode(n)) for n in names] if names else None
    return found


def _files_in(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if name not in ("CMakeFiles", ".git")]
        paths = (Path(folder, name) for name in names)
        yield from (
            p for p in paths if not p.is_symlink() and p.is_file() and os.access(p, os.X_OK)
        )


def changed_start_up(plan: Plan, before: Programs, after: Programs) -> str | None:
    """A group brings all its sources into a program, and may so bring or move such code."""
    enrolling = {file_name(s.path) for t in plan.targets for s in t.sources if s.keeps_its_place}
    # A program has only the names of its sources, so a namesake that may move hides the order.
    free = {file_name(s.path) for t in plan.targets for s in t.sources if not s.keeps_its_place}
    fixed = enrolling - free
    for program, old, new in _side_by_side(plan, before, after):
        if gained := enrolling.intersection(new) - set(old):
            return f"{program} would run the start-up code of {min(gained)}"
        then, now = ([name for name in side if name in fixed] for side in (old, new))
        if then != now:
            return f"{program} would run its start-up code in another order"
    return None


def notes_on_programs(plan: Plan, before: Programs, after: Programs) -> Iterator[str]:
    starting = {file_name(s.path) for t in plan.targets for s in t.sources if s.starts_up}
    sides = _side_by_side(plan, before, after)
    if gained := {name for _, old, new in sides for name in starting.intersection(new) - set(old)}:
        yield (
            "Some programs now link more of an archive, and so make the objects of"
            f" {abridged(sorted(gained))} at start-up, which they do not use."
        )
    if starting and any(names is None for names in before.values()):
        yield "Some programs are stripped, so the proof cannot tell which sources they link."


def _side_by_side(
    plan: Plan, before: Programs, after: Programs
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yields each program with its sources both times. A group stands for its members."""
    members = {
        group_file_name(plan.name_of(number, sources), is_cpp=target.is_cpp): [
            file_name(one.path) for one in sources
        ]
        for target in plan.targets
        for number, sources in target.members().items()
    }
    for path, old in before.items():
        if old and (new := after.get(path)):
            yield file_name(path), old, [one for name in new for one in members.get(name, [name])]
