"""Compiling sources to assembly with the build's own commands, alone or as the plan has them."""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.proof.processes import Processes
from doxtrend.pipeline.cpp.preprocessor.options import CLANG
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command
from doxtrend.pipeline.ingest.source.builds.flags import split_command
from doxtrend.pipeline.ingest.source.builds.options import absolute

# With these flags, the code of a function does not depend on what else its unit defines.
_FOR_COMPARING = (
    *("-O0", "-g0", "-fno-lto", "-fdiagnostics-color=never"),
    *("-fPIC", "-fvisibility=default", "-fsemantic-interposition"),
    *("-fno-sanitize=all", "-frandom-seed=0", "-Wno-error", "-U_FORTIFY_SOURCE"),
    *(
        "-Wno-builtin-macro-redefined",
        '-D__DATE__="Jan  1 2000"',
        '-D__TIME__="00:00:00"',
        '-D__TIMESTAMP__="Sat Jan  1 00:00:00 2000"',
    ),
)
# A compiler drops the code for exceptions once it has seen that a callee cannot throw. So gcc is
# told that anything may throw, and clang, which has no such flag, that nothing does.
_OF_GCC = ("-fnon-call-exceptions",)
_OF_CLANG = ("-fignore-exceptions", "-fno-verbose-asm", "-fno-addrsig")
_NOT_FOR_COMPARING = re.compile(
    r"--coverage|-fprofile-.*|-ftest-coverage|-ftime-trace.*|-save-temps.*"
)


def may_catch(file: Path) -> bool:
    """With clang, the code of a `catch` block is not in the assembly."""
    return not file.is_file() or bool(re.search(rb"\bcatch\s*\(", file.read_bytes()))


class Compiled(NamedTuple):
    messages: str | None  # These are there only if it has failed.
    seconds: float  # It is CPU time.
    assembly: str = ""
    warnings: str = ""  # These are there only if the build would take them for errors.


class Compiler:
    def __init__(self, scratch: Path, processes: Processes, environment: dict[str, str]) -> None:
        self._scratch, self._processes = scratch, processes
        self._environment = environment | {"LC_ALL": "C"}

    def compile(self, commands: list[Command], header: Path | None) -> Compiled:
        """Several sources get the flags of the first, and one file that includes them all."""
        first, using = commands[0], ("-include", str(header)) if header else ()
        if len(commands) == 1:
            return self._run(first, *using, "-S", first.file)
        suffix = ".cxx" if first.options.is_cpp else ".c"
        with tempfile.NamedTemporaryFile(suffix=suffix, dir=self._scratch) as group:
            group.write(os.fsencode("".join(f'#include "{one.file}"\n' for one in commands)))
            group.flush()
            return self._run(first, *using, "-S", group.name)

    def precompile(self, command: Command, header: Path) -> Compiled:
        """A compiler that is told to include the header finds the result beside it."""
        language = "c++-header" if command.options.is_cpp else "c-header"
        return self._run(command, "-x", language, str(header), output=Path(f"{header}.gch"))

    def _run(self, command: Command, *arguments: str, output: Path | None = None) -> Compiled:
        _, compiler, flags = split_command(command)
        program = absolute(command.directory, compiler) if "/" in compiler else compiler
        own = _OF_CLANG if command.options.compiler == CLANG else _OF_GCC
        kept = [flag for flag in flags if not _NOT_FOR_COMPARING.fullmatch(flag)]
        is_strict = any(flag.startswith("-Werror") for flag in flags) and not output
        quiet = () if is_strict else ("-w",)
        with self._processes.working(), tempfile.TemporaryDirectory(dir=self._scratch) as place:
            written, log = output or Path(place, "output"), Path(place, "log")
            line = [program, *kept, *_FOR_COMPARING, *own, *quiet, *arguments, "-o", str(written)]
            status, seconds = self._processes.run(
                line, Path(command.directory), self._environment, log
            )
            messages = log.read_text(errors="replace")
            if status:
                return Compiled(messages, seconds)
            assembly = "" if output else written.read_text(encoding="latin-1")
            return Compiled(None, seconds, assembly, messages if "-Werror" in flags else "")
