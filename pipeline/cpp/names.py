"""The names that a file declares and uses. The store keeps these, and never the code's text."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from doxtrend.pipeline.cpp.words import WORDS

STD = "std::"  # Starts a name that is used with this qualifier.
USING = "using namespace "  # Starts the name under which such a directive is declared.

OPERATOR, SPECIALISATION = "operator", "specialisation"

BUILTIN_TYPES = WORDS["builtin_types"]
KEYWORDS = BUILTIN_TYPES | WORDS["keywords"]

_LIKE_A_MACRO = re.compile(r"[A-Z][A-Z0-9_]{2,}|__\w+|_[A-Z]\w*")
_FEATURE_MACRO = re.compile(
    r"_\w*(?:_SOURCE|_SOURCE_EXTENDED|_BITS|_MACROS|WINNT|WARNINGS)|NDEBUG|NOMINMAX|WIN32_\w+(?<!_H)"
)


@lru_cache(maxsize=2**16)
def is_like_a_macro(name: str) -> bool:
    return bool(_LIKE_A_MACRO.fullmatch(name))


def is_feature_macro(name: str) -> bool:
    """Tells whether a macro changes what system headers declare, as _GNU_SOURCE does."""
    return bool(_FEATURE_MACRO.fullmatch(name))


class Kind(StrEnum):
    """What a declaration declares. Only the two kinds of member are not at namespace scope."""

    CLASS = "class"  # struct Layer { int id; };
    ENUM = "enum"  # enum Colour { RED };
    FORWARD = "forward"  # struct Layer;
    ALIAS = "alias"  # using Id = int;
    FUNCTION = "function"  # int size();
    VALUE = "value"  # extern int count; and the RED in: enum Colour { RED };
    MACRO = "macro"  # #define LIMIT 4
    NAMESPACE = "namespace"  # namespace net {}
    USING_DIRECTIVE = "using directive"  # using namespace net;
    EXTENSION = "extension"  # bool operator==(A, A); template <> struct hash<A> {}; void A::f() {}
    MEMBER = "member"  # The id in: struct Layer { int id; };
    MEMBER_ALIAS = "member alias"  # The Id in: struct Layer { using Id = int; };


MEMBER_KINDS = (Kind.MEMBER, Kind.MEMBER_ALIAS)


class Use(StrEnum):
    """How code refers to a name, which is X in each example. One mention can be several uses."""

    BY_VALUE = "by_value"  # X make();
    BY_POINTER = "by_pointer"  # X* find(); void show(const X&);
    BASE = "bases"  # struct Dense : X {};
    IN_BODY = "in_bodies"  # void run() { X x; } int size = X;
    HANDLED = "handled"  # void run(X* x) {}, where the body may follow the pointer.
    CALLED = "called"  # void run() { X(); }
    ACCESSED = "accessed"  # layer.X or layer->X. The keyword `delete` counts as such a member.
    LOCAL = "local"  # void run(int X) { X++; }, where X is probably a variable.
    EARLY = "early"  # X x; above the last include of the file.
    TESTED = "tested"  # #if X
    TESTED_EARLY = "tested_early"  # #if X, above the last include of the file.
    MACRO_ARGUMENT = "stems"  # DECLARE(X), which may declare any name that is made from X.
    # These three are about objects that live as long as the program, and so may run code.
    OBJECT_TYPE = "object_types"  # static X entry = {1};
    INITIALISER = "initialisers"  # static int entry = X;
    FIRST_ARGUMENT = "first_arguments"  # static Entry entry(X); which is an object if X is a value.


class Effect(StrEnum):
    """How a file may change a program though no other file names anything in it."""

    OBJECT = "object"  # static Entry entry;
    CALL = "call"  # static bool is_added = add("png");
    ATTRIBUTE = "attribute"  # __attribute__((constructor)) static void start() {}
    MACRO_CALL = "macro call"  # REGISTER(Png); outside any class or function.
    PRAGMA = "pragma"  # #pragma pack(1)
    UNDEF = "undef"  # #undef max

    @property
    def is_on_later_code(self) -> bool:
        """Tells whether the effect is only on later code, and not the whole translation unit."""
        return self in (Effect.PRAGMA, Effect.UNDEF)

    def explained(self, name: str, file: str) -> str:
        if self.is_on_later_code:
            return f"#{self} {name} in {file} may change the code after it"
        return f"{name} in {file} may have a static initialiser"


class Reference(NamedTuple):
    name: str
    use: Use = Use.BY_VALUE


@lru_cache(maxsize=2**16)
def reference_to(name: str) -> Reference:
    """Makes a reference by value, faster than the class does."""
    return Reference(name)


class Declaration(NamedTuple):
    name: str
    kind: Kind
    scope: str = ""  # The scope is namespaces, as `a::inline b`, or a member's class.
    references: tuple[Reference, ...] = ()  # In its type, its bases, or the body of a macro.
    # For a class, this is what declares it again, as `struct`, and None if nothing does. For an
    # extension, it is OPERATOR or SPECIALISATION, and None for the definition of a member.
    head: str | None = None

    @property
    def mentioned(self) -> list[str]:
        return [reference.name for reference in self.references]


class Part(NamedTuple):
    """A declaration that could move to another header. Each field has words, parted by spaces."""

    declares: str
    interface: str
    bodies: str  # These words are only in the bodies of its functions, which a source could hold.

    def mentions(self, words: set[str]) -> bool:
        return not words.isdisjoint(f"{self.interface} {self.bodies}".split())


class Action(StrEnum):
    """What a directive does to the code that follows it, in this file or in others."""

    INCLUDE = "include"
    DEFINE = "define"
    UNDEF = "undef"
    PRAGMA = "pragma"  # A pragma holds until a POP that matches an earlier PUSH.
    PUSH = "push"
    POP = "pop"


class Event(NamedTuple):
    line: int
    action: Action
    subject: str  # This is an include as spelled, a kind of pragma, or macros parted by spaces.


@dataclass
class Names:
    declarations: list[Declaration] = field(default_factory=list)
    references: defaultdict[Use, set[str]] = field(default_factory=lambda: defaultdict(set))
    # The includes inside a class, a function or a list, whose text is pasted there.
    pasted: set[str] = field(default_factory=set)
    # The names that it defines for the linker, as `int count;` does and `static int n;` does not.
    emitted: set[str] = field(default_factory=set)
    # Those of them that no second unit may define, as it may a template. They are not stored.
    emitted_once: set[str] = field(default_factory=set)
    # It declares these functions inline, which their definitions need not say again.
    inlined: set[str] = field(default_factory=set)  # Only the files of libraries have them.
    # Its names that are static or in a nameless namespace.
    internal: set[str] = field(default_factory=set)
    # Those of them that hold a value which may change. Each unit has a copy of its own.
    own_state: set[str] = field(default_factory=set)
    # Each effect comes with the name that has it.
    effects: set[tuple[Effect, str]] = field(default_factory=set)
    # Its macros that define no object, as `#define API(type) extern type` does not.
    inert_macros: set[str] = field(default_factory=set)
    # Its macros that set a pragma, or open a block, for the code after them.
    context_macros: set[str] = field(default_factory=set)
    # Its macros that keep the body of a function in the header, as `constexpr` does.
    pinning_macros: set[str] = field(default_factory=set)
    # Each macro that pastes a name, with the pieces of that name. `*` stands for an argument.
    pastes: set[tuple[str, str]] = field(default_factory=set)
    # These classes have a constructor or destructor that runs code.
    active_classes: set[str] = field(default_factory=set)
    events: list[Event] = field(default_factory=list)  # The events are in the order of the file.
    linked: set[str] = field(default_factory=set)  # These includes are inside `extern "C"`.
    late_includes: set[str] = field(default_factory=set)  # These stand below some of its code.
    parts: list[Part] = field(default_factory=list)  # Only what may be a header has them.
    is_guarded: bool = False  # The file has an include guard, or `#pragma once`.
    # False where the braces do not match. Then its declarations are unknown.
    is_understood: bool = True

    def of(self, use: Use) -> set[str]:
        """The names that the file uses in this way."""
        return self.references[use]

    @property
    def declares_only_macros(self) -> bool:
        return all(one.kind == Kind.MACRO for one in self.declarations)

    @property
    def has_code(self) -> bool:
        return bool(self.of(Use.IN_BODY)) or not self.declares_only_macros
