"""What g++ 12 and its system headers define, for a unit whose own compiler cannot be asked.

scripts/standard_macros.py writes the data.
"""

import json
import lzma
import re
from collections.abc import Collection, KeysView, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from doxtrend.pipeline.cpp.preprocessor.options import MSVC, Options
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition
from doxtrend.pipeline.cpp.words import CPP_HEADERS, GNU_C, ISO_C_HEADERS, dialect_of

SHIPPED = Path(__file__).with_name("standard_macros.json.xz")

CPP_YEARS = ("98", "11", "14", "17", "20", "2b")
C_YEARS = ("90", "99", "11", "17", "2x")
STRICT_C = "strict c"  # The dialect of `-std=c17` without a feature macro.

_VERSION_MACROS = frozenset(("__cplusplus", "__STDC_VERSION__"))
_OF_THE_STANDARD = re.compile(r"__cplusplus|__STDC_VERSION__|__cpp_\w+")
_CPP_ALIASES = {"03": "98", "0x": "11", "1y": "14", "1z": "17", "2a": "20"}
_C_ALIASES = {"89": "90", "9x": "99", "1x": "11", "18": "17"}
_OF_MSVC = "_MSC_VER=1930 _WIN32=1 _WIN64=1 _M_X64=100 _M_AMD64=100 _MT=1 _CPPRTTI=1 _CPPUNWIND=1"
_OF_A_PLATFORM = re.compile(r"_\w+|linux|unix")
# The name of MSVC's program tells that it has or lacks these, and the command tells the standard.
_SURE_FOR_MSVC = {"_MSC_VER", "_MSVC_LANG", "_WIN32", "__GNUC__", "__linux__", "__APPLE__"}
_OF_ANOTHER_SYSTEM = re.compile(
    r"(?:windows|winsock2?|ws2tcpip|winapifamily|intrin|io|direct|process|conio|tchar|crtdbg|sal"
    r"|TargetConditionals|Availability\w*|xlocale)\.h|(?:mach|mach-o|libkern|CoreFoundation"
    r"|Foundation|android|emscripten|machine)/.*|sys/(?:event|endian|filio|sockio|isa_defs)\.h",
    re.IGNORECASE,
)


class _ShippedHeaders(NamedTuple):
    bits: dict[str, int]  # Each header has one bit.
    macros: dict[str, tuple[int, Definition]]  # Each has the bits of the headers that define it.

    def definition(self, name: str, bits: int) -> Definition | None:
        found = self.macros.get(name)
        return found[1] if found and found[0] & bits else None


@cache
def _shipped() -> dict[str, Any]:
    return dict(json.loads(lzma.decompress(SHIPPED.read_bytes())))


@cache
def _system_headers(dialect: str) -> _ShippedHeaders:
    data = _shipped()["headers"][dialect]
    macros = {
        name: (int(bits, 16), definition)
        for bits, group in data["macros"].items()
        for name, definition in group.items()
    }
    return _ShippedHeaders({name: 1 << n for n, name in enumerate(data["names"])}, macros)


def standard_macros(*, is_cpp: bool) -> KeysView[str]:
    return _system_headers(CPP_YEARS[-1] if is_cpp else GNU_C).macros.keys()


def _name_of_standard(year: str, is_gnu: bool, is_cpp: bool) -> str:
    return f"{'gnu' if is_gnu else 'c'}{'++' if is_cpp else ''}{year}"


def _language_macros(year: str, is_cpp: bool) -> dict[str, Definition]:
    return dict(_shipped()["standards"][_name_of_standard(year, True, is_cpp)]["macros"])


@cache
def _macros_by_standard(is_cpp: bool) -> tuple[dict[str, Definition | None], ...]:
    """The macros that tell the standard, for each one from C++11 or C99 on."""
    found = []
    for year in (CPP_YEARS if is_cpp else C_YEARS)[1:]:
        macros = _language_macros(year, is_cpp)
        for group in _shipped()["headers"][year]["macros"].values() if is_cpp else ():
            macros |= group
        found.append({n: text for n, text in macros.items() if _OF_THE_STANDARD.fullmatch(n)})
    names = set[str]().union(*found)
    return tuple({name: macros.get(name) for name in names} for macros in found)


