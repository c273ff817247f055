"""Runs one compilation or link of a trial build, and records it for the proof.

CMake starts it as `python launcher.py RECORDS INLINING COMMAND...`, so it imports nothing of
doxtrend.

It adds flags that make objects comparable. In three cases the build keeps its own flags, and each
source is compiled a second time for the comparison, which is not timed: with clang's groups, with
coverage or sanitizers, and with optimised groups or LTO.
"""

import contextlib
import marshal
import os
import sys
import time

# With these flags, each function and object has a section, and no object depends on the clock.
FOR_EQUAL_OBJECTS = (
    *("-ffunction-sections", "-fdata-sections", "-frandom-seed=0"),
    *("-Wno-builtin-macro-redefined", '-D__DATE__="Jan  1 2000"', '-D__TIME__="00:00:00"'),
    '-D__TIMESTAMP__="Sat Jan  1 00:00:00 2000"',
)
_INSTRUMENTING = ("--coverage", "-fprofile", "-ftest-coverage", "-fcoverage", "-fsanitize")
_ABOUT_LINKING = ("-flto", "-fwhole-program-vtables", "-fvirtual-function-elimination")
_WITH_A_FILE = ("-MF", "-MT", "-o")
# An object that cannot be compared has a second one with this suffix, its twin, which can.
TWIN = ".twin"


def is_optimised(line: list[str]) -> bool:
    return [word for word in ("-O0", *line) if word.startswith("-O")][-1] != "-O0"


def has_lto(line: list[str]) -> bool:
    return any(word.startswith("-flto") for word in line)


def flags_for_groups(*, is_clang: bool) -> tuple[str, ...]:
    """Returns flags that make code the same whether or not its unit defines what it calls."""
    # Without this one, a compiler drops clean-up code once it sees that no callee can throw.
    unwinding = "-fignore-exceptions" if is_clang else "-fnon-call-exceptions"
    return "-fPIC", "-fvisibility=default", "-fsemantic-interposition", unwinding


def source_of(line: list[str]) -> str | None:
    """The source that a command of CMake's compiles, if that is C or C++."""
    source = line[line.index("-c") + 1] if "-c" in line[:-1] and "-E" not in line else ""
    return source if source.endswith((".c", ".c++", ".cc", ".cpp", ".cxx", ".C")) else None


def _compile(line: list[str], *, may_inline: bool, is_clang: bool) -> tuple[int, float, bytes]:
    may_group = may_inline or has_lto(line) or not is_optimised(line)
    flags = [*FOR_EQUAL_OBJECTS, *(flags_for_groups(is_clang=is_clang) if may_group else ())]
    if "-fno-semantic-interposition" in line:  # A group would then bind calls that others replace.
        flags.append("-fno-semantic-interposition")
    is_instrumented = any(word.startswith(_INSTRUMENTING) for word in line)
    if not (is_instrumented or has_lto(line) or (may_group and (is_clang or is_optimised(line)))):
        return _run([*line, *flags])
    status, seconds, said = _run(line)
    output = line[line.index("-o") + 1]
    if status or output.endswith((".gch", ".pch")):
        return status, seconds, said
    if may_group and is_optimised(line):
        flags += ["-O0", "-D__OPTIMIZE__"]
    if any(word.startswith("-fsanitize") and "address" in word for word in line):
        flags.append("-D__SANITIZE_ADDRESS__")
    status, _, more = _run([*_for_a_twin(line), *flags, "-w", "-g0", "-o", output + TWIN])
    if status:
        os.unlink(output)  # Otherwise make would not try it again.
    return status, seconds, more if status else said


def _for_a_twin(line: list[str]) -> list[str]:
    """Returns the command for a twin object, which reads a precompiled header as text."""
    kept: list[str] = []
    words = iter(line)
    for word in words:
        if word in _WITH_A_FILE:
            next(words)
        elif word == "-include-pch":  # The flag stands as `-Xclang -include-pch -Xclang FILE`.
            kept.pop()
            next(words)
            next(words)
        elif word.endswith(("/cmake_pch.hxx", "/cmake_pch.h")):
            with contextlib.suppress(FileExistsError):
                os.symlink(word, word + TWIN)  # No precompiled header lies beside this name.
            kept.append(word + TWIN)
        elif not word.startswith((*_INSTRUMENTING, *_ABOUT_LINKING, "-MD", "-MMD", "-fdeps-")):
            kept.append(word)
    return kept


def _run(line: list[str]) -> tuple[int, float, bytes]:
    """Returns the status, the CPU time, and all that the program has printed."""
    reading, writing = os.pipe()
    outputs = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_DUP2, writing, 2)]
    process = os.posix_spawnp(line[0], line, os.environ, file_actions=outputs)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        said = pipe.read()
    _, status, usage = os.wait4(process, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, said


def main(records: str, inlining: str, *words: str) -> int:
    line = list(words)
    if "clang-scan-deps" in line[0]:  # The scanner's arguments look like a compilation.
        os.execvp(line[0], line)
    if source := source_of(line):
        language = "C" if source.endswith(".c") else "CXX"
        is_clang = os.path.exists(f"{records}/../{language}-is-clang")
        status, seconds, said = _compile(line, may_inline=inlining == "allowed", is_clang=is_clang)
    elif "-o" in line and {"-c", "-E"}.isdisjoint(line):
        status, seconds, said = _run([*line, "-Wl,-t,-t"])  # The linker names all that it loads.
    else:
        status, seconds, said = _run(line)
    overhead = sum(os.times()[:4]) - seconds
    with open(f"{records}/{time.monotonic_ns():020}-{os.getpid()}", "wb") as record:
        marshal.dump((line, os.getcwd(), status, seconds, overhead, os.fsdecode(said)), record)
    if status:
        sys.stdout.buffer.write(said)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
