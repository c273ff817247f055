"""What a compiler and its system headers define. scripts/standard_macros.py writes the data."""

import json
import lzma
import re
from collections.abc import Collection, KeysView
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from doxtrend.pipeline.cpp.dialects import GNU_C, dialect_of
from doxtrend.pipeline.cpp.preprocessor.options import CLANG, GCC, MSVC, Options
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition
from doxtrend.pipeline.cpp.standard_headers import CPP_HEADERS, ISO_C_HEADERS

SHIPPED = Path(__file__).with_name("standard_macros.json.xz")

CPP_YEARS = ("98", "11", "14", "17", "20", "2b")
C_YEARS = ("90", "99", "11", "17", "2x")
STRICT_C = "strict c"  # The dialect of `-std=c17` without a feature macro.

_VERSION_MACROS = frozenset(("__cplusplus", "__STDC_VERSION__"))
_OF_THE_STANDARD = re.compile(r"__cplusplus|__STDC_VERSION__|__cpp_\w+")
_CPP_ALIASES = {"03": "98", "0x": "11", "1y": "14", "1z": "17", "2a": "20"}
_C_ALIASES = {"89": "90", "9x": "99", "1x": "11", "18": "17"}
_OF_MSVC = "_MSC_VER=1930 _WIN32=1 _WIN64=1 _M_X64=100 _M_AMD64=100 _MT=1 _CPPRTTI=1 _CPPUNWIND=1"
_OF_A_PROCESSOR = re.compile(
    r"_*(?:x86|amd64|i[3-6]86|k8|aarch64|arm|thumb|powerpc|ppc|riscv|mips|s390|sparc|AVR|MMX|SS+E"
    r"|AVX|BMI|FMA|F16C|AES|PCLMUL|POPCNT|LZCNT|SHA|CRC32|GFNI|VAES|VPCLMUL|RDRND|ADX|XOP|NEON"
    r"|ARM|PPC|ALTIVEC|VSX)\w*"
)
_OF_A_SYSTEM = re.compile(
    r"_*(?:linux|gnu_linux|unix|ELF|WIN32|WIN64|MINGW|CYGWIN|APPLE|MACH|ANDROID|\w+BSD|wasm"
    r"|EMSCRIPTEN|LP64|ILP32|SIZEOF|BYTE_ORDER|GLIBC|GLIBCXX|LIBCPP)\w*"
)
_OF_ANOTHER_SYSTEM = re.compile(
    r"(?:windows|winsock2?|ws2tcpip|winapifamily|intrin|io|direct|process|conio|tchar|crtdbg|sal"
    r"|TargetConditionals|Availability\w*|xlocale)\.h|(?:mach|mach-o|libkern|CoreFoundation"
    r"|Foundation|android|emscripten|machine)/.*|sys/(?:event|endian|filio|sockio|isa_defs)\.h",
    re.IGNORECASE,
)


class SystemHeaders(NamedTuple):
    bits: dict[str, int]  # Each header has one bit.
    macros: dict[str, tuple[int, Definition]]  # Each has the bits of the headers that define it.


@cache
def _shipped() -> dict[str, Any]:
    return dict(json.loads(lzma.decompress(SHIPPED.read_bytes())))


@cache
def _system_headers(dialect: str) -> SystemHeaders:
    data = _shipped()["headers"][dialect]
    macros = {
        name: (int(bits, 16), definition)
        for bits, group in data["macros"].items()
        for name, definition in group.items()
    }
    return SystemHeaders({name: 1 << n for n, name in enumerate(data["names"])}, macros)


@cache
def headers_that_define(macro: str, *, is_cpp: bool) -> tuple[str, ...]:
    """The standard and POSIX headers that may define a macro as anything but its own name."""
    bits, macros = _system_headers(CPP_YEARS[-1] if is_cpp else GNU_C)
    defining, definition = macros.get(macro, (0, ""))
    if not defining or definition.strip() == macro:
        return ()
    return tuple(name for name, bit in bits.items() if bit & defining)


def standard_macros(*, is_cpp: bool) -> KeysView[str]:
    return _system_headers(CPP_YEARS[-1] if is_cpp else GNU_C).macros.keys()


def _name_of_standard(year: str, is_gnu: bool, is_cpp: bool) -> str:
    return f"{'gnu' if is_gnu else 'c'}{'++' if is_cpp else ''}{year}"


def _language_macros(year: str, is_cpp: bool) -> dict[str, Definition]:
    standards = _shipped()["compilers"][GCC]["standards"]
    return dict(standards[_name_of_standard(year, True, is_cpp)]["macros"])


@cache
def _macros_by_standard(is_cpp: bool) -> tuple[dict[str, Definition | None], ...]:
    """The macros that tell the standard, for each one from C++11 or C99 on."""
    found = []
    for year in (CPP_YEARS if is_cpp else C_YEARS)[1:]:
        library = _system_headers(year).macros if is_cpp else {}
        macros = _language_macros(year, is_cpp) | {n: text for n, (_, text) in library.items()}
        found.append({n: text for n, text in macros.items() if _OF_THE_STANDARD.fullmatch(n)})
    names = set[str]().union(*found)
    return tuple({name: macros.get(name) for name in names} for macros in found)