def _year_of_version_macro(options: Options) -> str | None:
    """Returns the standard that a setting such as `__cplusplus=202002L` chooses."""
    name = "__cplusplus" if options.is_cpp else "__STDC_VERSION__"
    digits = re.search(r"\d{6}", dict(options.macros).get(name) or "")
    if not digits:
        return None
    years = CPP_YEARS if options.is_cpp else C_YEARS
    versions = {year: _language_macros(year, options.is_cpp).get(name, "") for year in years}
    reached = [year for year in years if versions[year].strip(" L") <= digits[0]]
    return reached[-1] if reached else None


class ShippedToolchain:
    """Reads a translation unit as g++ 12 would on x86-64 Linux.

    If the build's own compiler could not be asked, all that depends on the compiler is undecided.
    """

    def __init__(self, options: Options, why_not_asked: str | None = None) -> None:
        self._options, self.is_cpp = options, options.is_cpp
        self.identity = self._why_not_asked = why_not_asked
        self._year, is_gnu = _standard(options)
        standard = _shipped()["standards"][_name_of_standard(self._year, is_gnu, self.is_cpp)]
        self._told = {name for name, _ in options.macros}
        is_assumed = not options.standard and options.compiler != MSVC
        self.other_standards: Sequence[dict[str, Definition | None]] = ()
        if is_assumed and _VERSION_MACROS.isdisjoint(self._told):
            self.other_standards = _macros_by_standard(self.is_cpp)
        self.has_modules = self.is_cpp and (is_assumed or self._year in ("20", "2b"))
        self.macros: dict[str, Definition | None] = dict(standard["macros"])
        self._tests: dict[str, dict[str, int]] = standard["tests"]
        if options.compiler == MSVC:
            self._become_msvc()
        self.macros.update(options.macros)

    def system_headers(self, features: Collection[str]) -> _ShippedHeaders:
        if self.is_cpp:
            return _system_headers(self._year)
        is_strict = "__STRICT_ANSI__" in self.macros and not features
        return _system_headers(STRICT_C if is_strict else dialect_of(features))

    def has_header(self, name: str) -> bool | None:
        if self._why_not_asked:
            return None
        if name in ISO_C_HEADERS or (name in CPP_HEADERS and not self.is_cpp):
            return name in ISO_C_HEADERS
        if name in CPP_HEADERS or name in _shipped()["installed"]:
            return name in _shipped()["installed"]
        return False if _OF_ANOTHER_SYSTEM.fullmatch(name) else None

    def has_test(self, operator: str) -> bool:
        return operator in self._tests

    def answer(self, operator: str, operand: str) -> int | None:
        if self._why_not_asked:
            return None
        if "attribute" in operator:  # `__cold__` is `cold`.
            parts = (part.removeprefix("__").removesuffix("__") for part in operand.split("::"))
            operand = "::".join(parts)
        return self._tests[operator].get(operand)

    def why_unknown(self, name: str) -> str | None:
        if not self._why_not_asked or name in self._told or name in _VERSION_MACROS:
            return None
        if self._options.compiler == MSVC and name in _SURE_FOR_MSVC:
            return None
        if _OF_A_PLATFORM.fullmatch(name) or name in standard_macros(is_cpp=self.is_cpp):
            return f"{name} depends on the compiler, and {self._why_not_asked}"
        return None

    def _become_msvc(self) -> None:
        """Replaces GCC's macros with MSVC's, but keeps those of the language and of <limits>."""
        kept = re.compile(r"__cpp_\w+|__STDC_(?:VERSION|HOSTED)__|__\w+_(?:MAX|MIN|BIT|TYPE)__")
        own = {name: value for name, value in self.macros.items() if kept.fullmatch(name)}
        own |= {name: f" {value}" for name, value in (m.split("=") for m in _OF_MSVC.split())}
        if self.is_cpp:
            own["_MSVC_LANG"] = year = self.macros["__cplusplus"]
            own["__cplusplus"] = year if "/Zc:__cplusplus" in self._options.switches else " 199711L"
        self.macros = own
        self._tests = {"__has_cpp_attribute": {}}


def _standard(options: Options) -> tuple[str, bool]:
    """The year of the language, and whether it has GNU's extensions."""
    given = re.fullmatch(r"(gnu|c|iso9899:\d\d)(?:\+\+)?(\d\w|latest)\d*", options.standard or "")
    years, aliases = (CPP_YEARS, _CPP_ALIASES) if options.is_cpp else (C_YEARS, _C_ALIASES)
    if not given and (told := _year_of_version_macro(options)):
        return told, True
    if not given:
        return "14" if options.is_cpp and options.compiler == MSVC else "17", True
    year = aliases.get(given[2], given[2])
    return year if year in years else years[-1], given[1] == "gnu"
