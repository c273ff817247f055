"""One run of the preprocessor over all externals, and more only for those that it refuses."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.tokens import Definition
from doxtrend.pipeline.cpp.words import C_HEADERS, CPP, STANDARD_HEADERS
from doxtrend.pipeline.ingest.source.compiler.running import (
    Compiler,
    Output,
    RefusedError,
    first_error,
)

_PLAIN_NAME = re.compile(r"/?[\w+.@ -]+(?:/[\w+.@ -]+)*")
# A library may include what a macro names, and the code must not make that any file it likes.
_LEADS_ELSEWHERE = re.compile(r'[<"]/|\.\./|\n|\\$')
_LINE_OF_THE_TEXT = re.compile(r"<stdin>:(\d+)")
_IS_AN_ERROR = re.compile(r"\S.*?:\d+(?::\d+)?: (?:fatal )?error")
# These define everyday words as macros, or give others a part of themselves.
_LAST_OF_C = ("stdarg.h", "stddef.h", "complex.h", "tgmath.h", "iso646.h", "stdnoreturn.h")

Macros = tuple[tuple[str, Definition | None], ...]


class Probe(NamedTuple):
    """A question about externals. Its answer depends on nothing else but the installed files."""

    compiler: Compiler
    language: str
    folders: tuple[str, ...]  # The compiler searches these with its flags.
    macros: Macros
    externals: tuple[str, ...]  # The standard headers are asked for besides.

    @property
    def definitions(self) -> list[str]:
        """Writes the macros as lines of the input, so that none can act as a flag."""
        lines = []
        for name, text in self.macros:
            if name.isidentifier() and not _LEADS_ELSEWHERE.search(text or ""):
                lines += [f"#undef {name}", *([] if text is None else [f"#define {name}{text}"])]
        return lines


class Probed(NamedTuple):
    output: bytes
    failures: dict[str, str]  # Each external that has no answer has the reason.


def is_installed(name: str, folders: Iterable[str]) -> bool:
    if not _PLAIN_NAME.fullmatch(name) or ".." in name.split("/"):
        return False
    if name.startswith("/"):
        return any(name.startswith(f"{folder}/") for folder in folders) and posixpath.isfile(name)
    return any(posixpath.isfile(posixpath.join(folder, name)) for folder in folders)


def run_probe(probe: Probe) -> Probed:
    """Runs a probe. The standard headers come first, so that no library changes their size."""
    standard = sorted(STANDARD_HEADERS if probe.language == CPP else C_HEADERS)
    standard.sort(key=lambda name: name in _LAST_OF_C)
    others = [name for name in probe.externals if name not in STANDARD_HEADERS]
    failures = {
        name: "it is in no folder that the compiler searches"
        for name in (*standard, *others)
        if not is_installed(name, probe.folders)
    }
    moved: list[str] = []
    while True:
        names = [n for n in dict.fromkeys((*standard, *moved, *others)) if n not in failures]
        lines = [*probe.definitions, *(f"#include <{name}>" for name in names), ""]
        output = probe.compiler.preprocess("\n".join(lines), probe.language, "-dI", "-dD")
        errors = _errors_in(output, [None] * len(probe.definitions) + names)
        if not output.is_whole and not errors:
            raise RefusedError(first_error(output.messages))
        # A header may refuse to follow another, as glew.h does after gl.h. It gets one more try.
        later = [n for n in errors if n not in moved and n in others[1:] and output.is_whole]
        failures |= {name: why for name, why in errors.items() if name not in later}
        moved += later
        if output.is_whole and not later:
            return Probed(output.text, failures)


def _errors_in(output: Output, names: Sequence[str | None]) -> dict[str, str]:
    """Maps each external that failed to its error. `names` has the external on each line."""
    errors: dict[str, str] = {}
    name = None
    for message in output.messages.splitlines():
        if line := _LINE_OF_THE_TEXT.search(message):
            name = names[int(line[1]) - 1] if int(line[1]) <= len(names) else None
        if name and _IS_AN_ERROR.match(message):
            errors.setdefault(name, first_error(message))
    return errors
