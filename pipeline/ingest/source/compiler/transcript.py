"""Reading what `-E -dI -dD` prints: each time that a file was entered, with what it gave."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from doxtrend.pipeline.cpp.lexing import WHITE_SPACE
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition

_LINE = re.compile(
    rb'\n#(?: \d+ "(?P<file>.*)"(?: (?P<flag>[12]))?[ \d]*(?=\n)'
    rb"|(?P<action>define|undef) (?P<macro>[\w$]+)(?P<definition>.*)"
    rb'|(?P<include>include_next|include|import) (?P<mark>[<"])(?P<spelled>[^>"\n]*).*)'
)
# glibc defines such macros to ask the compiler's stddef.h for only a part of itself.
_ASKS_FOR_A_PART = b"__need"


@dataclass(slots=True)
class _Include:
    spelled: str
    is_quoted: bool
    is_next: bool
    entries_before: int
    entered: int | None = None


@dataclass(slots=True)
class Entry:
    """One reading of a file. The include of an external has an entry of its own, with no file."""

    file: str | None
    parts_asked_for: frozenset[bytes] = frozenset()
    pieces: list[bytes] = field(default_factory=list)  # The file's code has its macros expanded.
    macros: dict[str, Definition | None] = field(default_factory=dict)
    includes: list[_Include] = field(default_factory=list)
    children: list[int] = field(default_factory=list)  # Alone, it would have read these entries.
    size: int = 0
    is_empty: bool = True  # Neither it nor any file that it entered gave code.


@dataclass
class Transcript:
    entries: list[Entry]
    externals: dict[str, int]  # Each name has its entry.
    # Each macro has the entries that define or undefine it, in the order in which they did.
    macros: dict[str, list[tuple[int, Definition | None]]]


def read_transcript(output: bytes, folders: Sequence[str]) -> Transcript:
    """Parses the output of a compiler that searched these folders."""
    found = _entries_in(b"\n" + output + b"\n")
    entries = found.entries
    for entry in reversed(entries):
        entry.size = len(b"".join(entry.pieces).translate(None, WHITE_SPACE))
        entered = (entries[one.entered] for one in entry.includes if one.entered is not None)
        entry.is_empty = not entry.size and all(child.is_empty for child in entered)
    linker = _Linker(entries, folders)
    for entry in entries:
        entry.children = [n for one in entry.includes for n in linker.entries_for(entry, one)]
    return found


def _entries_in(output: bytes) -> Transcript:
    found = Transcript([Entry(None)], {}, defaultdict(list))
    entries, stack, position = found.entries, [0], 0  # The first entry has the compiler's preamble.
    parts_asked_for: set[bytes] = set()
    for line in _LINE.finditer(output):
        entry = entries[stack[-1]]
        if line.start() > position:
            entry.pieces.append(output[position : line.start()])
        position = line.end()
        file, flag, action, macro, definition, include, mark, spelled = line.groups()
        if action and stack[0]:
            text = definition.decode(errors="replace") if action == b"define" else None
            entry.macros[name := macro.decode()] = text
            found.macros[name].append((stack[-1], text))
            if macro.startswith(_ASKS_FOR_A_PART):
                (parts_asked_for.discard if text is None else parts_asked_for.add)(macro)
        elif include:
            if len(stack) == 1:
                stack[0] = found.externals[os.fsdecode(spelled)] = len(entries)
                entries.append(entry := Entry(None))
            is_next = include == b"include_next"
            entry.includes.append(
                _Include(os.fsdecode(spelled), mark == b'"', is_next, len(entries))
            )
        elif flag == b"1":
            if entry.includes and entry.includes[-1].entered is None:
                entry.includes[-1].entered = len(entries)
            stack.append(len(entries))
            entries.append(Entry(_location(_unescaped(file)), frozenset(parts_asked_for)))
        elif flag == b"2" and len(stack) > 1:
            stack.pop()
    return found


class _Linker:
    """Finds what an include would have read, where a guard made the compiler skip that."""

    def __init__(self, entries: list[Entry], folders: Sequence[str]) -> None:
        self._entries, self._folders = entries, folders
        self._of_file: dict[str | None, list[int]] = defaultdict(list)
        for number, entry in enumerate(entries):
            if entry.file not in self._of_file or not entry.is_empty:
                self._of_file[entry.file].append(number)

    def entries_for(self, includer: Entry, include: _Include) -> list[int]:
        entries, own = self._entries, include.entered
        file = self._skipped_file(includer, include) if own is None else entries[own].file
        earlier = [n for n in self._of_file.get(file, ()) if file and n < include.entries_before]
        if own is None:
            return earlier
        if parts := entries[own].parts_asked_for:
            return [own, *(n for n in earlier if parts & entries[n].parts_asked_for)]
        # A file without a guard, such as a list of items, gives other code each time.
        return [own, *(n for n in earlier if entries[own].is_empty or entries[n].parts_asked_for)]

    def _skipped_file(self, includer: Entry, include: _Include) -> str | None:
        beside = [posixpath.dirname(includer.file)] if include.is_quoted and includer.file else []
        locations = [
            _location(posixpath.join(f, include.spelled)) for f in (*beside, *self._folders)
        ]
        if include.is_next and includer.file in locations:
            locations = [
                one for one in locations[locations.index(includer.file) :] if one != includer.file
            ]
        return next((location for location in locations if location in self._of_file), None)


def _unescaped(file: bytes) -> str:
    """Decodes the file name in a line marker, which is a C string."""
    return os.fsdecode(file.decode("unicode_escape").encode("latin-1") if b"\\" in file else file)


def _location(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return f"{_real_folder(folder)}/{name}" if folder else name


@lru_cache(maxsize=2**14)
def _real_folder(folder: str) -> str:
    return os.path.realpath(folder)
