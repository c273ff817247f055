"""An ELF object as a graph of atoms: its functions, variables and constants.

The object must have been compiled with a section for each function and each variable.
"""

import re
import struct
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import lief

lief.disable_leak_warning()  # doxtrend ends without collecting its garbage.

_WRITABLE, _ALLOCATED, _EXECUTABLE, _IN_A_GROUP, _RETAINED = 0x1, 0x2, 0x4, 0x200, 0x200000
_RELA, _NO_BITS, _REL = 4, 8, 9  # These are types of sections.
_LOCAL, _WEAK = 0, 2
_OF_A_SECTION, _OF_A_FILE = 3, 4  # These are types of symbols.
# The addend of these relocations of x86-64 counts from the end of their four bytes.
_FROM_THE_NEXT_INSTRUCTION = {2, 4, 9, 41, 42}
_OF_THE_COMPILER = re.compile(r"\.(?:text|data|rodata|bss|tdata|tbss|gcc_except_table)(?:\..*)?")
_SHARED_BY_MANY = re.compile(r"\.\w+(?:\.rel|\.ro|\.local|\.startup|\.unlikely|\.hot|\.exit)*")
# These follow from the code, or only describe it.
_DESCRIBING = re.compile(r"\.eh_frame|\.sframe|\.gnu\.build\.attributes.*|\.note\.gnu\.property")
_NUMBER = re.compile(r"\.\d+")
_LABELS = (".", "$", "GCC_except")


class Symbol(NamedTuple):
    name: str
    home: int  # This is the number of its section, and 0 if it is undefined.
    value: int
    size: int
    binding: int
    type: int
    visibility: int


class Reference(NamedTuple):
    offset: int
    type: int
    target: "Atom | str"  # What the linker may take from another object is known by its name.
    addend: int


@dataclass(eq=False, slots=True)
class Atom:
    section: str
    start: int
    content: bytes
    flags: int
    symbols: list[Symbol]
    references: list[Reference] = field(default_factory=list)

    @property
    def name(self) -> str:
        return next((s.name for s in self.symbols if not s.name.startswith(_LABELS)), self.section)

    @property
    def is_variable(self) -> bool:
        """A constant that holds an address is writable only until the program is loaded."""
        is_constant = self.section.startswith(".data.rel.ro") or "DW.ref." in self.section
        return bool(self.flags & _WRITABLE) and not is_constant


class Graph(NamedTuple):
    atoms: list[Atom]
    defined: dict[str, tuple[Atom, Symbol]]  # These are its global symbols.
    undefined: dict[str, Symbol]
    placed: list[Atom]  # These sections count though nothing refers to them.
    marks: list[Atom]  # These count too, but a program has each once, and in no order.
    is_x86_64: bool


def is_weak(symbol: Symbol) -> bool:
    """Tells whether a symbol is weak, or `unique` as the statics of inline functions are."""
    return symbol.binding >= _WEAK


def is_elf(data: bytes) -> bool:
    return data.startswith(b"\x7fELF")


def read_graph(data: bytes) -> Graph | None:
    """Returns None for any format but ELF."""
    if not is_elf(data):
        return None
    settings = lief.ELF.ParserConfig()
    settings.parse_relocations = False  # Relocating the debugging data would take longest.
    elf = lief.ELF.parse(data, settings)
    return _Reader(elf, data).graph() if elf else None


