"""A command's flags for the scratch copy, where no compiler may write outside it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from doxtrend.pipeline.toolchain.sandbox import Sandbox

# These flags write files beside the object, or make an object that is no machine code.
_DROPPED = re.compile(
    r"--?save-temps.*|-gsplit-dwarf.*|-ftime-trace.*|-flto.*|-fwhole-program-vtables|-emit-llvm"
    r"|--coverage|-ftest-coverage|-fprofile-(?:arcs|generate.*|instr-generate.*)|-fcoverage-mapping"
    r"|-fdump-.*|-fopt-info.*|-fsave-optimization-record.*|-foptimization-record-file=.*"
    r"|-f(?:diagnostics-color|color-diag).*|-fmodules-cache-path=.*"
)
# What these name is only read, or is no path. The path in any other flag may be written to.
_ONLY_READ = re.compile(
    r"-[DUIBLFl]|-i(?:system|quote|dirafter|nclude|macros|sysroot|framework|prefix|withprefix|msvc|vfs)"
    r"|--(?:include|imacros|sysroot|config|specs|gcc-|cuda-path|rocm-path|define-macro|embed-dir)"
    r"|-(?:cxx|stdlib\+\+|internal(?:-externc)?)-isystem|-specs|-resource-dir|-gcc-toolchain"
    r"|-f(?:plugin|pass-plugin|profile-(?:instr-|sample-)?use|module-file|prebuilt|\w+-prefix-map)"
)
_RESTS_OF_A_NAME = (
    "",
    "-after",
    "before",
    "-directory",
    "-directory-after",
    "overlay",
    "toolchain",
)
_DEFINES = re.compile(r"-Wp(?:,-[DUI][^,]+)+")
_PASSES_ON = ("-Xclang", "-Xpreprocessor", "-Xassembler")
_PATH = re.compile(r"(?:(?<=[=,])|^)(?:-\w+?(?=/))?+([^-=,][^=,]*)")


def flags_in(sandbox: Sandbox, folder: Path, flags: Sequence[str]) -> Iterator[str]:
    """`folder` is where the command runs in the copy."""
    confine = partial(_confined, sandbox, folder)
    is_only_read = False  # The flag before takes this word, and does not write there.
    for flag in flags:
        if flag in _PASSES_ON:
            yield flag
        elif is_only_read or _ONLY_READ.match(flag) or _DEFINES.fullmatch(flag):
            yield sandbox.moved(flag)
            is_only_read = not is_only_read and _takes_the_next_word(flag)
        elif not _DROPPED.fullmatch(flag):
            yield _PATH.sub(confine, flag)


def _takes_the_next_word(flag: str) -> bool:
    known = _ONLY_READ.match(flag)
    rest = flag[known.end() :] if known else "="
    return rest in _RESTS_OF_A_NAME


def _confined(sandbox: Sandbox, folder: Path, found: re.Match[str]) -> str:
    path = found[1]
    if "/" not in path and "." not in path:
        return found[0]
    return found[0].removesuffix(path) + sandbox.confined(path, folder)
