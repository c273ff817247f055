"""The macros of one translation unit as its walk goes on, and which of them are undecided.

A macro is undecided if an undecided branch sets it, or if a header that is not at hand may define
it. A library's header is assumed to set neither the project's own options nor the compiler's
macros. A configuration header that the build would generate may set any option.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from enum import Enum, auto
from functools import cache

from doxtrend.pipeline.cpp.preprocessor.options import SystemHeaders, Toolchain
from doxtrend.pipeline.cpp.preprocessor.program import Header
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition, Meaning, Undecided
from doxtrend.pipeline.cpp.words import DIALECT_MACROS

_COUNTED = ("__LINE__", "__COUNTER__", "__DATE__", "__TIME__", "__TIMESTAMP__", "__BASE_FILE__")
_PLACE = ("__FILE__", "__INCLUDE_LEVEL__")

History = list[dict[str, Definition | None] | Header]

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
        """Returns the macros and folders on which two sets disagree. None is any name."""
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
        """Adds a header, and returns whether the header is new."""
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


class Macros:
    def __init__(
        self, toolchain: Toolchain, own: OwnNames, place: Callable[[str], Definition]
    ) -> None:
        """`place` gives the definition of `__FILE__` or `__INCLUDE_LEVEL__`."""
        self.defined = dict(toolchain.macros)  # None after an `#undef`.
        self.changes = 0  # This counter grows with each event that can change how a file is read.
        # These feature macros were set at the first system header.
        self.features: list[str] | None = None
        self.tested: set[str] = set()
        self._toolchain, self._place = toolchain, place
        self._undecided = {name: f"{name} is not followed" for name in _COUNTED}
        self.defined.update(dict.fromkeys(_COUNTED, " 0"))
        self._system: SystemHeaders | None = None
        self._system_bits = 0
        self._unknown = UnknownHeaders(own)
        self._own, self._set_by_code = own, set[str]()
        # The unit has met these runs of definitions and these externals, in this order.
        self.history: History = []
        self._pushed: dict[str, list[Definition | None]] = defaultdict(list)

    def meaning(self, name: str) -> Meaning:
        self.tested.add(name)
        unsure = self._undecided.get(name)
        if name in self.defined:
            definition = self.defined[name]
        elif name in _PLACE:
            self.changes += name == "__INCLUDE_LEVEL__"  # The level differs at each reading.
            return self._place(name)
        elif (definition := self._of_system(name)) is None and not unsure:
            unsure = self._unknown.why_unknown(name)
        if not unsure and name not in self._set_by_code and not self._own.is_guard(name):
            unsure = self._toolchain.why_unknown(name)
        return Undecided(definition, unsure) if unsure else definition

    def is_new_guard(self, name: str) -> bool:
        """Tells whether a name is an include guard of the project, and certainly not defined.

        A name with two underscores may be the compiler's, and is left to `meaning`.
        """
        self.tested.add(name)
        is_set = (
            name in self.defined or name in self._undecided or self._of_system(name) is not None
        )
        return not is_set and self._own.is_guard(name) and not name.startswith("__")

    def define(self, macros: dict[str, Definition | None]) -> None:
        self._set_by_code.update(macros)
        self.history.append(macros)
        if not macros.items() <= self.defined.items():
            self.defined.update(macros)
            self.changes += 1

    def mark_undecided(self, name: str, cause: str) -> None:
        """Notes that an undecided branch defines the macro."""
        self._undecided.setdefault(name, cause)

    def push(self, name: str) -> None:
        self._pushed[name].append(self.defined.get(name, self._of_system(name)))
        self.changes += 1

    def pop(self, name: str) -> None:
        if self._pushed[name]:
            self.defined[name] = self._pushed[name].pop()
            self.changes += 1

    def include_external(self, header: Header) -> None:
        if self._system is None:
            self.features = [name for name in DIALECT_MACROS if self.defined.get(name) is not None]
            self._system = self._toolchain.system_headers(self.features)
        self.history.append(header)
        bits = self._system.bits.get(header.spelled)
        if bits is None:
            self.tested.add(header.spelled.partition("/")[0])
            self.changes += self._unknown.add(header)
        elif self._system_bits & bits != bits:
            self._system_bits |= bits
            self.changes += 1

    def _of_system(self, name: str) -> Definition | None:
        return self._system.definition(name, self._system_bits) if self._system else None
