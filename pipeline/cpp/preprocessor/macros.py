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

History = list[dict[str, Definition | None] | Header]


class Macros:
    def __init__(
        self, toolchain: Toolchain, own: OwnNames, place: Callable[[str], Definition]
    ) -> None:
        """`place` gives the definition of `__FILE__` or `__INCLUDE_LEVEL__`."""
        self.defined = dict(toolchain.macros)  # None after an `#undef`.
        self.changes = 0  # It grows with everything that can make a file read otherwise.
        # These feature macros were set at the first system header.
        self.features: list[str] | None = None
        self.tested: set[str] = set()
        self._toolchain, self._place = toolchain, place
        self._doubts = {name: f"{name} is not followed" for name in _COUNTED}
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
        doubt = self._doubts.get(name)
        if name in self.defined:
            definition = self.defined[name]
        elif name in _PLACE:
            self.changes += name == "__INCLUDE_LEVEL__"  # It differs if the file is read again.
            return self._place(name)
        elif (definition := self._of_system(name)) is None and not doubt:
            doubt = self._unknown.why_unknown(name)
        if not doubt and name not in self._set_by_code and not self._own.is_guard(name):
            doubt = self._toolchain.why_unknown(name)
        return Doubtful(definition, doubt) if doubt else definition

    def is_new_guard(self, name: str) -> bool:
        """Whether it is one of the project's include guards, and certainly not defined.

        A name with two underscores may be the compiler's, and is left to `meaning`.
        """
        self.tested.add(name)
        is_set = name in self.defined or name in self._doubts or self._of_system(name) is not None
        return not is_set and self._own.is_guard(name) and not name.startswith("__")

    def define(self, macros: dict[str, Definition | None]) -> None:
        self._set_by_code.update(macros)
        self.history.append(macros)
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
