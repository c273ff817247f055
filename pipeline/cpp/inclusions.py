"""The includes and imports in a file, each with the conditions around it, under no flags."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import (
    CONDITIONALS,
    INCLUDES,
    OPERAND,
    Condition,
    Directive,
    find_guard,
    module_lines,
)
from doxtrend.pipeline.cpp.preprocessor.arithmetic import evaluate
from doxtrend.pipeline.cpp.preprocessor.expansion import HEADER_TESTS, Expansion
from doxtrend.pipeline.cpp.preprocessor.tokens import Meaning, Token, UndecidedError, tokens_in

_NEAREST_BRANCHES = 10
# Every compiler defines these, and Doxygen only if its Doxyfile does.
_COMPILER_MACROS = {"__cplusplus": " 201703", "__STDC__": " 1"}
_MENTIONS_COMPILER = re.compile("|".join([*_COMPILER_MACROS, *HEADER_TESTS]))
# The answer to these depends on the build's standard, or on what is installed.
_ONLY_A_BUILD_KNOWS = re.compile(
    r"(?:__cplusplus|__STDC_VERSION__)\W*[<>=]|[<>=]\W*(?:__cplusplus|__STDC_VERSION__)"
    r"|__cpp_\w|__has_include\w*\s*\("
)


class Inclusion(NamedTuple):
    index_in_file: int
    spelled: str | None  # None where a macro names the file.
    is_quoted: bool
    condition: Condition
    compiler_takes: bool | None  # Set only where a compiler's own macros change the branch.
    is_module: bool = False
    is_undecided: bool = False  # Only the build's compiler can tell whether its branch is taken.


class Inclusions(NamedTuple):
    found: list[Inclusion]
    module: str | None  # The C++20 module or partition that the file is the interface of.


def find_inclusions(code: bytes, directives: list[Directive]) -> Inclusions:
    guard, guard_condition = find_guard(directives)
    imports, module = module_lines(code)
    branches = [_Branch()]  # The whole file, and then each branch that is open.
    found: list[Inclusion] = []
    for directive in sorted([*directives, *imports]) if imports else directives:
        name = directive.name
        if name in INCLUDES or name == "module":
            found += _inclusion(directive, branches)
        elif name.startswith("if"):
            is_guard = directive is directives[guard] and guard_condition != Condition.IF
            outer = branches[-1]
            branches.append(_Branch(guard_condition) if is_guard else _branch(directive, outer))
        elif name in CONDITIONALS and len(branches) > 1:
            before = branches.pop()
            if name != "endif":
                branches.append(_branch(directive, branches[-1], before))
    return Inclusions(found, module)


class _Branch(NamedTuple):
    """A branch together with those around it. Each pair is for a compiler, then for Doxygen."""

    condition: Condition = Condition.NONE
    test: str = ""
    is_taken: tuple[bool, ...] = (True, True)
    is_settled: tuple[bool, ...] = (False, False)  # This branch of its #if is true, or one before.
    is_undecided: bool = False


def _branch(directive: Directive, outer: _Branch, before: _Branch | None = None) -> _Branch:
    _, name, test = directive
    if name.endswith("def"):
        test = f"!defined {test}" if name.endswith("ndef") else f"defined {test}"
    test = "1" if name == "else" else test
    is_false = test.strip("() ") in ("0", "false")
    values, was_settled = _values_of(test), before.is_settled if before else (False, False)
    sides = zip(outer.is_taken, was_settled, values, strict=True)
    return _Branch(
        max(outer.condition, Condition.NEVER if is_false else Condition.IF),
        test,
        tuple(around and not settled and value is not False for around, settled, value in sides),
        tuple(settled or bool(value) for settled, value in zip(was_settled, values, strict=True)),
        (before or outer).is_undecided or bool(_ONLY_A_BUILD_KNOWS.search(test)),
    )


@lru_cache(maxsize=2**12)
def _values_of(test: str) -> tuple[bool | None, bool | None]:
    by_doxygen = _value_of(test, _Predefined(is_compiler=False))
    if not _MENTIONS_COMPILER.search(test):
        return by_doxygen, by_doxygen
    return _value_of(test, _Predefined(is_compiler=True)), by_doxygen


class _Predefined(NamedTuple):
    """What is defined before any file is read. A compiler is taken to have every header."""

    is_compiler: bool

    def meaning(self, name: str) -> Meaning:
        return _COMPILER_MACROS.get(name) if self.is_compiler else None

    def is_test(self, name: str) -> bool:
        return self.is_compiler and name in HEADER_TESTS

    def test(self, operator: str, operand: str) -> Token:
        return Token("1")


def _value_of(test: str, predefined: _Predefined) -> bool | None:
    try:
        tokens = Expansion(predefined).expand(tokens_in(test), is_condition=True)
        return bool(evaluate(tokens, is_cpp=True).number)
    except UndecidedError:
        return None


def _inclusion(directive: Directive, branches: list[_Branch]) -> Iterator[Inclusion]:
    index, name, rest = directive
    condition, (by_compiler, by_doxygen) = branches[-1].condition, branches[-1].is_taken
    takes = by_compiler if condition == Condition.IF and by_compiler != by_doxygen else None
    if name == "module":
        yield Inclusion(index, rest, False, condition, takes, is_module=True)
    elif operand := OPERAND.match(rest):
        spelled, is_quoted = (operand[1] or operand[2]).strip(), bool(operand[2])
        is_undecided = condition == Condition.IF and branches[-1].is_undecided
        yield Inclusion(index, spelled, is_quoted, condition, takes, is_undecided=is_undecided)
    elif rest[:1].isidentifier() and not _is_optional(rest, branches):
        yield Inclusion(index, None, False, condition, takes)


def _is_optional(macro: str, branches: list[_Branch]) -> bool:
    """Tells whether an include is like `#include USER_CONFIG` under `#ifdef USER_CONFIG`."""
    return any(macro in branch.test for branch in branches[-_NEAREST_BRANCHES:])
