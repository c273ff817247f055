"""What the preprocessor must know of a compilation: its flags, and its compiler."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

from doxtrend.pipeline.cpp.preprocessor.tokens import Definition

GCC, CLANG, MSVC = "gcc", "clang", "msvc"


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
        """Returns the system headers as they are under these feature test macros."""

    def has_header(self, name: str) -> bool | None:
        """Returns None where that is not known."""

    def has_test(self, operator: str) -> bool:
        """Whether the compiler has an operator such as `__has_feature`."""

    def answer(self, operator: str, operand: str) -> int | None:
        """Returns None where the operator's answer is not known."""

    def why_unknown(self, name: str) -> str | None:
        """Why the real compiler may see a macro otherwise, unless the unit's code sets it."""


class Options(NamedTuple):
    """Folders are absolute."""

    is_cpp: bool
    compiler: str = GCC  # This is the family that the name of the program suggests.
    program: str | None = None  # The program is None where no command tells the flags.
    standard: str | None = None
    switches: tuple[str, ...] = ()  # These flags, such as -O2, are harmless to ask a compiler with.
    unknown_flags: tuple[str, ...] = ()  # These are not understood, and no compiler is given them.
    macros: tuple[tuple[str, str | None], ...] = ()  # The macros keep their order. None is -U.
    quote_folders: tuple[str, ...] = ()  # Only `#include "a.h"` searches these, and first.
    user_folders: tuple[str, ...] = ()  # -I gives these.
    system_folders: tuple[str, ...] = ()  # -isystem gives these.
    after_folders: tuple[str, ...] = ()  # -idirafter puts these behind the compiler's own.
    forced: tuple[str, ...] = ()  # -imacros, -include and -include-pch name these.

    @property
    def folders(self) -> tuple[str, ...]:
        return self.search_path(())

    def search_path(self, of_the_compiler: tuple[str, ...]) -> tuple[str, ...]:
        """The folders in order. One that is also a system folder is searched as that."""
        system = dict.fromkeys((*self.system_folders, *of_the_compiler, *self.after_folders))
        return (*(folder for folder in self.user_folders if folder not in system), *system)
