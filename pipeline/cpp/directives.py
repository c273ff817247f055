"""The includes and imports in a file, each with the conditions around it."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from doxtrend.pipeline.cpp.conditions import evaluate
from doxtrend.pipeline.cpp.lexing import DIRECTIVE, as_utf_8, without_comments

_INCLUDES = ("include", "include_next", "import")
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif")
_OPERAND = re.compile(r'\s*(?:<([^>]+)>|"([^"]+)")')
_MODULE_LINE = re.compile(
    rb'\n[ \t]*(export[ \t]+)?(import|module)\b[ \t]*(<[^>\n]+>|"[^"\n]+"|[\w.:]+)[ \t]*;'
)
_GLOBAL_FRAGMENT = re.compile(rb"\n[ \t]*module[ \t]*;")
_NOT_DEFINED = re.compile(r"!\s*defined[\s(]*(\w+)[\s)]*")
_NAME, _LONGEST_NAME = re.compile(r"\w*"), 20
_NEAREST_BRANCHES = 10
_CONTINUATION = re.compile(r"\\[ \t]*\n")
# Every compiler defines these, and Doxygen only if its Doxyfile does.
_COMPILER_MACROS = {"__cplusplus": 201703, "__has_include": 1, "__STDC__": 1}
_MENTIONS_COMPILER = re.compile("|".join(_COMPILER_MACROS))
# The answer to these depends on the build's standard, or on what is installed.
_ONLY_A_BUILD_KNOWS = re.compile(
    r"(?:__cplusplus|__STDC_VERSION__)\W*[<>=]|[<>=]\W*(?:__cplusplus|__STDC_VERSION__)"
    r"|__cpp_\w|__has_include\w*\s*\("
)


class Condition(IntEnum):
    NONE = 0  # Also inside an include guard.
    GUARD = 1  # Inside what looks like a guard, though no `#define` confirms it.
    IF = 2
    NEVER = 3  # Under `#if 0`.


class Directive(NamedTuple):
    index_in_file: int  # The first line has the index 0.
    name: str
    rest: str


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


def directives_in(code: bytes) -> list[Directive]:
    """`code` is without comments."""
    found = []
    line, position = 0, 0
    for match in DIRECTIVE.finditer(code):
        line += code.count(b"\n", position, match.start())
        position = match.start()
        name, rest = match[1].decode(), match[2].decode(errors="replace")
        if "\\" in rest:  # A line may be continued anywhere, even inside the directive's name.
            joined = (name + _CONTINUATION.sub("", rest)).lstrip()
            name = _NAME.findall(joined[:_LONGEST_NAME])[0]
            rest = joined.removeprefix(name)
        found.append(Directive(line, name, rest.strip()))
    return found


def included_by(data: bytes) -> list[str | None]:
    """What a file includes in any branch, as spelled. None stands for a name from a macro."""
    directives = directives_in(without_comments(as_utf_8(data)))
    return [spelling_of(directive) for directive in directives if directive.name in _INCLUDES]


def spelling_of(include: Directive) -> str | None:
    """Returns None where a macro names the file."""
    found = _OPERAND.match(include.rest)
    return found and (found[1] or found[2]).strip()


def guard_macro(directives: list[Directive]) -> str | None:
    """The macro of the file's include guard, if it has one."""
    index, condition = _guard(directives)
    return _tested_macro(directives[index]) if condition == Condition.NONE else None


def with_imports(code: bytes, directives: list[Directive]) -> list[Directive]:
    """In the order of the file. `import "a.h";` is named import, and `import shapes;` module."""
    imports, _ = _module_lines(code)
    return sorted([*directives, *imports]) if imports else directives


def find_inclusions(code: bytes, directives: list[Directive]) -> Inclusions:
    guard, guard_condition = _guard(directives)
    imports, module = _module_lines(code)
    branches = [_Branch()]  # The whole file, and then each branch that is open.
    found: list[Inclusion] = []
    for directive in sorted([*directives, *imports]) if imports else directives:
        name = directive.name
        if name in _INCLUDES or name == "module":
            found += _inclusion(directive, branches)
        elif name.startswith("if"):
            is_guard = directive is directives[guard] and guard_condition != Condition.IF
            outer = branches[-1]
            branches.append(_Branch(guard_condition) if is_guard else _branch(directive, outer))
        elif name in _CONDITIONALS and len(branches) > 1:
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
    by_doxygen = evaluate(test, {})
    return evaluate(test, _COMPILER_MACROS) if _MENTIONS_COMPILER.search(
        test
    ) else by_doxygen, by_doxygen