class _Reader:
    def __init__(self, elf: lief.ELF.Binary, data: bytes) -> None:
        self._data, self._sections = data, list(elf.sections)
        self._is_x86_64 = elf.header.machine_type == lief.ELF.ARCH.X86_64
        self._symbols = [
            Symbol(str(s.name), s.shndx, s.value, s.size, *divmod(s.information, 16), s.other & 3)
            for s in elf.symtab_symbols
        ]
        self._names = {
            number: str(section.name)
            for number, section in enumerate(self._sections)
            if section.flags & _ALLOCATED or section.name == ".note.GNU-stack"
            if not _DESCRIBING.fullmatch(str(section.name))
        }
        self._in_section: dict[int, list[Symbol]] = defaultdict(list)
        for symbol in self._symbols:
            if symbol.name and symbol.type not in (_OF_A_SECTION, _OF_A_FILE):
                self._in_section[symbol.home].append(symbol)

    def graph(self) -> Graph:
        relocations = [
            (section.information, *entry)
            for section in self._sections
            if section.type.value in (_RELA, _REL) and section.information in self._names
            for entry in self._entries(section)
        ]
        aimed_at = defaultdict(set)
        for home, _, kind, symbol, addend in relocations:
            if symbol.binding == _LOCAL:
                aimed_at[symbol.home].add(self._place(home, kind, symbol, addend))
        atoms = {number: self._atoms_of(number, aimed_at[number]) for number in self._names}
        for home, offset, kind, symbol, addend in relocations:
            target: Atom | str = symbol.name
            if symbol.binding == _LOCAL and symbol.home in atoms:
                atom = _atom_at(atoms[symbol.home], self._place(home, kind, symbol, addend))
                addend += symbol.value - atom.start
                # A compiler may refer to a global symbol of its own through a local alias.
                target = min((s.name for s in atom.symbols if s.binding != _LOCAL), default=atom)
            owner = _atom_at(atoms[home], offset)
            owner.references.append(Reference(offset - owner.start, kind, target, addend))
        tables = {self._names[number]: some[0] for number, some in atoms.items()}
        every = [atom for some in atoms.values() for atom in some]
        defined: dict[str, tuple[Atom, Symbol]] = {}
        for atom in every:
            for name in tables.keys() & {f".gcc_except_table.{s.name}" for s in atom.symbols}:
                atom.references.append(Reference(len(atom.content), 0, tables[name], 0))
            defined |= {s.name: (atom, s) for s in atom.symbols if s.binding != _LOCAL}
        for symbol in self._symbols:
            if symbol.home >= len(self._sections) and symbol.binding != _LOCAL:
                content = repr(symbol).encode()  # A common or absolute symbol has no section.
                defined[symbol.name] = Atom(symbol.name, 0, content, _WRITABLE, [symbol]), symbol
        placed: list[Atom] = []
        marks: list[Atom] = []
        for number in filter(self._is_placed, atoms):
            atom, is_shared = atoms[number][0], self._sections[number].flags & _IN_A_GROUP
            is_a_mark = atom.section.startswith(".note") or (
                is_shared and "init" not in atom.section
            )
            (marks if is_a_mark else placed).append(atom)
        undefined = {symbol.name: symbol for symbol in self._in_section[0]}
        return Graph(every, defined, undefined, placed, marks, self._is_x86_64)

    def _entries(self, section: lief.ELF.Section) -> list[tuple[int, int, Symbol, int]]:
        """Returns the offset, the type, the symbol and the addend of each relocation."""
        is_wide, order = self._data[4] == 2, "<" if self._data[5] == 1 else ">"
        layout = ("QQq" if is_wide else "IIi")[: 3 if section.type.value == _RELA else 2]
        types = 2**32 if is_wide else 2**8
        return [
            (offset, info % types, self._symbols[info // types], sum(addend))
            for offset, info, *addend in struct.iter_unpack(order + layout, self._bytes(section))
        ]

    def _bytes(self, section: lief.ELF.Section) -> bytes:
        if section.type.value == _NO_BITS:
            return b""
        return self._data[section.offset : section.offset + section.original_size]

    def _place(self, home: int, kind: int, symbol: Symbol, addend: int) -> int:
        """Where in the section of a local symbol a relocation of the section `home` points."""
        if symbol.type != _OF_A_SECTION:
            return symbol.value
        is_in_code = self._is_x86_64 and self._sections[home].flags & _EXECUTABLE
        return addend + 4 if is_in_code and kind in _FROM_THE_NEXT_INSTRUCTION else addend

    def _is_placed(self, number: int) -> bool:
        """Tells whether the code has named a section, so that a linker's script may find it."""
        name = self._names[number]
        if not _OF_THE_COMPILER.fullmatch(name) or self._sections[number].flags & _RETAINED:
            return True
        symbols = [s.name for s in self._in_section[number] if not s.name.startswith(_LABELS)]
        own = (_NUMBER.sub("", symbol.removesuffix(".cold")) for symbol in symbols)
        is_its_own = any(symbol in _NUMBER.sub("", name) for symbol in own)
        return bool(symbols) and not is_its_own and not _SHARED_BY_MANY.fullmatch(name)

    def _atoms_of(self, number: int, aimed_at: set[int]) -> list[Atom]:
        """Splits a section into atoms. Constants, or a function and its thunks, give several."""
        section, name, symbols = (
            self._sections[number],
            self._names[number],
            self._in_section[number],
        )
        content, flags = self._bytes(section), section.flags & ~_IN_A_GROUP
        sized = {s.value: s.size for s in symbols if s.size}
        if flags & _EXECUTABLE:
            # Local functions in one section call each other without relocations.
            has_locals = any(s.size and s.binding == _LOCAL for s in symbols)
            starts = set() if has_locals else set(sized)
        else:
            inner = (p for p in aimed_at if not any(0 < p - v < n for v, n in sized.items()))
            starts = {*sized, *(p for p in inner if 0 <= p < section.size)}
        if len(starts | {0}) == 1 or name.startswith(".gcc_except") or self._is_placed(number):
            is_text = not sized and not flags & _EXECUTABLE and name.startswith(".rodata")
            whole = content.rstrip(b"\0") if is_text else content or b"%d" % section.size
            return [Atom(name, 0, whole, flags, symbols)]
        at, bounds = defaultdict(list), sorted(starts | {0})
        for symbol in symbols:
            at[bounds[bisect_right(bounds, symbol.value) - 1]].append(symbol)
        atoms = []
        for start, end in zip(bounds, [*bounds[1:], section.size], strict=True):
            # The zeros after a nameless constant may only align the next one.
            size = sized.get(start)
            piece = content[start : start + size] if size else content[start:end].rstrip(b"\0")
            atoms.append(
                Atom(name, start, piece if content else b"%d" % (size or 0), flags, at[start])
            )
        return atoms


def _atom_at(atoms: list[Atom], offset: int) -> Atom:
    return atoms[max(bisect_right(atoms, offset, key=lambda atom: atom.start) - 1, 0)]
