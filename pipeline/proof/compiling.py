"""Running one of the build's commands in the scratch copy, with its outputs sent elsewhere."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.builds.compile_commands import Command
from doxtrend.pipeline.builds.options import CLANG, MSVC, absolute, is_launcher
from doxtrend.pipeline.cpp.lexing import WHITE_SPACE
from doxtrend.pipeline.model.languages import is_precompiled_header
from doxtrend.pipeline.proof.scratch import Scratch

# These flags write files, or make an object that is no machine code.
_DROPPED_WITH_A_VALUE = ("-o", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics", "-dumpdir")
_DROPPED = re.compile(
    r"-c|-S|-M|-MM?D?|-M[PG]|-M[FTQJ].+|-o(?!bj).+|--output=.*|-Wp,-MM?D,.*|--?save-temps.*|-gsplit-dwarf.*"
    r"|-ftime-trace.*|-flto.*|-fwhole-program-vtables|-emit-llvm|--coverage|-ftest-coverage"
    r"|-fprofile-(?:arcs|generate.*|instr-generate.*)|-fcoverage-mapping|-fdump-.*|-fopt-info.*"
    r"|-fsave-optimization-record.*|-foptimization-record-file=.*|-f(?:diagnostics-color|color-diag).*"
    r"|-fmodules-cache-path=.*|-Winvalid-pch"
)
_FOR_EQUAL_OBJECTS = (
    *("-g0", "-ffunction-sections", "-fdata-sections", "-frandom-seed=0"),
    *("-Wno-builtin-macro-redefined", '-D__DATE__="Jan  1 2000"', '-D__TIME__="00:00:00"'),
    '-D__TIMESTAMP__="Sat Jan  1 00:00:00 2000"',
    # libstdc++ puts an object into each unit that has <iostream>. This makes it a mere pointer.
    "-D__ioinit=*__ioinit __attribute__((unused))",
)
_FORCED = re.compile(r"--?include(?!-)=?(.*)")
_LINE_MARKER = re.compile(rb'^# \d+ "((?:[^"\\\n]|\\.)*)".*', re.MULTILINE)
_ESCAPE = re.compile(rb"\\([0-7]{3}|.)")


class Outcome(NamedTuple):
    error: str | None  # This is the compiler's first error.
    seconds: float  # It is CPU time.
    output: bytes


class Reading(NamedTuple):
    error: str | None
    bytes: int
    files: frozenset[str]  # These have their names in the checkout.


class Compilation:
    def __init__(
        self, command: Command, scratch: Scratch, *, without_precompiled: bool = False
    ) -> None:
        self.command, self._scratch = command, scratch
        self._folder = scratch.working_folder(command)
        self.file = Path(scratch.moved(command.file))
        self.name = scratch.name_of(self.file) or command.file
        words = list(command.arguments)
        # A launcher such as ccache would write to its cache, and would falsify the times.
        self._environment = os.environ | {"CCACHE_DISABLE": "1", "LC_ALL": "C"}
        while len(words) > 1 and is_launcher(words[0]):
            name, equals, value = words.pop(0).partition("=")
            self._environment |= {name: value} if equals else {}
        self._compiler = absolute(command.directory, words[0]) if "/" in words[0] else words[0]
        flags = _without_outputs(words[1:], command.options.forced)
        own = (word for word in flags if absolute(command.directory, word) != command.file)
        self.flags = tuple(map(scratch.moved, own))
        if without_precompiled:
            self.flags = tuple(_without_forced(self.flags, is_precompiled_header))

    def compile(self, *first: str) -> Outcome:
        return self._run(*first, *self.flags, *_FOR_EQUAL_OBJECTS, "-c", str(self.file))

    def precompile(self, header: Path) -> Outcome:
        """Puts the result beside the header, where `-include` finds it."""
        language = "c++-header" if self.command.options.is_cpp else "c-header"
        is_clang = self.command.options.compiler == CLANG and self.command.options.is_cpp
        flags = (*self.flags, *_FOR_EQUAL_OBJECTS, *["-fpch-instantiate-templates"] * is_clang)
        outcome = self._run(*flags, "-x", language, str(header))
        Path(f"{header}.gch").write_bytes(outcome.output)
        return outcome._replace(output=b"")

    def read(self) -> Reading:
        """Preprocesses the unit."""
        error, _, text = self._run(*self.flags, "-w", "-E", str(self.file))
        spelled = (_ESCAPE.sub(_unescaped, name) for name in set(_LINE_MARKER.findall(text)))
        files = [self._folder / os.fsdecode(name) for name in spelled if name[-1:] not in b"/>"]
        if outside := next(filter(self._scratch.is_in_the_checkout, files), None):
            error = error or f"it reads {outside} by a path that leads out of the scratch copy"
        size = len(_LINE_MARKER.sub(b"", text).translate(None, WHITE_SPACE))
        return Reading(error, size, frozenset(filter(None, map(self._scratch.name_of, files))))

    def compile_alone(self, header: str) -> Outcome:
        """Compiles a header of the checkout with this unit's flags, less its forced includes."""
        language = "c++" if self.command.options.is_cpp else "c"
        words = _without_forced(self.flags, lambda _: True)
        alone = ("-include", f"{self._scratch.root}/{header}", "-x", language, os.devnull)
        return self._run(*words, "-w", "-fsyntax-only", *alone)

    def _run(self, *arguments: str) -> Outcome:
        if self.command.options.compiler == MSVC:
            return Outcome("only the flags of gcc and clang are known", 0, b"")
        with tempfile.TemporaryDirectory(dir=self._scratch.folder) as place:
            output, messages = Path(place, "output"), Path(place, "messages")
            try:
                with messages.open("wb") as log:
                    process = subprocess.Popen(
                        [self._compiler, *arguments, "-o", str(output)],
                        cwd=self._folder,
                        env=self._environment | {"TMPDIR": place},
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                    )
            except OSError as problem:
                return Outcome(f"cannot run {self._compiler}: {problem.strerror}", 0, b"")
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            error = self._first_error(messages, process.returncode) if status else None
            made = output.read_bytes() if output.exists() else b""
        return Outcome(error, usage.ru_utime + usage.ru_stime, made)

    def _first_error(self, messages: Path, status: int) -> str:
        lines = messages.read_text(errors="replace").splitlines()
        first = next((line for line in lines if "error:" in line), "".join(lines[:1]))
        return first.replace(f"{self._scratch.root}/", "") or f"the compiler ended with {status}"