def _inclusion(directive: Directive, branches: list[_Branch]) -> Iterator[Inclusion]:
    index, name, rest = directive
    condition, (by_compiler, by_doxygen) = branches[-1].condition, branches[-1].is_taken
    takes = by_compiler if condition == Condition.IF and by_compiler != by_doxygen else None
    if name == "module":
        yield Inclusion(index, rest, False, condition, takes, is_module=True)
    elif operand := _OPERAND.match(rest):
        spelled, is_quoted = (operand[1] or operand[2]).strip(), bool(operand[2])
        is_undecided = condition == Condition.IF and branches[-1].is_undecided
        yield Inclusion(index, spelled, is_quoted, condition, takes, is_undecided=is_undecided)
    elif rest[:1].isidentifier() and not _is_optional(rest, branches):
        yield Inclusion(index, None, False, condition, takes)


def _is_optional(macro: str, branches: list[_Branch]) -> bool:
    """`#ifdef USER_CONFIG` around `#include USER_CONFIG` is a hook for other people's builds."""
    return any(macro in branch.test for branch in branches[-_NEAREST_BRANCHES:])


def _module_lines(code: bytes) -> tuple[list[Directive], str | None]:
    """C++20's imports as directives. An implementation of a module imports its interface."""
    imports: list[Directive] = []
    owner, interface = "", None
    index, position = 0, 0
    for match in _MODULE_LINE.finditer(code) if b"import" in code or b"module" in code else ():
        index, position = index + code.count(b"\n", position, match.start()), match.start()
        name = match[3].decode(errors="replace")
        if match[2] == b"import" and name[0] in '<"':
            imports.append(Directive(index, "import", name))
        elif match[2] == b"import":
            imports.append(Directive(index, "module", owner + name if name[0] == ":" else name))
        elif name != ":private" and _may_declare_a_module(code, match.start()):
            owner = name.partition(":")[0]
            if match[1] or ":" in name:
                interface = name
            else:
                imports.append(Directive(index, "module", name))
    return imports, interface


def _may_declare_a_module(code: bytes, position: int) -> bool:
    """A module is declared first in its file, or after `module;`.

    Anywhere else, `module loaded;` declares a variable.
    """
    before = code[:position]
    if _GLOBAL_FRAGMENT.search(before):
        return True
    has_includes = any(one.name in _INCLUDES for one in directives_in(before))
    return not has_includes and not DIRECTIVE.sub(b"", before).strip()


def _tested_macro(directive: Directive) -> str | None:
    if directive.name == "ifndef":
        return directive.rest
    tested = _NOT_DEFINED.fullmatch(directive.rest) if directive.name == "if" else None
    return tested[1] if tested else None


def _guard(directives: list[Directive]) -> tuple[int, Condition]:
    """Where a guard would stand, and what it makes of the includes inside. IF if there is none."""
    start = next((n for n, d in enumerate(directives) if d.name in _CONDITIONALS), 0)
    macro = _tested_macro(directives[start]) if directives else None
    depth = 0
    for end in range(start, len(directives) if macro else 0):
        name = directives[end].name
        depth += name.startswith("if") - (name == "endif")
        if depth == 1 and name.startswith("el"):
            break
        if depth == 0:
            opening, following = directives[start : start + 2]
            is_last = all(d.name in ("pragma", *_INCLUDES) for d in directives[end + 1 :])
            defined = [d.rest.split()[:1] for d in directives[start:end] if d.name == "define"]
            if is_last and defined[:1] == [[macro]]:
                return start, Condition.NONE
            # `#ifndef _WIN32` has its include on the next line, where a guard has its `#define`.
            has_room = following.index_in_file > opening.index_in_file + 1
            is_likely = end == len(directives) - 1 and has_room and not defined
            return start, Condition.GUARD if is_likely else Condition.IF
    return start, Condition.IF
