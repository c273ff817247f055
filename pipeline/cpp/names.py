"""The names that a file declares and uses. The store keeps these, and never the code's text."""

import json
import re
from dataclasses import dataclass, field, fields
from typing import NamedTuple

# The kinds of declaration. Only a member is not at namespace scope.
CLASS, FORWARD, ALIAS, FUNCTION, VALUE = "class", "forward", "alias", "function", "value"
MACRO, MEMBER, NAMESPACE = "macro", "member", "namespace"
EXTENSION = "extension"  # An operator, a specialisation, or a member defined outside its class.

STD = "std::"  # Starts a name that is used with this qualifier.
USING = "using namespace "  # Starts the name under which such a directive is declared.

BUILTIN_TYPES = frozenset("void char short int long float double signed unsigned auto".split())  # noqa: SIM905
# Those that a C header can define, such as bool and static_assert, count as names.
KEYWORDS = BUILTIN_TYPES | frozenset(
    """asm break case catch class const constexpr consteval constinit const_cast continue concept
    co_await co_return co_yield decltype default defined delete do dynamic_cast else enum explicit
    export extern final for friend goto if inline mutable namespace new noexcept nullptr operator
    override private protected public register reinterpret_cast requires restrict return sizeof
    static static_cast struct switch template this throw try typedef typeid typename union using
    virtual volatile while std""".split()  # noqa: SIM905
)

_LIKE_A_MACRO = re.compile(r"[A-Z][A-Z0-9_]{2,}|__\w+|_[A-Z]\w*")
_FEATURE_MACRO = re.compile(
    r"_\w*(?:_SOURCE|_SOURCE_EXTENDED|_BITS|_MACROS|WINNT|WARNINGS)|NDEBUG|NOMINMAX|WIN32_\w+(?<!_H)"
)


def is_like_a_macro(name: str) -> bool:
    return bool(_LIKE_A_MACRO.fullmatch(name))


def is_feature_macro(name: str) -> bool:
    """It changes what system headers declare. A guard such as _DATA_SOURCE_H does not."""
    return bool(_FEATURE_MACRO.fullmatch(name))


class Declaration(NamedTuple):
    name: str
    kind: str
    scope: str = ""  # Its namespaces, as `a::inline b`. For a member, its class.
    mentions: tuple[str, ...] = ()  # In its type or body. With a * after those only pointed to.
    head: str | None = None  # What declares a class again, as `struct`. None if nothing does.


@dataclass
class Names:
    declarations: list[Declaration] = field(default_factory=list)
    by_value: set[str] = field(default_factory=set)  # In declarations.
    by_pointer: set[str] = field(default_factory=set)  # Or by reference.
    bases: set[str] = field(default_factory=set)
    in_bodies: set[str] = field(default_factory=set)  # Of functions, and in initialisers.
    handled: set[str] = field(default_factory=set)  # Pointed to by parameters of those functions.
    called: set[str] = field(default_factory=set)
    accessed: set[str] = field(default_factory=set)  # After a dot or an arrow. Also `delete`.
    local: set[str] = field(default_factory=set)  # Perhaps the names of variables.
    tested: set[str] = field(default_factory=set)  # By an #if.
    tested_early: set[str] = field(default_factory=set)  # By one above the last include.
    stems: set[str] = field(default_factory=set)  # Given to macros, which may declare anything.
    pasted: set[str] = field(default_factory=set)  # Includes inside a class, function or list.
    emitted: set[str] = field(default_factory=set)  # Defined for the linker: not inline or static.
    starts: set[str] = field(default_factory=set)  # Objects that may run code before main().
    is_understood: bool = True  # Else its uses are all there, and its declarations are not.

    def to_json(self) -> str:
        values = {f.name: getattr(self, f.name) for f in fields(self)}
        kept = {name: value for name, value in values.items() if value or value is False}
        return json.dumps(kept, separators=(",", ":"), default=sorted)

    @classmethod
    def from_json(cls, text: str) -> "Names":
        values = json.loads(text)
        rows, is_understood = values.pop("declarations", ()), values.pop("is_understood", True)
        declarations = [Declaration(n, k, scope, tuple(m), head) for n, k, scope, m, head in rows]
        sets = {name: set(value) for name, value in values.items()}
        return cls(declarations, **sets, is_understood=is_understood)
