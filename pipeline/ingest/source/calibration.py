"""Making a profile by preprocessing each external alone with a real compiler."""

import re
import shlex
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.cpp.dialects import CPP, DIALECT_FLAGS
from doxtrend.pipeline.cpp.lexing import WHITE_SPACE
from doxtrend.pipeline.cpp.standard_headers import C_HEADERS, CPP_HEADERS
from doxtrend.pipeline.ingest.source.builds.compile_commands import read_compile_commands
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.weights.profile import Language, Profile

_LINE_MARKER = re.compile(rb'# (\d+) "(.*)"[ \d]*')
_PLAIN_NAME = re.compile(r"[\w+.@ -]+(?:/[\w+.@ -]+)*")
_ERROR_IN_CODE = re.compile(r"^\S.*?:\d+(?::\d+)?: ", re.MULTILINE)
_DIED = re.compile("terminated program|internal compiler error|unable to execute|out of memory")
_LAST_LINE = "#pragma doxtrend_end"  # It passes through, and so shows that the output is whole.
_IN_EVERY_COMPILER = "#include <stddef.h>\n"  # One that refuses this has lost its own files.
_SECONDS = 300
_NEWER_STANDARD = "-std=gnu++2b"

Lines = dict[tuple[bytes, int], int]  # The bytes of each line, by its file and number.


class RejectedError(Exception):
    """The compiler works, and finds an error in the code. The message has its words."""


