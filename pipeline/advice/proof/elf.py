"""The sections, symbols and relocations of a 64-bit ELF object."""

import struct
from collections import defaultdict
from typing import NamedTuple

_WEAK, _FILE = 2, 4
_MAGIC = b"\x7fELF\x02\x01"
SYMBOLS, STRINGS, RELOCATIONS, NO_BITS, PLAIN_RELOCATIONS, GROUP = 2, 3, 4, 8, 9, 17  # Their types.


class ElfSection(NamedTuple):
    name: bytes
    type: int
    flags: int
    alignment: int
    content: bytes  # For a section of zeros, this is its size in digits.


class Symbol(NamedTuple):
    name: bytes
    info: int  # It has the binding and the type.
    visibility: int
    home: int  # It is the number of its section, or 0 for a symbol that the object lacks.
    value: int
    size: int

    @property
    def is_local(self) -> bool:
        return not self.info >> 4

    @property
    def is_weak(self) -> bool:
        """Any object may define it, as it may an inline function."""
        return self.info >> 4 == _WEAK


class Relocation(NamedTuple):
    offset: int
    type: int
    symbol: Symbol
    addend: int


class ElfObject(NamedTuple):
    sections: list[ElfSection]
    symbols: list[Symbol]
    relocations: dict[int, list[Relocation]]  # The key is the number of the section.


def linked_sources(data: bytes) -> list[bytes] | None:
    """The names of the sources of a program, in the order of linking, unless it is stripped."""
    elf = read_elf(data, with_relocations=False)
    if elf is None or not elf.symbols:
        return None
    return [symbol.name for symbol in elf.symbols if symbol.info == _FILE]


def read_elf(data: bytes, *, with_relocations: bool = True) -> ElfObject | None:
    """Returns None for any other format, and for a kind of ELF that is not read here."""
    if not data.startswith(_MAGIC):
        return None
    start, count, of_names = struct.unpack_from("<40xQ12xHH", data)
    headers = list(struct.iter_unpack("<IIQ8xQQIIQ8x", data[start : start + 64 * count]))
    if not headers or any(header[1] == PLAIN_RELOCATIONS for header in headers):
        return None

    def text_at(strings: int, offset: int) -> bytes:
        first = headers[strings][3] + offset
        return data[first : data.index(b"\0", first)]

    sections, symbols = [], []
    for name, kind, flags, offset, size, link, _, alignment in headers:
        content = b"%d" % size if kind == NO_BITS else data[offset : offset + size]
        sections.append(ElfSection(text_at(of_names, name), kind, flags, alignment, content))
        if kind == SYMBOLS:
            rows = struct.iter_unpack("<IBBHQQ", content)
            symbols = [Symbol(text_at(link, row[0]), *row[1:]) for row in rows]
    relocations = defaultdict(list)
    for section, header in zip(sections, headers, strict=True):
        if section.type == RELOCATIONS and with_relocations:
            for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", section.content):
                relocations[header[6]].append(Relocation(offset, kind, symbols[symbol], addend))
    return ElfObject(sections, symbols, relocations)
