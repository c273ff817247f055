"""Running a compiler's preprocessor on a text."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.options import MSVC, Options
from doxtrend.pipeline.cpp.words import CPP, DIALECT_FLAGS
from doxtrend.pipeline.ingest.source.builds.options import is_named_like_a_compiler
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError

_ERROR_IN_CODE = re.compile(r"^\S.*?:\d+(?::\d+)?: (?:fatal )?error", re.MULTILINE)
_DIED = re.compile("terminated program|internal compiler error|unable to execute|out of memory")
# One of these lines passes through, and so shows that the output is whole.
_LAST_LINES = "#define doxtrend_end\n#pragma doxtrend_end\n"
_LAST_LINE = re.compile(rb"#(?:define|pragma) doxtrend_end *")
_SECONDS = 300


class NotAskedError(Exception):
    """The message says why a compiler is not asked, as a clause."""


class RefusedError(DoxtrendError):
    """The compiler ends by itself without an answer, as it does for a flag that it lacks."""


class Output(NamedTuple):
    text: bytes
    messages: str
    has_errors: bool  # The compiler has found errors in the code.
    is_whole: bool  # After a missing header, it is not.


class Compiler(NamedTuple):
    command: tuple[str, ...]
    flags: tuple[str, ...]
    is_isolated: bool = False  # The compiler runs in an empty folder, so paths must be absolute.

    @classmethod
    def of(cls, command: str, flags: Sequence[str]) -> "Compiler":
        """Makes a compiler from a command that the user typed, which may run unchecked."""
        return cls(tuple(shlex.split(command)), tuple(flags))

    def version(self) -> str:
        try:
            done = subprocess.run([*self.command, "--version"], capture_output=True, check=True)
        except (OSError, IndexError, subprocess.CalledProcessError):
            raise UsageError(
                f"Cannot run the compiler {shlex.join(self.command)}. Name g++ or clang++ with"
                " --compiler."
            ) from None
        return done.stdout.decode(errors="replace").partition("\n")[0]

    def preprocess(self, text: str, language: str, *more: str) -> Output:
        """Raises RefusedError if the compiler refuses to start, and DoxtrendError if it dies."""
        is_cpp = language == CPP
        flags = [f for f in self.flags if not f.startswith("-std=") or ("++" in f) == is_cpp]
        flags = [f for f in flags if is_cpp or not f.startswith("-stdlib=")]
        line = [*self.command, "-x", "c++" if is_cpp else "c", "-E", "-w"]
        done = self._run([*line, *DIALECT_FLAGS.get(language, []), *flags, *more, "-"], text)
        output, last_lines = _LAST_LINE.subn(b"", done.stdout)
        messages = done.stderr.decode(errors="replace")
        has_died = done.returncode < 0 or bool(_DIED.search(messages))
        has_errors = done.returncode == 1 and bool(_ERROR_IN_CODE.search(messages))
        if not has_died and (has_errors or (last_lines and not done.returncode)):
            return Output(output, messages, has_errors, bool(last_lines))
        how = f"signal {-done.returncode}" if done.returncode < 0 else f"status {done.returncode}"
        words = first_error(messages) or f"the compiler ended with {how} before its output did"
        raise DoxtrendError(words) if has_died else RefusedError(words)

    def _run(self, line: list[str], text: str) -> subprocess.CompletedProcess[bytes]:
        given = (text + _LAST_LINES).encode(errors="replace")
        place = (
            tempfile.TemporaryDirectory(prefix="doxtrend-") if self.is_isolated else nullcontext()
        )
        try:
            with place as folder:
                return subprocess.run(
                    line,
                    input=given,
                    capture_output=True,
                    timeout=_SECONDS,
                    cwd=folder,
                    env=os.environ | {"LC_ALL": "C"},  # doxtrend parses its English messages.
                )
        except subprocess.TimeoutExpired:
            raise DoxtrendError(f"the compiler did not end within {_SECONDS} s") from None


def first_error(messages: str) -> str:
    lines = messages.splitlines()
    first = next((line for line in lines if "error" in line), "".join(lines[-1:]))
    return (first.partition("error: ")[2] or first).strip()[:200]


def program_to_ask(options: Options, untrusted: Collection[str]) -> str:
    """Returns the compiler's path, unless it may not be run. Nothing in `untrusted` ever is."""
    name = options.program or ""
    if options.compiler == MSVC or not is_named_like_a_compiler(name):
        raise NotAskedError(f"{name} is not named like gcc or clang")
    if "/" in name and name[0] != "/" and name[1] != ":":
        raise NotAskedError(f"{name} is a relative path, and so a part of the source or the build")
    if (found := shutil.which(name)) is None:
        raise NotAskedError(f"{name} is not installed here")
    # A link may lead into the source or the build, and one in there may lead to any program.
    path = Path(os.path.abspath(found))  # noqa: PTH100
    places = (*(folder.resolve() for folder in path.parents), path.resolve())
    if any(place.is_relative_to(Path(top).resolve()) for place in places for top in untrusted):
        raise NotAskedError(f"{name} lies in the source or the build")
    return str(path)
