"""What a walk must know of a unit's compiler. It is asked, or the shipped data stand in."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Protocol

from doxtrend.pipeline.cpp.preprocessor.tokens import Definition


class SystemHeaders(Protocol):
    """The externals whose macros are known."""

    @property
    def bits(self) -> Mapping[str, int]:
        """Each external has some bits. A unit has those of all that it has included."""

    def definition(self, name: str, bits: int) -> Definition | None: ...


class Toolchain(Protocol):
    is_cpp: bool
    has_modules: bool
    macros: dict[str, Definition | None]  # The unit starts with these.
    # Where the standard is assumed, these are the macros that others would give.
    other_standards: Sequence[dict[str, Definition | None]]

    @property
    def identity(self) -> Hashable:
        """Two toolchains with the same flags and the same identity give the same macros."""

    def system_headers(self, features: Collection[str]) -> SystemHeaders:
        """`features` are the feature macros of the unit when it first includes an external."""

    def has_header(self, name: str) -> bool | None:
        """Returns None where that is not known."""

    def has_test(self, operator: str) -> bool:
        """Whether the compiler has an operator such as `__has_feature`."""

    def answer(self, operator: str, operand: str) -> int | None:
        """Returns None where the operator's answer is not known."""

    def why_unknown(self, name: str) -> str | None:
        """Why the real compiler may see a macro otherwise, unless the unit's code sets it."""
