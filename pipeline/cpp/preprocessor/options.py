"""What the flags of one compilation mean to its preprocessor."""

from typing import NamedTuple

GCC, CLANG, MSVC = "gcc", "clang", "msvc"


class Options(NamedTuple):
    """Folders are absolute."""

    is_cpp: bool
    compiler: str = GCC  # This is the family that the name of the program suggests.
    program: str | None = None  # It is None where no command tells the flags.
    standard: str | None = None
    switches: tuple[str, ...] = ()  # These flags, such as -O2, are harmless to ask a compiler with.
    unknown_flags: tuple[str, ...] = ()  # These are not understood, and no compiler is given them.
    macros: tuple[tuple[str, str | None], ...] = ()  # They keep their order. None stands for -U.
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