def _without_outputs(words: list[str], forced: tuple[str, ...]) -> Iterator[str]:
    """A precompiled header goes too, and the header that it was made from is read instead."""
    rest = iter(words)
    for word in rest:
        if word == "-Xclang":
            if (inner := next(rest, "")) == "-include-pch":
                next(rest, "")
                yield from _header_of(next(rest, ""), forced)
            else:
                yield from (word, inner)
        elif word == "-include-pch":
            yield from _header_of(next(rest, ""), forced)
        elif word in _DROPPED_WITH_A_VALUE:
            next(rest, "")
        elif not _DROPPED.fullmatch(word):
            yield word


def _without_forced(flags: Sequence[str], is_unwanted: Callable[[str], bool]) -> Iterator[str]:
    """Drops each `-include` of an unwanted header, in any of its spellings."""
    start = 0
    while start < len(flags):
        joined = _FORCED.fullmatch(flags[start])
        is_passed_on = flags[start : start + 2] == ("-Xclang", "-include")
        end = start + (4 if is_passed_on else 2 if joined and not joined[1] else 1)
        words = flags[start:end]
        if not (joined or is_passed_on) or not is_unwanted((joined and joined[1]) or words[-1]):
            yield from words
        start = end


def _header_of(precompiled: str, forced: tuple[str, ...]) -> tuple[str, ...]:
    header = precompiled.rpartition(".")[0]
    return () if header in forced else ("-include", header)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8) % 256]) if escape[1].isdigit() else escape[1]
