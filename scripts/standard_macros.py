"""Writes what g++ and the system headers define, for the preprocessor: `make profile`.

Only values that a condition can use are kept. Any other macro is only known to be defined.
"""

import json
import lzma
import os
import re
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from doxtrend.pipeline.cpp.preprocessor.options import GCC
from doxtrend.pipeline.cpp.preprocessor.shipped import C_YEARS, CPP_YEARS, SHIPPED, STRICT_C
from doxtrend.pipeline.cpp.preprocessor.tokens import split_name
from doxtrend.pipeline.cpp.words import C_HEADERS, CPP_HEADERS, DIALECT_FLAGS

# Headers of glibc, Linux and the compiler that are in no standard, and that much code includes.
_OF_LINUX = """features stdio_ext paths sysexits elf link mntent pty utmp ucontext resolv error
arpa/nameser net/ethernet netinet/ip netinet/udp netpacket/packet sys/auxv sys/cdefs sys/errno
sys/eventfd sys/fcntl sys/inotify sys/mount sys/poll sys/prctl sys/ptrace sys/random sys/sendfile
sys/signal sys/signalfd sys/statfs sys/sysmacros sys/timeb sys/timerfd sys/ucontext sys/unistd
sys/vfs sys/xattr linux/falloc linux/fs linux/futex linux/limits linux/magic linux/netlink
linux/random linux/types linux/unistd linux/version cpuid unwind mmintrin xmmintrin emmintrin
pmmintrin tmmintrin smmintrin nmmintrin wmmintrin immintrin x86intrin"""
_ATTRIBUTES = """noreturn carries_dependency deprecated fallthrough maybe_unused nodiscard likely
unlikely no_unique_address assume aligned always_inline alloc_size cleanup cold const constructor
destructor flatten format hot malloc noinline nonnull nothrow no_sanitize no_sanitize_address
no_sanitize_memory no_sanitize_thread packed pure returns_nonnull section sentinel target unused
used visibility warn_unused_result weak alias ifunc guarded_by lifetimebound trivial_abi musttail
enable_if diagnose_if no_destroy nodebug disable_tail_calls require_constant_initialization"""
_BUILTINS = """add_overflow sub_overflow mul_overflow addressof assume assume_aligned bit_cast
bitreverse32 bswap16 bswap32 bswap64 clz clzl clzll ctz ctzl ctzll popcount popcountl popcountll
constant_p cpu_supports debugtrap expect expect_with_probability is_constant_evaluated launder
memcmp memcpy memchr strlen object_size prefetch rotateleft32 rotateleft64 source_location trap
unreachable FILE LINE FUNCTION COLUMN readcyclecounter frame_address return_address"""
_SCOPED = [f"{scope}{name}" for name in _ATTRIBUTES.split() for scope in ("", "gnu::", "clang::")]
_TESTS = {
    "__has_attribute": _ATTRIBUTES.split(),
    "__has_cpp_attribute": _SCOPED,
    "__has_c_attribute": _SCOPED,
    "__has_builtin": [f"__builtin_{name}" for name in _BUILTINS.split()],
}
_USABLE = re.compile(r"[\w\s()+\-*/%<>=!&|^~?:,#'\\]{0,200}")
_UNUSABLE = " @"

Macros = dict[str, str]


def _preprocess(compiler: str, flags: list[str], text: str = "") -> str | None:
    language = "c++" if any("++" in flag for flag in flags) else "c"
    line = [compiler, "-x", language, "-E", "-w", *flags, "-"]
    done = subprocess.run(line, input=text, capture_output=True, text=True)
    return None if done.returncode else done.stdout


def _macros(compiler: str, flags: list[str], text: str = "") -> Macros | None:
    output = _preprocess(compiler, ["-dM", *flags], text)
    if output is None:
        return None
    found = sorted(split_name(line.removeprefix("#define ")) for line in output.splitlines())
    return {name: text if _USABLE.fullmatch(text) else _UNUSABLE for name, text in found}


def _tests(compiler: str, flags: list[str]) -> dict[str, dict[str, int]]:
    found = {}
    for operator, names in _TESTS.items():
        if "yes" in (_preprocess(compiler, flags, f"#ifdef {operator}\nyes\n#endif\n") or ""):
            # Older C has no `::`, and takes only the plain names.
            for tried in (names, [name for name in names if "::" not in name]):
                text = "".join(f"{operator}({name})\n" for name in tried)
                if (output := _preprocess(compiler, ["-P", *flags], text)) is not None:
                    values = [int(value.rstrip("L")) for value in output.split()]
                    found[operator] = dict(zip(tried, values, strict=True))
                    break
    return found


def _standards(compiler: str) -> dict[str, Any]:
    years = [*(f"++{year}" for year in CPP_YEARS), *C_YEARS]
    flags = {f"{kind}{year}": [f"-std={kind}{year}"] for year in years for kind in ("c", "gnu")}
    return {
        name: {"macros": _macros(compiler, given), "tests": _tests(compiler, given)}
        for name, given in flags.items()
    }


def _headers(names: list[str], flags: list[str]) -> dict[str, Any]:
    """Macros are grouped by the headers that define them, each a bit in a hexadecimal number."""
    predefined = _macros(GCC, flags) or {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        each = pool.map(lambda name: _macros(GCC, flags, f"#include <{name}>\n"), names)
        usable = {name: macros for name, macros in zip(names, each, strict=True) if macros}
    bits: dict[str, int] = defaultdict(int)
    definitions: Macros = {}
    for number, macros in enumerate(usable.values()):
        for name in macros.keys() - predefined.keys():
            bits[name] |= 1 << number
            definitions.setdefault(name, macros[name])
    groups: dict[str, Macros] = defaultdict(dict)
    for name in sorted(bits):
        groups[f"{bits[name]:x}"][name] = definitions[name]
    return {"names": list(usable), "macros": groups}


def main() -> None:
    of_c = sorted(C_HEADERS | {f"{name}.h" for name in _OF_LINUX.split()})
    dialects = DIALECT_FLAGS | {STRICT_C: ["-std=c17"]}
    headers = {dialect: _headers(of_c, flags) for dialect, flags in dialects.items()}
    of_cpp = [*of_c, *sorted(CPP_HEADERS)]
    headers |= {year: _headers(of_cpp, [f"-std=gnu++{year}"]) for year in CPP_YEARS}
    data = {
        "standards": _standards(GCC),
        "headers": headers,
        "installed": sorted({name for found in headers.values() for name in found["names"]}),
    }
    SHIPPED.write_bytes(lzma.compress(json.dumps(data).encode(), preset=9))


if __name__ == "__main__":
    main()