def _year_of_version_macro(options: Options) -> str | None:
    """A setting such as `__cplusplus=202002L` chooses the whole standard."""
    name = "__cplusplus" if options.is_cpp else "__STDC_VERSION__"
    digits = re.search(r"\d{6}", dict(options.macros).get(name) or "")
    if not digits:
        return None
    years = CPP_YEARS if options.is_cpp else C_YEARS
    versions = {year: _language_macros(year, options.is_cpp).get(name, "") for year in years}
    reached = [year for year in years if versions[year].strip(" L") <= digits[0]]
    return reached[-1] if reached else None


class Toolchain:
    """g++ 12 or clang 14 on x86-64 Linux, or the gist of MSVC, under one unit's flags."""

    def __init__(self, options: Options) -> None:
        self._options, self.is_cpp = options, options.is_cpp
        self._year, is_gnu = _standard(options)
        family = _shipped()["compilers"][CLANG if options.compiler == CLANG else GCC]
        standard = family["standards"][_name_of_standard(self._year, is_gnu, self.is_cpp)]
        is_told = not _VERSION_MACROS.isdisjoint(name for name, _ in options.macros)
        # Where the standard is assumed, these are the macros that others would give.
        self.other_standards = (
            _macros_by_standard(self.is_cpp) if options.is_assumed and not is_told else ()
        )
        self.has_modules = self.is_cpp and (
            options.is_assumed
            or self._year in ("20", "2b")
            or any(switch.startswith("-fmodules") for switch in options.switches)
        )
        self.macros: dict[str, Definition | None] = dict(standard["macros"])
        self.tests: dict[str, dict[str, int]] = standard["tests"]
        self._unknown_switch = None
        for switch in options.switches:
            if switch in family["switches"]:
                self._switch(family["switches"][switch])
            elif switch.startswith("-m"):
                self._unknown_switch = switch
        if options.compiler == MSVC:
            self._become_msvc()
        elif options.version:
            self.macros["__GNUC__" if options.compiler == GCC else "__clang_major__"] = (
                f" {options.version}"
            )
        self.macros.update(options.macros)
        self.doubt_about = cache(self._doubt_about)

    def system_headers(self, defined: Collection[str]) -> SystemHeaders:
        """`defined` are the feature macros of the unit when it first includes one."""
        if self.is_cpp:
            return _system_headers(self._year)
        is_strict = "__STRICT_ANSI__" in self.macros and not defined
        return _system_headers(STRICT_C if is_strict else dialect_of(defined))

    def has_header(self, name: str) -> bool | None:
        """Returns None where the answer depends on what is installed."""
        if name in ISO_C_HEADERS or (name in CPP_HEADERS and not self.is_cpp):
            return name in ISO_C_HEADERS
        if name in CPP_HEADERS:
            return name in _shipped()["installed"]
        if self._options.is_cross or self._options.compiler == MSVC:
            return None
        if name in _shipped()["installed"]:
            return True
        return False if _OF_ANOTHER_SYSTEM.fullmatch(name) else None

    def _doubt_about(self, name: str) -> str | None:
        """Why the real compiler may define a macro otherwise, if it may."""
        if not name.startswith("_") and name not in ("linux", "unix"):
            return None
        if self._options.is_cross and (
            _OF_A_SYSTEM.fullmatch(name) or _OF_A_PROCESSOR.fullmatch(name)
        ):
            return f"{name} depends on the system that the unit is compiled for"
        if self._unknown_switch and _OF_A_PROCESSOR.fullmatch(name) and name not in self.macros:
            is_extension = name.isupper() and not name.startswith(
                ("__ARM", "__PPC", "__ALT", "__VSX")
            )
            return f"{name} depends on {self._unknown_switch}" if is_extension else None
        if self._options.compiler == MSVC and name.startswith(("_MSC_FULL", "__cpp_lib", "_HAS_")):
            return f"{name} depends on the version of MSVC"
        return None

    def _switch(self, changes: dict[str, Definition | None]) -> None:
        for name, definition in changes.items():
            if definition is None:
                self.macros.pop(name, None)
            elif self.is_cpp or not name.startswith(("__cpp", "__GXX", "__EXCEPTIONS")):
                self.macros[name] = definition

    def _become_msvc(self) -> None:
        """Of GCC's macros it keeps the language's, and those that the shipped limits rest on."""
        kept = re.compile(r"__cpp_\w+|__STDC_(?:VERSION|HOSTED)__|__\w+_(?:MAX|MIN|BIT|TYPE)__")
        own = {name: value for name, value in self.macros.items() if kept.fullmatch(name)}
        own |= {name: f" {value}" for name, value in (m.split("=") for m in _OF_MSVC.split())}
        if self.is_cpp:
            own["_MSVC_LANG"] = year = self.macros["__cplusplus"]
            own["__cplusplus"] = year if "/Zc:__cplusplus" in self._options.switches else " 199711L"
        self.macros = own
        self.tests = {"__has_cpp_attribute": self.tests["__has_cpp_attribute"]}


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
