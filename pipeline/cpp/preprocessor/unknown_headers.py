"""Which macros a header may define that is neither the project's nor a known external.

A library's header is not taken to set the project's own options, nor the compiler's macros. A
configuration header that the build would generate may set any option.
"""

import re
from collections import Counter
from collections.abc import Collection
from enum import Enum, auto
from functools import cache

from doxtrend.pipeline.cpp.preprocessor.program import Header

_WORD = re.compile(r"[a-z]{2,}")
_OPTION = re.compile(r"(?:HAVE|USE|WITH|WITHOUT|ENABLE|DISABLE|NO|BUILD|OS|CONFIG)_\w+|N?DEBUG")
_OF_A_PLATFORM = re.compile(r"_\w+|WIN(?:32|64)|linux|unix|true|false|and|or|not")
_CONFIGURATION = re.compile(r"conf|cfg|setup|option|feature|platform|defines", re.IGNORECASE)
_ONLY_ITS_OWN = re.compile(r"version|export", re.IGNORECASE)
_SHARE_OF_A_PREFIX = 0.1


class _Setter(Enum):
    """The widest kind of unknown header that may define a macro."""

    NONE = auto()
    CONFIGURATION = auto()
    ANY = auto()


class OwnNames:
    """What tells a project's own macros and headers from those of others."""

    def __init__(
        self, macros: Collection[str], guards: Collection[str], folders: Collection[str]
    ) -> None:
        """`macros` are all that the project or its build define. `folders` are bare names."""
        self._macros, self._guards, self._folders = macros, guards, folders
        starts = Counter(name.partition("_")[0] for name in macros if "_" in name)
        least = max(_SHARE_OF_A_PREFIX * len(macros), 2)
        self._prefixes = {start for start, count in starts.items() if count >= least}
        self.setter_of = cache(self._setter_of)

    def differences_from(self, other: "OwnNames") -> set[str] | None:
        """The macros and folders about which the two disagree. None stands for any name."""
        if self._prefixes != other._prefixes:
            return None
        macros = ({*self._macros} ^ {*other._macros}) | ({*self._guards} ^ {*other._guards})
        return macros | ({*self._folders} ^ {*other._folders})

    def is_guard(self, name: str) -> bool:
        return name in self._guards

    def is_like_own(self, header: Header) -> bool:
        folder, slash, _ = header.spelled.partition("/")
        return not slash or folder in self._folders or folder.upper() in self._prefixes

    def _setter_of(self, name: str) -> _Setter:
        if name in self._guards or _OF_A_PLATFORM.fullmatch(name):
            return _Setter.NONE
        is_own = name in self._macros or name.partition("_")[0] in self._prefixes
        if is_own or _OPTION.fullmatch(name):
            return _Setter.CONFIGURATION
        return _Setter.ANY


class UnknownHeaders:
    """The unknown headers that one unit has included so far."""

    def __init__(self, own: OwnNames) -> None:
        self._own = own
        self._seen: set[Header] = set()
        self._configuration: str | None = None
        self._library: str | None = None
        self._by_word: dict[str, str] = {}

    def add(self, header: Header) -> bool:
        """Returns whether it is new."""
        if header in self._seen:
            return False
        self._seen.add(header)
        name, is_like_own = header.spelled, self._own.is_like_own(header)
        last_part = name.rpartition("/")[2]
        if is_like_own and _CONFIGURATION.search(last_part):
            self._configuration = self._configuration or name
        elif is_like_own and _ONLY_ITS_OWN.search(last_part):
            self._by_word |= dict.fromkeys(_WORD.findall(last_part.lower().partition(".")[0]), name)
        else:
            self._library = self._library or name
        return True

    def why_unknown(self, macro: str) -> str | None:
        """Says which header may define a macro that is not known to be defined."""
        if not self._seen or (setter := self._own.setter_of(macro)) is _Setter.NONE:
            return None
        header = self._configuration
        if not header and setter is not _Setter.CONFIGURATION:
            header = self._library
        if not header and self._by_word:
            header = next(filter(None, map(self._by_word.get, macro.lower().split("_"))), None)
        return header and f"{header} is not at hand, and may define {macro}"
