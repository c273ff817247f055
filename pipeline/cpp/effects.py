"""What a file may do to a program without giving it a name to use."""

import re
from collections.abc import Iterator

from doxtrend.pipeline.cpp.directives import Directive
from doxtrend.pipeline.cpp.names import KEYWORDS, Action, Effect, is_like_a_macro
from doxtrend.pipeline.cpp.statements import tokens_of

# These attributes make code run, or keep a definition that nothing names.
ACTIVE_ATTRIBUTES = frozenset(
    ("constructor", "destructor", "init_priority", "section", "allocate", "used", "retain", "ifunc")
)
ACTIVE_ATTRIBUTES |= {f"__{name}__" for name in ACTIVE_ATTRIBUTES}
# These stand before parentheses as a macro does, and are none.
BUILT_IN_CALLS = frozenset(
    """__attribute__ __attribute __declspec alignas _Alignas static_assert _Static_assert
    __typeof__ typeof _Atomic""".split()  # noqa: SIM905
)

# These attributes change only the declaration that has them.
_PLAIN_ATTRIBUTES = frozenset(
    """abi_tag access align aligned alloc_align alloc_size always_inline annotate artificial assume
    assume_aligned cdecl cleanup cold const counted_by deprecated dllexport dllimport error
    fallthrough fastcall flatten format format_arg gnu_inline hot leaf lifetimebound likely malloc
    may_alias maybe_unused mode naked no_instrument_function no_sanitize no_sanitize_address
    no_sanitize_memory no_sanitize_thread no_unique_address nodiscard noinline nonnull nonstring
    noreturn nothrow novtable optimize packed pure restrict returns_nonnull returns_twice selectany
    sentinel stdcall target thread tls_model trivial_abi unavailable unlikely unused vector_size
    visibility warn_unused warn_unused_result warning""".split()  # noqa: SIM905
)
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
_LONGEST_INERT_MACRO = 60  # It counts tokens.
_MAX_CALL_NESTING = 5


def effects_of_directives(directives: list[Directive]) -> Iterator[tuple[Effect, str]]:
    """A file may tidy up: it may pop what it has pushed, and #undef what it has defined."""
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
    """`text` is code without directives and literals."""
    for start in _ATTRIBUTE_START.finditer(text):
        depth = 0
        for part in _ATTRIBUTE_PART.findall(text, start.end(), start.end() + _LONGEST_ATTRIBUTE):
            depth += (part in "([") - (part in ")]")
            if depth < 0:
                break
            is_name = depth == 0 and (part[-1].isalnum() or part[-1] == "_")
            if is_name and part.strip("_") not in _PLAIN_ATTRIBUTES:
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
    """A call of a function leaves a sign, which goes only with an attribute around it."""
    is_macro = call[1] == "__" or call[1] in BUILT_IN_CALLS or is_like_a_macro(call[1])
    return "" if is_macro else "@"
