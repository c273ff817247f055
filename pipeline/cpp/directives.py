"""The directives of a file, with its include guard and its imports of modules."""

import re
from enum import IntEnum
from typing import NamedTuple

from doxtrend.pipeline.cpp.lexing import DIRECTIVE, as_utf_8, without_comments

INCLUDES = ("include", "include_next", "import")
CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif")
OPERAND = re.compile(r'\s*(?:<([^>]+)>|"([^"]+)")')
_MODULE_LINE = re.compile(
    rb'\n[ \t]*(export[ \t]+)?(import|module)\b[ \t]*(<[^>\n]+>|"[^"\n]+"|[\w.:]+)[ \t]*;'
)
_GLOBAL_FRAGMENT = re.compile(rb"\n[ \t]*module[ \t]*;")
_NOT_DEFINED = re.compile(r"!\s*defined[\s(]*(\w+)[\s)]*")
_NOT_SET = re.compile(r"!\s*(\w+)")
_NAME, _LONGEST_NAME = re.compile(r"\w*"), 20
_CONTINUATION = re.compile(r"\\[ \t]*\n")


class Condition(IntEnum):
    NONE = 0  # Also inside an include guard.
    GUARD = 1  # Inside what looks like a guard, though no `#define` confirms it.
    IF = 2
    NEVER = 3  # Under `#if 0`.


class Directive(NamedTuple):
    index_in_file: int  # The first line has the index 0.
    name: str
    rest: str


def directives_in(code: bytes) -> list[Directive]:
    """Lists the directives in code that is without comments."""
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
    return [spelling_of(directive) for directive in directives if directive.name in INCLUDES]


def spelling_of(include: Directive) -> str | None:
    """Returns None where a macro names the file."""
    found = OPERAND.match(include.rest)
    return found and (found[1] or found[2]).strip()


def guard_macro(directives: list[Directive]) -> str | None:
    """The macro of the file's include guard, if it has one."""
    index, condition = find_guard(directives)
    return _tested_macro(directives[index]) if condition == Condition.NONE else None


def with_imports(code: bytes, directives: list[Directive]) -> list[Directive]:
    """Adds C++20's imports. `import "a.h";` is named import, and `import shapes;` module."""
    imports, _ = module_lines(code)
    return sorted([*directives, *imports]) if imports else directives


def module_lines(code: bytes) -> tuple[list[Directive], str | None]:
    """Returns C++20's imports as directives, and the module that the file is the interface of."""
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
    """Tells whether a position is first in its file, or after `module;`.

    Anywhere else, `module loaded;` declares a variable.
    """
    before = code[:position]
    if _GLOBAL_FRAGMENT.search(before):
        return True
    has_includes = any(one.name in INCLUDES for one in directives_in(before))
    return not has_includes and not DIRECTIVE.sub(b"", before).strip()


def _tested_macro(directive: Directive) -> str | None:
    if directive.name == "ifndef":
        return directive.rest
    if directive.name != "if":
        return None
    tested = _NOT_SET.fullmatch(directive.rest) or _NOT_DEFINED.fullmatch(directive.rest)
    return tested[1] if tested else None


def find_guard(directives: list[Directive]) -> tuple[int, Condition]:
    """Returns where a guard would stand, and the condition of the includes inside it."""
    start = next((n for n, d in enumerate(directives) if d.name in CONDITIONALS), 0)
    macro = _tested_macro(directives[start]) if directives else None
    depth = 0
    for end in range(start, len(directives) if macro else 0):
        name = directives[end].name
        depth += name.startswith("if") - (name == "endif")
        if depth == 1 and name.startswith("el"):
            break
        if depth == 0:
            opening, following = directives[start : start + 2]
            is_last = all(d.name in ("pragma", *INCLUDES) for d in directives[end + 1 :])
            defined = [d.rest.split() for d in directives[start:end] if d.name == "define"]
            if _NOT_SET.fullmatch(opening.rest):  # `#if !NAME` is a guard only by its value.
                is_set = is_last and defined[:1] == [[macro, "1"]]
                return start, Condition.NONE if is_set else Condition.IF
            if is_last and defined and defined[0][:1] == [macro]:
                return start, Condition.NONE
            # `#ifndef _WIN32` has its include on the next line, where a guard has its `#define`.
            has_room = following.index_in_file > opening.index_in_file + 1
            is_likely = end == len(directives) - 1 and has_room and not defined
            return start, Condition.GUARD if is_likely else Condition.IF
    return start, Condition.IF