class Compiler(NamedTuple):
    command: list[str]
    flags: list[str]

    @classmethod
    def of(cls, command: str, flags: Sequence[str], build: Path | None = None) -> "Compiler":
        """`build` is a compile_commands.json, whose flags come first."""
        return cls(shlex.split(command), [*(_flags_of(build) if build else ()), *flags])

    def version(self) -> str:
        try:
            done = subprocess.run([*self.command, "--version"], capture_output=True, check=True)
        except (OSError, IndexError, subprocess.CalledProcessError):
            raise UsageError(
                f"Cannot run the compiler {shlex.join(self.command)}. Name g++ or clang++ with"
                " --compiler."
            ) from None
        return done.stdout.decode(errors="replace").partition("\n")[0]

    def preprocess(self, text: str, language: str, *more: str) -> bytes:
        """Raises RejectedError for an error in the text, and DoxtrendError for any other."""
        is_cpp = language == CPP
        flags = [f for f in self.flags if not f.startswith("-std=") or ("++" in f) == is_cpp]
        flags = [f for f in flags if is_cpp or not f.startswith("-stdlib=")]
        line = [*self.command, "-x", "c++" if is_cpp else "c", "-E", "-w"]
        line += [*DIALECT_FLAGS.get(language, []), *flags, *more, "-"]
        given = f"{text}{_LAST_LINE}\n".encode()
        try:
            done = subprocess.run(line, input=given, capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise DoxtrendError(f"the compiler did not end within {_SECONDS} s") from None
        output, last_line, _ = done.stdout.rpartition(_LAST_LINE.encode())
        if not done.returncode and last_line:
            return output
        messages = done.stderr.decode(errors="replace")
        first = next((line for line in messages.splitlines() if "error" in line), messages.strip())
        words = (first.partition("error: ")[2] or first).partition("\n")[0]
        if done.returncode == 1 and _ERROR_IN_CODE.search(messages) and not _DIED.search(messages):
            raise RejectedError(words)
        how = f"signal {-done.returncode}" if done.returncode < 0 else f"status {done.returncode}"
        raise DoxtrendError(words or f"the compiler ended with {how} before its output did")


class Calibration(NamedTuple):
    profile: Profile
    failures: dict[str, str]  # The compiler's words, for each external that it cannot weigh.


def calibrate(
    compiler: Compiler,
    externals: Iterable[str],
    cores: int,
    on_progress: Callable[[int, int], object] = lambda *_: None,
) -> Calibration:
    """The standard headers are always weighed, since a later release may include any."""
    version, names = compiler.version(), set(externals)
    try:
        compiler.preprocess("", CPP)
    except (DoxtrendError, RejectedError) as error:
        raise UsageError(f"The compiler does not take these flags: {error}.") from None
    wanted = [(CPP, name) for name in sorted(names | C_HEADERS | CPP_HEADERS)]
    wanted += product(DIALECT_FLAGS, sorted((names | C_HEADERS) - CPP_HEADERS))
    found = {language: _Parts() for language in (*DIALECT_FLAGS, CPP)}
    failures: dict[str, str] = {}
    pool = ThreadPoolExecutor(cores)
    try:
        outcomes = pool.map(lambda job: _weigh(compiler, *job), wanted)
        for done, ((language, name), outcome) in enumerate(zip(wanted, outcomes, strict=True), 1):
            if isinstance(outcome, str):
                failures.setdefault(name, outcome)
            else:
                found[language].add(name, outcome)
            on_progress(done, len(wanted))
        compiler.preprocess(_IN_EVERY_COMPILER, CPP)
    except (DoxtrendError, RejectedError, OSError) as error:
        raise DoxtrendError(f"The compiler failed, so nothing was weighed: {error}.") from None
    finally:
        pool.shutdown(cancel_futures=True)
    profile = Profile(compiler=version, languages={k: v.language() for k, v in found.items()})
    return Calibration(
        profile, {n: why for n, why in failures.items() if n in names and not profile.knows(n)}
    )


def _flags_of(path: Path) -> list[str]:
    """Every folder that some unit searches, and the macros and standard that most units have."""
    units = [command.options for command in read_compile_commands(path)]
    standards = Counter(filter(None, (unit.standard for unit in units))).most_common()
    commonest = {"++" in standard: standard for standard, _ in reversed(standards)}
    folders = dict.fromkeys(f for unit in units for f in (*unit.quote_folders, *unit.folders))
    macros = Counter(macro for unit in units for macro in dict(unit.macros).items())
    return [
        *(f"-std={standard}" for standard in commonest.values()),
        *(f"-I{folder}" for folder in folders),
        *(
            f"-U{name}" if text is None else f"-D{name}{text.replace(' ', '=', 1)}"
            for (name, text), count in macros.items()
            if 2 * count >= len(units)
        ),
    ]


def _weigh(compiler: Compiler, language: str, name: str) -> Lines | str:
    if not _PLAIN_NAME.fullmatch(name) or ".." in name.split("/"):
        return "its name is no plain relative path"
    text = f"#include <{name}>\n"
    try:
        lines = _lines(compiler.preprocess(text, language))
    except RejectedError as error:
        lines, reason = None, str(error)
    # A header such as <ranges> is empty or refused under an older standard.
    is_newer = name in CPP_HEADERS and name not in ("version", "ciso646") and not lines
    if is_newer and not any(flag.startswith("-std=") for flag in compiler.flags):
        try:
            return _lines(compiler.preprocess(text, language, _NEWER_STANDARD))
        except RejectedError as error:
            return str(error)
    return reason if lines is None else lines


def _lines(output: bytes) -> Lines:
    lines: Lines = Counter()
    file, number = b"", 0
    for line in output.split(b"\n"):
        if marker := line.startswith(b"# ") and _LINE_MARKER.fullmatch(line):
            file, number = marker[2], int(marker[1])
            continue
        if size := len(line.translate(None, WHITE_SPACE)):
            lines[file, number] += size
        number += 1
    return lines


class _Parts:
    """Lines, and not files, since a system file gives each includer only what that asks for."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._bringers: dict[tuple[bytes, int], int] = defaultdict(int)
        self._sizes: Lines = {}

    def add(self, name: str, lines: Lines) -> None:
        bit = 1 << len(self._names)
        self._names.append(name)
        for line, size in lines.items():
            self._bringers[line] |= bit
            self._sizes.setdefault(line, size)

    def language(self) -> Language:
        sizes: Counter[int] = Counter()
        for line, bringers in self._bringers.items():
            sizes[bringers] += self._sizes[line]
        parts = sorted(sizes)
        externals = {
            name: f"{sum(1 << n for n, part in enumerate(parts) if part >> place & 1):x}"
            for place, name in enumerate(self._names)
        }
        return Language(parts=[sizes[part] for part in parts], externals=externals)
