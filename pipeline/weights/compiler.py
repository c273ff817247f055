"""Making a profile by preprocessing each external alone with a real compiler."""

import re
import shlex
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple

from doxtrend.pipeline.cpp.lexing import WHITE_SPACE
from doxtrend.pipeline.cpp.standard_headers import C_HEADERS, CPP_HEADERS
from doxtrend.pipeline.errors import DoxtrendError, UsageError
from doxtrend.pipeline.weights.dialects import DIALECT_FLAGS
from doxtrend.pipeline.weights.profile import CPP, Language, Profile

_LINE_MARKER = re.compile(rb'# (\d+) "(.*)"[ \d]*')
_PLAIN_NAME = re.compile(r"[\w+.@ -]+(?:/[\w+.@ -]+)*")
_SECONDS = 300
_NEWER_STANDARD = "-std=gnu++2b"

Lines = dict[tuple[bytes, int], int]  # The bytes of each line, by its file and number.


class Compiler(NamedTuple):
    command: list[str]
    flags: list[str]

    @classmethod
    def of(cls, command: str, flags: Sequence[str]) -> "Compiler":
        return cls(shlex.split(command), list(flags))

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
        """Raises DoxtrendError with the compiler's first error."""
        is_cpp = language == CPP
        flags = [f for f in self.flags if not f.startswith("-std=") or ("++" in f) == is_cpp]
        flags = [f for f in flags if is_cpp or not f.startswith("-stdlib=")]
        line = [*self.command, "-x", "c++" if is_cpp else "c", "-E", "-w"]
        line += [*DIALECT_FLAGS.get(language, []), *flags, *more, "-"]
        try:
            done = subprocess.run(line, input=text.encode(), capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise DoxtrendError(f"the compiler did not end within {_SECONDS} s") from None
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines() or ["it failed"]
            first = next((line for line in lines if "error" in line), lines[0])
            raise DoxtrendError(first.partition("error: ")[2] or first)
        return done.stdout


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
    except DoxtrendError as error:
        raise UsageError(f"The compiler does not take these flags: {error}.") from None
    wanted = [(CPP, name) for name in sorted(names | C_HEADERS | CPP_HEADERS)]
    wanted += product(DIALECT_FLAGS, sorted((names | C_HEADERS) - CPP_HEADERS))
    found = {language: _Parts() for language in (*DIALECT_FLAGS, CPP)}
    failures: dict[str, str] = {}
    with ThreadPoolExecutor(cores) as pool:
        outcomes = pool.map(lambda job: _weigh(compiler, *job), wanted)
        for done, ((language, name), outcome) in enumerate(zip(wanted, outcomes, strict=True), 1):
            if isinstance(outcome, str):
                failures.setdefault(name, outcome)
            else:
                found[language].add(name, outcome)
            on_progress(done, len(wanted))
    profile = Profile(compiler=version, languages={k: v.language() for k, v in found.items()})
    return Calibration(
        profile, {n: why for n, why in failures.items() if n in names and not profile.knows(n)}
    )


def _weigh(compiler: Compiler, language: str, name: str) -> Lines | str:
    if not _PLAIN_NAME.fullmatch(name) or ".." in name.split("/"):
        return "its name is no plain relative path"
    text = f"#include <{name}>\n"
    try:
        lines = _lines(compiler.preprocess(text, language))
    except DoxtrendError as error:
        lines, reason = None, str(error)
    # A header such as <ranges> is empty or refused under an older standard.
    is_newer = name in CPP_HEADERS and name not in ("version", "ciso646") and not lines
    if is_newer and not any(flag.startswith("-std=") for flag in compiler.flags):
        try:
            return _lines(compiler.preprocess(text, language, _NEWER_STANDARD))
        except DoxtrendError as error:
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
