"""What launcher.py has recorded of a build: each compilation, archive and link."""

import marshal
import os
import re
import shlex
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.ingest.source.builds.compile_commands import target_in
from doxtrend.pipeline.toolchain.launcher import TWIN, source_of

# GNU ld writes `(archive)member`, and the other linkers write `archive(member)`.
_MEMBER = re.compile(r"\((?P<a>.+)\)(?P<m>.+)|(?P<archive>.+)\((?P<member>.+)\)")
_WRAPPED = re.compile(r"-wrap[=, ](?:-Xlinker |-Wl,)?(\w+)")


class Compilation(NamedTuple):
    target: str
    source: str
    output: str
    line: list[str]
    seconds: float  # The seconds are CPU time.
    errors: str | None

    @property
    def is_of_a_header(self) -> bool:
        return self.output.endswith((".gch", ".pch"))

    def code(self) -> bytes:
        twin = Path(self.output + TWIN)
        return (twin if twin.exists() else Path(self.output)).read_bytes()


@dataclass
class Records:
    """The commands of a build. A later one replaces an earlier one with the same output."""

    compilations: dict[str, Compilation] = field(default_factory=dict)
    archives: dict[str, list[str]] = field(default_factory=dict)  # Each has its objects.
    # Each program has the objects that it loads, in their order.
    programs: dict[str, list[str]] = field(default_factory=dict)
    wrapped: set[str] = field(default_factory=set)  # The linker's --wrap replaces these symbols.
    failed: list[Path] = field(default_factory=list)  # These files record a failure.
    overhead: float = 0  # The launcher and the twins have taken this much CPU time.


def read_records(folder: Path) -> Records:
    found = Records()
    for file in sorted(folder.iterdir()):
        line, directory, status, seconds, overhead, said = marshal.loads(file.read_bytes())
        found.overhead += overhead
        found.failed += [file] if status else []
        words = [word for one in line for word in _expanded(one, directory)]
        paths = [os.path.normpath(Path(directory, word)) for word in words]
        output = paths[words.index("-o") + 1] if "-o" in words else ""
        if source := source_of(line):
            source = os.path.normpath(Path(directory, source))
            found.compilations[output] = Compilation(
                target_in(output) or "", source, output, line, seconds, said if status else None
            )
        elif output and {"-c", "-E"}.isdisjoint(words):
            found.programs[output] = _loaded(said, directory, found)
            found.wrapped.update(_WRAPPED.findall(" ".join(words)))
        elif objects := [path for path in paths if path in found.compilations]:
            archive = next((Path(path).name for path in paths if path.endswith(".a")), "")
            found.archives[archive] = list(dict.fromkeys(found.archives.get(archive, []) + objects))
    return found


def _expanded(word: str, directory: str) -> list[str]:
    file = Path(directory, word[1:])
    return (
        shlex.split(os.fsdecode(file.read_bytes()))
        if word[:1] == "@" and file.is_file()
        else [word]
    )


def _loaded(trace: str, directory: str, records: Records) -> list[str]:
    """Members of one archive may have one name. Then each of them counts as loaded."""
    members = defaultdict(list)
    for archive, objects in records.archives.items():
        for path in objects:
            members[archive, Path(path).name].append(path)
    loaded = []
    for line in trace.splitlines():
        path = os.path.normpath(Path(directory, line.removeprefix("trace: ")))
        if path in records.compilations:
            loaded.append(path)
        elif found := _MEMBER.fullmatch(line):
            loaded += members[
                Path(found["a"] or found["archive"]).name, found["m"] or found["member"]
            ]
    return list(dict.fromkeys(loaded))
