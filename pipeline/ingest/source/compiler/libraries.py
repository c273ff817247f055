"""The externals under one set of flags: what each brings, and which macros it defines."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from doxtrend.pipeline.cpp.preprocessor.tokens import Definition
from doxtrend.pipeline.ingest.source.compiler.basics import defined_in
from doxtrend.pipeline.ingest.source.compiler.header_text import header_text
from doxtrend.pipeline.ingest.source.compiler.probing import Probe, Probed
from doxtrend.pipeline.ingest.source.compiler.transcript import read_transcript
from doxtrend.pipeline.model.graph import reach_as_bits


class Libraries:
    """A set of the transcript's entries is a number, with a bit for each."""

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
        found: dict[str, int] = defaultdict(int)
        for file, bits in self.files.items():
            for name in header_text(file).tested:
                found[name] |= bits
        return dict(found)

    @cached_property
    def files(self) -> dict[str, int]:
        """Each location has its entries."""
        found: dict[str, int] = defaultdict(int)
        for number, entry in enumerate(self.entries):
            if entry.file and entry.file.startswith("/"):
                found[entry.file] |= 1 << number
        return dict(found)

    @cached_property
    def may_define(self) -> dict[str, int]:
        """For each macro, the entries whose files define it in some branch."""
        found: dict[str, int] = defaultdict(int)
        for file, bits in self.files.items():
            for name in header_text(file).defined:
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
