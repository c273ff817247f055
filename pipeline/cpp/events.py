"""The directives of a file that bear on other files, in their order, and without their text."""

import re
from collections.abc import Iterator

from doxtrend.pipeline.cpp.directives import Directive, spelling_of
from doxtrend.pipeline.cpp.effects import pragma_kind
from doxtrend.pipeline.cpp.lexing import DIRECTIVE
from doxtrend.pipeline.cpp.names import Action, Event
from doxtrend.pipeline.cpp.statements import is_name, tokens_of

_PRAGMA_OPERATOR = re.compile(rb'\b_Pragma\s*\(\s*L?"((?:[^"\\\n]|\\.)*)"|\b__pragma\s*\((.*)')
_NO_MACROS = re.compile(r'<[\w./]+>|"[^"]*"')
_FIRST_WORD = re.compile(r"\w*")
_SAVED_MACRO = re.compile(r'pop_macro\s*\(\s*"(\w+)"')


def with_pragma_operators(code: bytes, directives: list[Directive]) -> list[Directive]:
    """`_Pragma("pack(1)")` in the code does what the directive would."""
    if b"_Pragma" not in code and b"__pragma" not in code:
        return directives
    bare = DIRECTIVE.sub(lambda directive: b"\n" * directive[0].count(b"\n"), code)
    found, index, position = [], -1, 0
    for match in _PRAGMA_OPERATOR.finditer(bare):
        index, position = index + bare.count(b"\n", position, match.start()), match.start()
        text = (match[1] or match[2] or b"").replace(b"\\", b"").decode(errors="replace")
        found.append(Directive(index, "pragma", text))
    return sorted([*directives, *found])


def tested_names(directive: Directive) -> list[str]:
    return list(filter(is_name, tokens_of(_NO_MACROS.sub("", directive.rest))))


def events_of(directives: list[Directive], guard: str | None) -> list[Event]:
    """A run of `#define` lines is one event, since a file may have thousands."""
    runs: list[tuple[int, Action, list[str]]] = []
    previous = None
    for directive in directives:
        for action, subject in _actions(directive, guard):
            if action == previous == Action.DEFINE and directive.name == "define":
                runs[-1][2].append(subject)
            else:
                runs.append((directive.index_in_file + 1, action, [subject]))
            previous = action
        if directive.name != "define":
            previous = None
    return [Event(line, action, " ".join(subjects)) for line, action, subjects in runs]


def _actions(directive: Directive, guard: str | None) -> Iterator[tuple[Action, str]]:
    _, name, rest = directive
    if name in ("define", "undef"):
        macro = _FIRST_WORD.findall(rest)[0]
        if (name, macro) != ("define", guard):
            yield Action.UNDEF if name == "undef" else Action.DEFINE, macro
    elif name in ("include", "include_next", "import"):
        yield Action.INCLUDE, spelling_of(directive) or ""
    elif name == "pragma" and (restored := _SAVED_MACRO.match(rest)):
        yield Action.DEFINE, restored[1]
    elif name == "pragma" and not rest.startswith("push_macro") and (kind := pragma_kind(rest)):
        yield kind
