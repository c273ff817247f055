"""The static initialisers of an object, as a list of steps.

A compiler joins those of a translation unit in one function. So that function has other bytes in
a group than in its members, and only its steps can be compared.
"""

import re
from collections.abc import Iterator
from functools import cache

import capstone
from capstone import x86

from doxtrend.pipeline.verify.atoms import Atom, Reference

Token = Atom | str | tuple[str, int]  # A token is what code refers to, or an operation on a number.

GUARD = "_ZGV"  # This starts the name of the flag by which a shared object is set up only once.
_JOINED = re.compile(r"_GLOBAL__(?:sub_)?I_|_Z41__static_initialization|__cxx_global_")
_OF_THE_FRAME = {"__dso_handle", "__stack_chk_fail"}
_MOVING = ("mov", "lea", "push", "pop", "nop", "leave", "ret", "endbr", "jmp", "call")
_STACK = (x86.X86_REG_RBP, x86.X86_REG_RSP)
# Up to g++ 12, the function with this name first tests two arguments that are always the same.
_WITH_PRIORITY = "_Z41__static_initialization_and_destruction_0ii"


def steps_of(entry: Reference, *, is_x86_64: bool) -> list[list[Token]]:
    """Splits an entry of `.init_array` into steps, which each end with a call or a write."""
    if is_x86_64 and isinstance(entry.target, Atom) and _JOINED.match(entry.target.name):
        return list(_steps(entry.target, entry.addend))
    return [[entry.target]]


def _steps(function: Atom, start: int) -> Iterator[list[Token]]:
    references = {reference.offset: reference for reference in function.references}
    step: list[Token] = []
    guarded_until = 0  # All that runs under a guard is one step.
    tests_to_skip = 2 if function.name == _WITH_PRIORITY else 0
    for one in _on_the_normal_path(function, start):
        if one.address >= guarded_until > 0:
            yield step
            step, guarded_until = [], 0
        places = range(one.address, one.address + one.size)
        reference = next((references[at] for at in places if at in references), None)
        target = reference.target if reference else None
        is_call = one.mnemonic == "call" or (one.mnemonic == "jmp" and reference is not None)
        if tests_to_skip:
            tests_to_skip -= one.mnemonic == "jne"
        elif is_call and reference and isinstance(target, Atom) and _JOINED.match(target.name):
            step = []  # The step had only the arguments of that function.
            yield from _steps(target, reference.addend + 4)
        elif not reference and (inner := _place_in_its_section(one)) is not None:
            yield from _steps(function, inner)
        elif one.group(x86.X86_GRP_JUMP) and not is_call:
            if any(isinstance(token, str) and token.startswith(GUARD) for token in step):
                guarded_until = max(guarded_until, one.operands[0].imm)
        elif target not in _OF_THE_FRAME:
            step += _tokens_of(one, reference)
            if step and not guarded_until and (is_call or _writes_a_variable(one)):
                yield step
                step = []
    if step:
        yield step


def _tokens_of(one: capstone.CsInsn, reference: Reference | None) -> Iterator[Token]:
    """Which registers and places on the stack a compiler uses depends on the other steps."""
    if reference:
        yield from (reference.target, ("at", reference.addend))
    registers = [operand.reg for operand in one.operands if operand.type == x86.X86_OP_REG]
    if x86.X86_REG_RSP in registers or "fs:[0x28]" in one.op_str:
        return
    if not one.mnemonic.startswith(_MOVING):
        yield one.mnemonic, 0
    for operand in one.operands:
        if operand.type == x86.X86_OP_IMM and one.mnemonic not in ("call", "jmp"):
            yield "number", operand.imm
        elif operand.type == x86.X86_OP_MEM and operand.mem.base not in _STACK:
            yield "offset", operand.mem.disp


def _writes_a_variable(one: capstone.CsInsn) -> bool:
    is_store = one.mnemonic.startswith("mov") and one.operands[0].type == x86.X86_OP_MEM
    return bool(is_store and one.operands[0].mem.base not in _STACK)


def _place_in_its_section(one: capstone.CsInsn) -> int | None:
    """Returns the target of a call within its own section, as clang's initialisers make."""
    operand = one.operands[-1] if one.mnemonic in ("call", "lea") else None
    if operand and operand.type == x86.X86_OP_IMM:
        return int(operand.imm)
    if operand and operand.type == x86.X86_OP_MEM and operand.mem.base == x86.X86_REG_RIP:
        return int(one.address + one.size + operand.mem.disp)
    return None


def _on_the_normal_path(function: Atom, start: int) -> list[capstone.CsInsn]:
    """Returns the instructions that run without an exception, which would end the program."""
    leaving = {reference.offset for reference in function.references}
    found, pending = {}, [start]
    while pending:
        address = pending.pop()
        code = function.content[address : address + 15]  # No instruction is longer.
        for one in () if address in found else _disassembler().disasm(code, address, 1):
            found[address] = one
            is_jump = one.group(x86.X86_GRP_JUMP) and one.operands[0].type == x86.X86_OP_IMM
            if is_jump and address + one.size - 4 not in leaving:
                pending.append(one.operands[0].imm)
            if one.mnemonic not in ("jmp", "ret"):
                pending.append(address + one.size)
    return [found[address] for address in sorted(found)]


@cache
def _disassembler() -> capstone.Cs:
    disassembler = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
    disassembler.detail = True
    return disassembler
