"""The macros of one unit as its walk goes on, and which of them are in doubt."""

from collections import defaultdict
from collections.abc import Callable

from doxtrend.pipeline.cpp.dialects import DIALECT_MACROS
from doxtrend.pipeline.cpp.preprocessor.program import Header
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition, Doubtful, Meaning
from doxtrend.pipeline.cpp.preprocessor.toolchain import SystemHeaders, Toolchain
from doxtrend.pipeline.cpp.preprocessor.unknown_headers import OwnNames, UnknownHeaders

_COUNTED = ("__LINE__", "__COUNTER__", "__DATE__", "__TIME__", "__TIMESTAMP__", "__BASE_FILE__")
_PLACE = ("__FILE__", "__INCLUDE_LEVEL__")


class Macros:
    def __init__(
        self, toolchain: Toolchain, own: OwnNames, place: Callable[[str], Definition]
    ) -> None:
        """`place` gives the definition of `__FILE__` or `__INCLUDE_LEVEL__`."""
        self.defined = dict(toolchain.macros)  # None after an `#undef`.
        self.changes = 0  # It grows with everything that can make a file read otherwise.
        # These feature macros were set at the first system header.
        self.features: list[str] | None = None
        self._toolchain, self._place = toolchain, place
        self._doubts = {name: f"{name} is not followed" for name in _COUNTED}
        self.defined.update(dict.fromkeys(_COUNTED, " 0"))
        self._system: SystemHeaders | None = None
        self._system_bits = 0
        self._unknown = UnknownHeaders(own)
        self._pushed: dict[str, list[Definition | None]] = defaultdict(list)

    def meaning(self, name: str) -> Meaning:
        doubt = self._doubts.get(name)
        if name in self.defined:
            definition = self.defined[name]
        elif name in _PLACE:
            self.changes += name == "__INCLUDE_LEVEL__"  # It differs if the file is read again.
            return self._place(name)
        elif (definition := self._of_system(name)) is None and not doubt:
            doubt = self._unknown.doubt_about(name)
        doubt = doubt or self._toolchain.doubt_about(name)
        return Doubtful(definition, doubt) if doubt else definition

    def define(self, macros: dict[str, Definition | None]) -> None:
        if not macros.items() <= self.defined.items():
            self.defined.update(macros)
            self.changes += 1

    def doubt(self, name: str, cause: str) -> None:
        """A branch that may or may not be taken defines it."""
        self._doubts.setdefault(name, cause)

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
        bit = self._system.bits.get(header.spelled)
        if bit is None:
            self.changes += self._unknown.add(header)
        elif not self._system_bits & bit:
            self._system_bits |= bit
            self.changes += 1

    def _of_system(self, name: str) -> Definition | None:
        found = self._system and self._system.macros.get(name)
        return found[1] if found and found[0] & self._system_bits else None
