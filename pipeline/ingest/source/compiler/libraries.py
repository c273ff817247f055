"""The externals under one set of flags: what each brings, and which macros it defines."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.tokens import Definition
from doxtrend.pipeline.ingest.source.compiler.basics import defined_in
from doxtrend.pipeline.ingest.source.compiler.probing import Probe, Probed
from doxtrend.pipeline.ingest.source.compiler.transcript import read_transcript
from doxtrend.pipeline.model.graph import reach_as_bits

_DIRECTIVE = re.compile(
    rb"\n[ \t]*#[ \t]*(?:(?:el)?if\w*((?:[^\n\\]+|\\\r?\n?)*)|define[ \t]+(\w+))"
)
_WORD = re.compile(r"[A-Za-z_]\w*")
_PRIVATE = re.compile(
    rb"IWYU pragma: private|This is an internal header|not part of the Qt API"
    rb"|#\s*(?:error|warning)[^\n]*(?:directly|instead|[Nn]ever (?:use|include)|[Oo]nly <)"
)


class HeaderText(NamedTuple):
    tested: frozenset[str]  # The header's conditions have these words, in a comment too.
    defined: frozenset[str]
    is_private: bool  # The header says that it is not to be included directly.


class Libraries:
    """What one probe tells. A set of its entries is a number, with a bit for each."""

    def __init__(self, probe: Probe, probed: Probed) -> None:
        transcript = read_transcript(probed.output, probe.folders)
        self.probe, self.failures = probe, probed.failures
        self.entries, self._macros = transcript.entries, transcript.macros
        self.externals = {n: e for n, e in transcript.externals.items() if n not in self.failures}
        self.reach = reach_as_bits([entry.children for entry in self.entries])
        self.bits = {name: self.reach[entry] for name, entry in self.externals.items()}
        self._alone: dict[str, dict[str, Definition]] = {}
        self._hidden: dict[tuple[str, int], Definition | None] = {}

    def definition(self, name: str, bits: int) -> Definition | None:
        events = self._macros.get(name)
        if not events:
            return None
        for entry, definition in reversed(events):
            if bits >> entry & 1:
                return definition
        # A header with `#ifndef NAME` shows no definition if an earlier external had one.
        key = name, bits & self.may_define.get(name, 0)
        if key[1] and key not in self._hidden:
            own = (n for n, its in self.bits.items() if its & key[1] and its & bits == its)
            answers = (self._macros_alone(external).get(name) for external in own)
            self._hidden[key] = next((one for one in answers if one is not None), None)
        return self._hidden.get(key)

    def definers(self, name: str) -> int:
        """The entries that define the macro."""
        return sum({1 << entry for entry, text in self._macros.get(name, ()) if text is not None})

    def is_lasting(self, name: str) -> bool:
        """Whether no header undefines the macro again."""
        return all(text is not None for _, text in self._macros.get(name, ()))

    @cached_property
    def testers(self) -> dict[str, int]:
        """For each macro, the entries whose files have it in a condition."""
        return self._entries_by(lambda text: text.tested)

    @cached_property
    def files(self) -> dict[str, int]:
        """Maps each file's path to its entries."""
        found: dict[str, int] = defaultdict(int)
        for number, entry in enumerate(self.entries):
            if entry.file and entry.file.startswith("/"):
                found[entry.file] |= 1 << number
        return dict(found)

    @cached_property
    def may_define(self) -> dict[str, int]:
        """For each macro, the entries whose files define it in some branch."""
        return self._entries_by(lambda text: text.defined)

    def _entries_by(self, macros_of: Callable[[HeaderText], Iterable[str]]) -> dict[str, int]:
        found: dict[str, int] = defaultdict(int)
        for file, bits in self.files.items():
            for name in macros_of(header_text(file)):
                found[name] |= bits
        return dict(found)

    def _macros_alone(self, external: str) -> dict[str, Definition]:
        if external not in self._alone:
            text = "\n".join([*self.probe.definitions, f"#include <{external}>", ""])
            output = self.probe.compiler.preprocess(text, self.probe.language, "-dM")
            self._alone[external] = defined_in(output.text)
        return self._alone[external]


def members_of(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def header_text(location: str) -> HeaderText:
    try:
        status = Path(location).stat()
    except OSError:  # The compiler names its own preamble like a file.
        return HeaderText(frozenset(), frozenset(), True)
    return _read(location, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=2**14)
def _read(location: str, *_version: int) -> HeaderText:
    text = b"\n" + Path(location).read_bytes()
    found = _DIRECTIVE.findall(text)
    conditions = b" ".join(condition for condition, _ in found).decode(errors="replace")
    return HeaderText(
        frozenset(_WORD.findall(conditions)),
        frozenset(name.decode() for _, name in found if name),
        bool(_PRIVATE.search(text)),
    )
