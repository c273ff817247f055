"""The code that a compiler has emitted only for a static function that nothing calls."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from doxtrend.pipeline.advice.proof.elf import ElfObject, Symbol

# A program has these from the standard libraries, and not from an archive of its own.
_OF_THE_RUNTIME = re.compile(
    rb"_Z(?:T[IVS])?N?K?S[a-z].*|_Z(?:nw|na|dl|da).*|__cxa_\w+|_Unwind_Resume|__gxx_personality_v0"
    rb"|__assert_fail|__stack_chk_fail|mem(?:cpy|move|set|cmp|chr)|str(?:len|cmp)"
)
_ONLY_DESCRIBING = (b".eh_frame", b".sframe", b".debug", b".gcc_except_table")
_TABLE_OF_A_FUNCTION = b".gcc_except_table."


class DeadCode(NamedTuple):
    sections: frozenset[int] = frozenset()
    wanted: frozenset[bytes] = frozenset()  # Only that code needs these from other objects.


def dead_code_lost(old: ElfObject, new: ElfObject) -> DeadCode:
    """Finds such functions that the new object lacks, with the inline functions that they call."""
    kept = {symbol.name for symbol in new.symbols}
    symbols: dict[int, list[Symbol]] = defaultdict(list)
    for symbol in old.symbols:
        if symbol.name and not symbol.name.startswith((b".", b"GCC_except")):
            symbols[symbol.home].append(symbol)
    lost = {
        home
        for home, some in symbols.items()
        if 0 < home < len(old.sections)
        and all((one.is_local or one.is_weak) and one.name not in kept for one in some)
    }
    # Tables for unwinding and for debuggers refer to every function.
    code = (n for n in old.relocations if not old.sections[n].name.startswith(_ONLY_DESCRIBING))
    called = set(_targets(old, code))
    is_text = (n for n in lost - called if old.sections[n].name.startswith(b".text."))
    dead = pending = {n for n in is_text if all(one.is_local for one in symbols[n])}
    while pending := (set(_targets(old, pending)) & lost) - dead:
        dead = dead | pending
    names = {symbol.name for home in dead for symbol in symbols[home]}
    for number, section in enumerate(old.sections) if dead else ():
        is_its_table = section.name.removeprefix(_TABLE_OF_A_FUNCTION) in names
        if is_its_table or (number in lost and b".DW.ref." in section.name):
            dead.add(number)
    used = {one.symbol.name for number in dead for one in old.relocations.get(number, ())}
    return DeadCode(frozenset(dead), frozenset(filter(_OF_THE_RUNTIME.fullmatch, used - kept)))


def _targets(elf: ElfObject, sections: Iterable[int]) -> Iterable[int]:
    return (one.symbol.home for number in sections for one in elf.relocations.get(number, ()))
