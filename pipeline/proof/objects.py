"""Telling whether two object files hold the same program.

Each function and object has a section of its own. Those that nothing can reach are set aside, as
a linker would, and the numbers that a compiler gives to local names do not count.
"""

import re
import struct
from collections import Counter, defaultdict
from hashlib import blake2b
from typing import NamedTuple

_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_SYMBOLS, _RELOCATIONS, _NO_BITS, _PLAIN_RELOCATIONS = 2, 4, 8, 9  # These are types of sections.
_IS_LOADED, _IS_IN_A_GROUP = 0x2, 0x200
_ONLY_IF_REACHED = re.compile(rb"\.(?:text|data|rodata|bss|tdata|tbss)(?:\..*)?")
_FOLLOWS_FROM_THE_CODE = (b".eh_frame", b".sframe")
_NUMBER = re.compile(rb"\.\d+")


class _Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def difference(before: bytes, after: bytes) -> str | None:
    """Returns where the objects differ, or None. Any format but ELF must be the very same."""
    if before == after:
        return None
    old, new = _contents(before), _contents(after)
    if old is None or new is None:
        return "its bytes"
    changed = (old - new) + (new - old)
    return min(name for name, _ in changed).decode(errors="replace") if changed else None


def _contents(data: bytes) -> Counter[tuple[bytes, bytes]] | None:
    """The name and a digest of each section that can matter to the program."""
    if not data.startswith(_ELF_64_LITTLE_ENDIAN):
        return None
    start, count, of_names = struct.unpack_from("<40xQ12xHH", data)
    table = data[start : start + 64 * count]
    sections = list(map(_Section._make, struct.iter_unpack("<IIQQQQIIQQ", table)))
    if not sections or any(section.type == _PLAIN_RELOCATIONS for section in sections):
        return None

    def bytes_of(section: _Section) -> bytes:
        is_empty = section.type == _NO_BITS
        return (
            b"%d" % section.size
            if is_empty
            else data[section.offset : section.offset + section.size]
        )

    def text_at(strings: int, offset: int) -> bytes:
        first = sections[strings].offset + offset
        return data[first : data.index(b"\0", first)]

    names = [_NUMBER.sub(b"", text_at(of_names, section.name)) for section in sections]
    plain = [blake2b(bytes_of(section)).digest() for section in sections]
    facts: dict[int, list[object]] = defaultdict(list)  # A section's symbols and relocations.
    targets: list[tuple[int, object]] = []  # Each symbol has its section, and what identifies it.
    pending = [
        number
        for number, section in enumerate(sections)
        if section.flags & _IS_LOADED
        and not _ONLY_IF_REACHED.fullmatch(names[number])
        and names[number] not in _FOLLOWS_FROM_THE_CODE
    ]
    for section in (section for section in sections if section.type == _SYMBOLS):
        for name, info, other, home, value, size in struct.iter_unpack(
            "<IBBHQQ", bytes_of(section)
        ):
            if not info >> 4:  # It is local.
                targets.append((home, (names[home], plain[home], value) if home < count else value))
                continue
            targets.append((0, (text_at(section.link, name), info >> 4)))
            if home:
                facts[home if home < count else 0].append((*targets[-1], info, other, value, size))
                pending.append(home if home < count else 0)
    leads_to = defaultdict(set)
    for section in (section for section in sections if section.type == _RELOCATIONS):
        for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", bytes_of(section)):
            home, identity = targets[symbol]
            facts[section.info].append((offset, kind, identity, addend))
            leads_to[section.info].update([home] if 0 < home < count else [])
    reached = set(pending)
    while pending:
        new = leads_to[pending.pop()] - reached
        reached |= new
        pending += new

    def digest(number: int) -> bytes:
        section = sections[number]
        shape = section.flags & ~_IS_IN_A_GROUP, section.alignment, sorted(map(repr, facts[number]))
        return blake2b(plain[number] + repr(shape).encode()).digest()

    return Counter((names[number], digest(number)) for number in reached)
