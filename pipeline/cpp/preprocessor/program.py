"""A file's directives as a flat list of steps, in which a false condition is a jump."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from doxtrend.pipeline.cpp.directives import Directive
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition, split_name

_HEADER = re.compile(r'<([^>]+)>|"([^"]+)"')
_ONE_DEFINED = re.compile(r"(!?)\s*defined(?:\s+(\w+)|\s*\(\s*(\w+)\s*\))")
_STACK_PRAGMA = re.compile(r'(push|pop)_macro\s*\(\s*"(\w+)"\s*\)')


class Header(NamedTuple):
    """What an include names."""

    spelled: str
    is_quoted: bool

    @staticmethod
    @lru_cache(maxsize=2**15)
    def parse(text: str) -> "Header | None":
        found = _HEADER.match(text)
        return found and Header((found[1] or found[2]).strip(), bool(found[2]))


@dataclass(eq=False, slots=True)
class IncludeLine:
    line: int | None  # None for an include that a flag of the compiler forces.
    header: Header | None  # None for `#include CONFIG_FILE`, whose `text` is still to expand.
    text: str = ""
    is_next: bool = False  # `#include_next`
    is_once: bool = False  # Objective-C's `#import`
    is_module: bool = False  # C++20's `import shapes;`


@dataclass(eq=False, slots=True)
class Branch:
    """An `#if` or `#elif`. If it is false, the walk goes on at the step `otherwise`."""

    line: int
    condition: str
    name: str | None  # Set if it only asks whether this is defined, as `#ifdef NAME` does.
    is_negated: bool
    otherwise: int = 0
    end: int = 0  # The step after its `#endif`.
    has_includes: bool = False  # Includes in `#elif` and `#else` branches do not count.


@dataclass(slots=True)
class Jump:
    """The end of a branch that has others after it."""

    end: int = 0


class Defines(NamedTuple):
    """A run of `#define` lines. None stands for `#undef`."""

    macros: dict[str, Definition | None]


class Pragma(NamedTuple):
    action: str  # once, push or pop.
    name: str = ""


@dataclass(slots=True)
class Error:
    line: int
    text: str


@dataclass(slots=True)
class Embed:
    line: int


Instruction = IncludeLine | Branch | Jump | Defines | Pragma | Error | Embed
_WithLine = IncludeLine | Branch | Error | Embed


class Program(NamedTuple):
    steps: list[Instruction]
    guard: str | None  # While this macro is defined, the file does nothing.
    problem: str | None  # Why a compiler would refuse the file.

    @property
    def includes(self) -> list[IncludeLine]:
        return [step for step in self.steps if type(step) is IncludeLine]

    def update(self, newer: "Program") -> set[str]:
        """Takes the lines and the definitions of a program with the same outline.

        Returns the macros that have another definition now.
        """
        changed = set[str]()
        for step, new in zip(self.steps, newer.steps, strict=True):
            if isinstance(step, _WithLine) and isinstance(new, _WithLine) and new.line:
                step.line = new.line
            elif isinstance(step, Defines) and isinstance(new, Defines):
                changed.update(name for name, _ in step.macros.items() ^ new.macros.items())
                step.macros.update(new.macros)
        return changed


def outline_of(directives: Iterable[Directive]) -> list[tuple[str, str]]:
    """The directives without their lines, and without what each macro is defined as."""
    return [(n, split_name(rest)[0] if n == "define" else rest) for _, n, rest in directives]


@dataclass
class _Group:
    """An `#if` with its `#elif` and `#else` lines, as far as they have been read."""

    parts: list[Branch | Jump] = field(default_factory=list)
    open_branch: Branch | None = None
    includes_before: int = 0


class _Builder:
    def __init__(self) -> None:
        self.steps: list[Instruction] = []
        self.problem: str | None = None
        self.groups: list[_Group] = []
        self._includes = 0
        self._run: Defines | None = None

    def add(self, directive: Directive) -> None:
        name, rest, line = directive.name, directive.rest, directive.index_in_file + 1
        if name in ("define", "undef"):
            if self._run is None:
                self._run = Defines({})
                self.steps.append(self._run)
            macro, definition = split_name(rest)
            self._run.macros[macro] = definition if name == "define" else None
            return
        self._run = None
        if name in ("include", "include_next", "import", "module"):
            header = Header(rest, False) if name == "module" else Header.parse(rest)
            kinds = (name == "include_next", name == "import", name == "module")
            self.steps.append(IncludeLine(line, header, rest, *kinds))
            self._includes += 1
        elif name in ("if", "ifdef", "ifndef"):
            self.groups.append(_Group())
            self._open(name, rest, line)
        elif name in ("elif", "elifdef", "elifndef", "else", "endif") and not self.groups:
            self.problem = f"the #{name} on line {line} has no #if"
        elif name == "endif":
            self.close_group()
        elif name in ("elif", "elifdef", "elifndef", "else"):
            self._append(Jump())
            self._close_branch()
            if name != "else":
                self._open(name, rest, line)
        elif name == "embed":
            self.steps.append(Embed(line))
        elif name == "error":
            self.steps.append(Error(line, rest))
        elif name == "pragma" and (stacked := _STACK_PRAGMA.match(rest)):
            self.steps.append(Pragma(stacked[1], stacked[2]))
        elif name == "pragma" and split_name(rest)[0] == "once":
            self.steps.append(Pragma("once"))

    def close_group(self) -> None:
        self._close_branch()
        for part in self.groups.pop().parts:
            part.end = len(self.steps)

    def _open(self, name: str, rest: str, line: int) -> None:
        if name.endswith("def"):
            branch = Branch(line, rest, split_name(rest)[0], name.endswith("ndef"))
        elif simple := _ONE_DEFINED.fullmatch(rest):
            branch = Branch(line, rest, simple[2] or simple[3], bool(simple[1]))
        else:
            branch = Branch(line, rest, None, False)
        self._append(branch)
        self.groups[-1].open_branch, self.groups[-1].includes_before = branch, self._includes

    def _append(self, part: Branch | Jump) -> None:
        self.steps.append(part)
        self.groups[-1].parts.append(part)

    def _close_branch(self) -> None:
        group = self.groups[-1]
        if branch := group.open_branch:
            branch.otherwise = len(self.steps)
            branch.has_includes = self._includes > group.includes_before
        group.open_branch = None


def program_of(directives: Iterable[Directive]) -> Program:
    builder = _Builder()
    for directive in directives:
        builder.add(directive)
    while builder.groups:
        builder.problem = "an #if has no #endif"
        builder.close_group()
    steps = builder.steps
    first = steps[0] if steps else None
    is_guard = type(first) is Branch and first.is_negated and first.otherwise == len(steps)
    return Program(
        steps, first.name if is_guard and type(first) is Branch else None, builder.problem
    )
