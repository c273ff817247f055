"""Running one of the build's commands in the scratch copy, with its outputs sent elsewhere."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.lexing import WHITE_SPACE
from doxtrend.pipeline.cpp.preprocessor.options import CLANG, MSVC
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.ingest.source.builds.flags import split_command, without_forced
from doxtrend.pipeline.ingest.source.builds.options import absolute
from doxtrend.pipeline.toolchain.command_copy import CommandCopy
from doxtrend.pipeline.toolchain.launcher import FOR_EQUAL_OBJECTS
from doxtrend.pipeline.toolchain.sandbox import Sandbox

_FOR_EQUAL_OBJECTS = (
    *FOR_EQUAL_OBJECTS,
    "-g0",
    # libstdc++ puts an object into each unit that has <iostream>. This makes it a mere pointer,
    # so that the unit's other static initialisers can be compared.
    "-D__ioinit=*__ioinit __attribute__((used))",
)
# With these variables, a compiler writes to a file that no flag names.
_WRITES = re.compile(r"DEPENDENCIES_OUTPUT|SUNPRO_DEPENDENCIES|CC_(?:PRINT|LOG)_")
_LINE_MARKER = re.compile(rb'^# \d+ "((?:[^"\\\n]|\\.)*)".*', re.MULTILINE)
_ESCAPE = re.compile(rb"\\([0-7]{3}|.)")

# These flags write files beside the object, or make an object that is no machine code.
_DROPPED = re.compile(
    r"--?save-temps.*|-gsplit-dwarf.*|-ftime-trace.*|-flto.*|-fwhole-program-vtables|-emit-llvm"
    r"|--coverage|-ftest-coverage|-fprofile-(?:arcs|generate.*|instr-generate.*)|-fcoverage-mapping"
    r"|-fdump-.*|-fopt-info.*|-fsave-optimization-record.*|-foptimization-record-file=.*"
    r"|-f(?:diagnostics-color|color-diag).*|-fmodules-cache-path=.*"
)
# The value of these flags is only read, or is no path. Any other flag's may be written to.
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


class Compiled(NamedTuple):
    error: str | None  # This is the compiler's first error.
    seconds: float  # The seconds are CPU time.
    output: bytes


class Reading(NamedTuple):
    error: str | None
    bytes: int
    files: frozenset[str]  # These have their names in the checkout.


class ScratchCommand:
    def __init__(self, command: Command, copy: CommandCopy) -> None:
        self.command, self._copy, self._sandbox = command, copy, copy.sandbox
        self._folder = copy.sandbox.inside(command.directory)
        self.file = Path(copy.sandbox.moved(command.file))
        self.name = copy.name_of(self.file) or command.file
        launchers, compiler, flags = split_command(command)
        # A launcher such as ccache would write to its cache, and would falsify the times.
        assigned = dict(word.split("=", 1) for word in launchers if "=" in word)
        self._environment = {
            name: value
            for name, value in (os.environ | assigned).items()
            if not _WRITES.match(name)
        } | {"CCACHE_DISABLE": "1", "LC_ALL": "C"}
        self._compiler = absolute(command.directory, compiler) if "/" in compiler else compiler
        self.flags = tuple(flags_in(copy.sandbox, self._folder, flags))

    def compile(self, header: Path | None = None) -> Compiled:
        """Compiles the unit, with a precompiled `header` given as CMake would give it."""
        using: tuple[str, ...] = ("-Winvalid-pch", "-include", str(header)) if header else ()
        if header and self.command.options.compiler == CLANG:
            words = ("-include-pch", f"{header}.gch", "-include", str(header))
            using = tuple(word for one in words for word in ("-Xclang", one))
        return self._run(*self.flags, *using, *_FOR_EQUAL_OBJECTS, "-c", str(self.file))

    def precompile(self, header: Path) -> Compiled:
        """Compiles a header, and writes the precompiled header beside it."""
        options, empty = self.command.options, header.with_suffix(".empty")
        empty.touch()
        flags = [*self.flags, *_FOR_EQUAL_OBJECTS]
        if options.compiler == CLANG:
            flags += ["-Xclang", "-include", "-Xclang", str(header)]
            flags += ["-fpch-instantiate-templates"] if options.is_cpp else []
        else:
            flags += ["-include", str(header)]
        outcome = self._run(
            *flags, "-x", "c++-header" if options.is_cpp else "c-header", str(empty)
        )
        if not outcome.error:
            Path(f"{header}.gch").write_bytes(outcome.output)
        return outcome._replace(output=b"")

    def read(self) -> Reading:
        """Preprocesses the unit."""
        error, _, text = self._run(*self.flags, "-w", "-E", str(self.file))
        spelled = (_ESCAPE.sub(_unescaped, name) for name in set(_LINE_MARKER.findall(text)))
        files = [self._folder / os.fsdecode(name) for name in spelled if name[-1:] not in b"/>"]
        if outside := next(filter(self._copy.is_in_the_checkout, files), None):
            error = error or f"it reads {outside} by a path that leads out of the scratch copy"
        size = len(_LINE_MARKER.sub(b"", text).translate(None, WHITE_SPACE))
        return Reading(error, size, frozenset(filter(None, map(self._copy.name_of, files))))

    def preprocessed(self) -> bytes:
        return self._run(*self.flags, "-w", "-E", "-P", str(self.file)).output

    def compile_alone(self, header: str) -> Compiled:
        """Compiles a header of the checkout with this unit's flags, less its forced includes."""
        language = "c++" if self.command.options.is_cpp else "c"
        words = without_forced(self.flags, lambda _: True)
        alone = ("-include", f"{self._copy.root}/{header}", "-x", language, os.devnull)
        return self._run(*words, "-w", "-fsyntax-only", *alone)

    def _run(self, *arguments: str) -> Compiled:
        if self.command.options.compiler == MSVC:
            return Compiled("only the flags of gcc and clang are known", 0, b"")
        processes = self._sandbox.processes
        with processes.working(), tempfile.TemporaryDirectory(dir=self._sandbox.folder) as place:
            output, messages = Path(place, "output"), Path(place, "messages")
            line = [self._compiler, *arguments, "-o", str(output)]
            try:
                status, seconds = processes.run(
                    line, self._folder, self._environment | {"TMPDIR": place}, messages
                )
            except OSError as problem:
                return Compiled(f"cannot run {self._compiler}: {problem.strerror}", 0, b"")
            error = self._first_error(messages, status) if status else None
            return Compiled(error, seconds, output.read_bytes() if output.exists() else b"")

    def _first_error(self, messages: Path, status: int) -> str:
        lines = messages.read_text(errors="replace").splitlines()
        first = next((line for line in lines if "error:" in line), "".join(lines[:1]))
        return first.replace(f"{self._copy.root}/", "") or f"the compiler ended with {status}"


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8) % 256]) if escape[1].isdigit() else escape[1]


def flags_in(sandbox: Sandbox, folder: Path, flags: Sequence[str]) -> Iterator[str]:
    """Yields a command's flags for the scratch copy, so that it writes nothing outside it."""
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
