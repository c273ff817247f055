"""How a file's directives, attributes and macros can affect code that does not name them."""

import re
from collections.abc import Iterator

from doxtrend.pipeline.cpp.directives import Directive, spelling_of
from doxtrend.pipeline.cpp.lexing import DIRECTIVE
from doxtrend.pipeline.cpp.names import KEYWORDS, Action, Effect, Event, is_like_a_macro
from doxtrend.pipeline.cpp.statements import is_name, tokens_of
from doxtrend.pipeline.cpp.words import WORDS

# These attributes make code run, or keep a definition that nothing names.
ACTIVE_ATTRIBUTES = frozenset(
    ("constructor", "destructor", "init_priority", "section", "allocate", "used", "retain", "ifunc")
)

_PRAGMA_IN_CODE = re.compile(rb'\b_Pragma\s*\(\s*L?"((?:[^"\\\n]|\\.)*)"|\b__pragma\s*\((.*)')
_NO_MACROS = re.compile(r'<[\w./]+>|"[^"]*"')
_FIRST_WORD = re.compile(r"\w*")
_SAVED_MACRO = re.compile(r'pop_macro\s*\(\s*"(\w+)"')


ACTIVE_ATTRIBUTES |= {f"__{name}__" for name in ACTIVE_ATTRIBUTES}

BUILT_IN_CALLS = WORDS["built_in_calls"]
_PLAIN_PRAGMA = re.compile(
    r"once|mark|(?:end)?region|message|omp|acc|(?:no)?unroll|ivdep|simd|vector|loop|intrinsic"
    r"|(?:GCC|clang) (?:system_header|unroll|ivdep|loop|warning|error)"
)
_ATTRIBUTE_START = re.compile(r"__attribute(?:__)?\s*\(\s*\(|__declspec\s*\(|\[\[")
_ATTRIBUTE_PART = re.compile(r"\w+(?:\s*::)?|[()\[\]]")
_LONGEST_ATTRIBUTE = 300
_WARNING_PRAGMA = re.compile(r"diag|warning|poison")
_PRAGMA_OPERATOR = re.compile(r"\b(?:_Pragma|__pragma)\s*\(")
_INNERMOST_CALL = re.compile(r"\b(\w+) ?\([^()]*\)")
_OPENS_A_SCOPE = re.compile(r'namespace(?: \w+)? \{|extern " " \{|\[ \[[^\]]*\] \]')
_DEFINES_NOTHING = ("extern", "typedef", "using", "friend")
_LONGEST_INERT_MACRO = 60  # The length is in tokens.
_MAX_CALL_NESTING = 5


def effects_of_directives(directives: list[Directive]) -> Iterator[tuple[Effect, str]]:
    """Yields the pragmas and #undef lines that still hold after the end of the file."""
    own: set[str] = set()
    pushed = 0
    for _, name, rest in directives:
        words = re.findall(r"\w+", rest[:200]) if name in ("pragma", "undef", "define") else []
        if not words:
            continue
        if name == "define" or words[0] == "push_macro":
            own.add(words[0] if name == "define" else words[-1])
        if name == "undef" and words[0] not in own:
            yield Effect.UNDEF, words[0]
        if name != "pragma" or not (kind := pragma_kind(rest)):
            continue
        if kind[0] == Action.PUSH:
            pushed += 1
        elif pushed and kind[0] == Action.POP:
            pushed -= 1
        elif not pushed:
            yield Effect.PRAGMA, kind[1]
    if pushed:
        yield Effect.PRAGMA, "push"


def pragma_kind(text: str) -> tuple[Action, str] | None:
    """What a pragma does to the code after it, and its name. Most do nothing there."""
    words = re.findall(r"\w+", text[:200])
    if not words or _PLAIN_PRAGMA.match(" ".join(words)):
        return None
    name = " ".join(words[:2]) if words[0] in ("GCC", "clang") else words[0]
    for action in (Action.PUSH, Action.POP):
        if any(word.startswith(action) for word in words[:3]):
            return action, name
    return Action.PRAGMA, name


def is_about_warnings(pragma: str) -> bool:
    return bool(_WARNING_PRAGMA.search(pragma))


def sets_a_context(body: str, plain_body: str) -> bool:
    """Whether a macro leaves a block open, or a pragma in force that is not about warnings."""
    if plain_body.count("{") != plain_body.count("}"):
        return True
    if not (operator := _PRAGMA_OPERATOR.search(body)):
        return False
    return pragma_kind(body[operator.end() :]) is not None and not is_about_warnings(body)


def unknown_attributes(text: str) -> Iterator[str]:
    """Yields the attributes that may have an effect, in code without directives and literals."""
    for start in _ATTRIBUTE_START.finditer(text):
        depth = 0
        for part in _ATTRIBUTE_PART.findall(text, start.end(), start.end() + _LONGEST_ATTRIBUTE):
            depth += (part in "([") - (part in ")]")
            if depth < 0:
                break
            is_name = depth == 0 and (part[-1].isalnum() or part[-1] == "_")
            if is_name and part.strip("_") not in WORDS["plain_attributes"]:
                yield part


def is_inert(body: str, plain_body: str, parameters: set[str]) -> bool:
    """Whether a macro defines no object, provided that the macros in it do not.

    `plain_body` is its body without the text of literals.
    """
    tokens = tokens_of(plain_body[: 20 * _LONGEST_INERT_MACRO])
    if len(tokens) > _LONGEST_INERT_MACRO or not ACTIVE_ATTRIBUTES.isdisjoint(tokens):
        return False
    if "pragma" in body.lower() and not _WARNING_PRAGMA.search(body.lower()):
        return False
    if tokens[:1] and tokens[0] in _DEFINES_NOTHING and "=" not in tokens and "{" not in tokens:
        return True
    text = _OPENS_A_SCOPE.sub("", " ".join(tokens))
    for _ in range(_MAX_CALL_NESTING):
        text = text.replace("( (", "( __ (")  # The second pair of an attribute is like a call.
        text = _INNERMOST_CALL.sub(_without_macro_call, text)
    left = text.split()
    names = [
        token
        for token in left
        if token.isidentifier()
        and token not in KEYWORDS
        and (token in parameters or not is_like_a_macro(token))
    ]
    return len(names) <= 1 and not {"=", "(", "{", "@"}.intersection(left)


def _without_macro_call(call: re.Match[str]) -> str:
    """Removes a call of a macro. A call of a function becomes `@`, which marks it as code."""
    is_macro = call[1] == "__" or call[1] in BUILT_IN_CALLS or is_like_a_macro(call[1])
    return "" if is_macro else "@"


def with_pragma_operators(code: bytes, directives: list[Directive]) -> list[Directive]:
    """Adds a `#pragma` directive for each `_Pragma("...")` in the code."""
    if b"_Pragma" not in code and b"__pragma" not in code:
        return directives
    bare = DIRECTIVE.sub(lambda directive: b"\n" * directive[0].count(b"\n"), code)
    found, index, position = [], -1, 0
    for match in _PRAGMA_IN_CODE.finditer(bare):
        index, position = index + bare.count(b"\n", position, match.start()), match.start()
        text = (match[1] or match[2] or b"").replace(b"\\", b"").decode(errors="replace")
        found.append(Directive(index, "pragma", text))
    return sorted([*directives, *found])


def tested_names(directive: Directive) -> list[str]:
    return list(filter(is_name, tokens_of(_NO_MACROS.sub("", directive.rest))))


def events_of(directives: list[Directive], guard: str | None) -> list[Event]:
    """Lists what the directives do. A run of `#define` lines, often long, is one event."""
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
