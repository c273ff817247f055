"""Telling whether two object files hold the same program. docs/advice.md lists what may differ.

Each function and object has a section of its own. Those that nothing can reach are set aside, as
a linker would, and the numbers that a compiler gives to local names do not count.
"""

import re
from collections import Counter, defaultdict
from hashlib import blake2b
from itertools import zip_longest

from doxtrend.pipeline.advice.proof.dead_code import DeadCode, dead_code_lost
from doxtrend.pipeline.advice.proof.elf import (
    GROUP,
    RELOCATIONS,
    STRINGS,
    SYMBOLS,
    ElfObject,
    Symbol,
    read_elf,
)

_IS_IN_A_GROUP, _IS_RETAINED = 0x200, 0x200000
_OF_THE_COMPILER = re.compile(rb"\.(?:text|data|rodata|bss|tdata|tbss|gcc_except_table)(?:\..*)?")
# These follow from the code, or only describe it.
_NO_PART_OF_THE_PROGRAM = re.compile(
    rb"|\.eh_frame|\.sframe|\.comment|\.z?debug.*|\.llvm_addrsig|\.llvm\.call-graph-profile"
    rb"|\.GCC\.command\.line|\.gnu\.build\.attributes.*"
)
_SHARED_BY_MANY = re.compile(rb"\.\w+(?:\.rel|\.ro|\.local|\.startup|\.unlikely|\.hot|\.exit)*")
_NUMBER = re.compile(rb"\.\d+")
_SETS_UP_STREAMS = (b"__ioinit", b"ios_base_library_init")
_AT_START_OR_END = re.compile(rb"\.(?:(?:pre)?init_array|fini_array|ctors|dtors)")


def difference(before: bytes, after: bytes) -> str | None:
    """Returns where the objects differ, or None. Any format but ELF must be the very same."""
    if before == after:
        return None
    old_elf, new_elf = read_elf(before), read_elf(after)
    if old_elf is None or new_elf is None:
        return "its bytes"
    old, new = _Program(old_elf, dead_code_lost(old_elf, new_elf)), _Program(new_elf, DeadCode())
    places = [name for name, _ in (old.contents - new.contents) + (new.contents - old.contents)]
    places = places or sorted(old.wanted ^ new.wanted)
    rewired = (a or b for a, b in zip_longest(old.wiring, new.wiring) if a != b)
    places = places or [name for name, _ in rewired][:1]
    return min(places).decode(errors="replace") if places else None


def sets_up_streams(data: bytes) -> bool:
    """Whether the object has what <iostream> puts into a unit."""
    return any(name in data for name in _SETS_UP_STREAMS)


def runs_code_at_start_up(data: bytes) -> bool:
    elf = read_elf(data)
    return elf is None or any(_AT_START_OR_END.match(section.name) for section in elf.sections)


class _Program:
    """All of an object that can matter to a program."""

    def __init__(self, elf: ElfObject, dead: DeadCode) -> None:
        self._elf, self._dead = elf, dead.sections
        self._symbols: dict[int, list[Symbol]] = defaultdict(list)
        for symbol in elf.symbols:
            self._symbols[symbol.home if symbol.home < len(elf.sections) else -1].append(symbol)
        self._is_optional = list(map(self._only_counts_if_reached, range(len(elf.sections))))
        self._names = [
            _NUMBER.sub(b"", section.name) if is_optional else section.name
            for section, is_optional in zip(elf.sections, self._is_optional, strict=True)
        ]
        self._digests = [blake2b(section.content).digest() for section in elf.sections]
        # Even unused code makes a linker take these from an archive, with all else in their files.
        self.wanted = {s.name for s in self._symbols[0] if s.name and not sets_up_streams(s.name)}
        self.wanted -= {b"_GLOBAL_OFFSET_TABLE_", *dead.wanted}
        reached = self._reached()
        self.contents = Counter((self._names[n], self._digest(n)) for n in reached)
        self.contents.update(
            (s.name, repr(s).encode()) for s in self._symbols[-1] if not s.is_local
        )
        # Two local objects may look alike, so this tells which one each reference leads to.
        self.wiring = [
            (self._names[n], (self._digests[n], [reached[home] for home in self._targets(n)]))
            for n in reached
        ]

    def _only_counts_if_reached(self, number: int) -> bool:
        """A section that the code has named may be found by a linker's script."""
        section = self._elf.sections[number]
        if not _OF_THE_COMPILER.fullmatch(section.name) or section.flags & _IS_RETAINED:
            return False
        names = [symbol.name for symbol in self._symbols[number] if symbol.name]
        names = [name for name in names if not name.startswith((b".", b"$", b"GCC_except"))]
        own = (name.removesuffix(b".cold") for name in names)
        is_its_own = any(_NUMBER.sub(b"", n) in _NUMBER.sub(b"", section.name) for n in own)
        return is_its_own or not names or bool(_SHARED_BY_MANY.fullmatch(section.name))

    def _reached(self) -> dict[int, int]:
        """Numbers the sections by how they are reached, which their order in the file is not.

        Sections of one name keep their order, since a linker joins them so.
        """
        roots = []
        for number, section in enumerate(self._elf.sections):
            is_data = section.type not in (SYMBOLS, STRINGS, RELOCATIONS, GROUP)
            exported = [symbol.name for symbol in self._symbols[number] if not symbol.is_local]
            if (
                not is_data
                or number in self._dead
                or _NO_PART_OF_THE_PROGRAM.fullmatch(section.name)
            ):
                continue
            if not self._is_optional[number]:
                roots.append((section.name, b"", number))
            elif exported or section.name.startswith(b".gcc_except_table"):
                roots.append(
                    (self._names[number], min(exported, default=self._digests[number]), number)
                )
        order = [number for *_, number in sorted(roots)]
        found = {number: place for place, number in enumerate(order)}
        for number in order:
            for home in self._targets(number):
                if home not in found:
                    found[home] = len(order)
                    order.append(home)
        return found

    def _targets(self, number: int) -> list[int]:
        symbols = (one.symbol for one in self._elf.relocations.get(number, ()))
        return [s.home for s in symbols if s.is_local and 0 < s.home < len(self._elf.sections)]

    def _digest(self, number: int) -> bytes:
        section = self._elf.sections[number]
        exported = sorted(s._replace(home=0) for s in self._symbols[number] if not s.is_local)
        references = [
            (offset, kind, self._identity(symbol), addend)
            for offset, kind, symbol, addend in self._elf.relocations.get(number, ())
        ]
        shape = section.flags & ~_IS_IN_A_GROUP, section.alignment, exported, references
        return blake2b(self._digests[number] + repr(shape).encode()).digest()

    def _identity(self, symbol: Symbol) -> object:
        if not symbol.is_local:
            return symbol.name, symbol.info >> 4, symbol.visibility
        if symbol.home >= len(self._elf.sections):
            return symbol.value
        return self._names[symbol.home], self._digests[symbol.home], symbol.value
