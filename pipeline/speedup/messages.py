"""What a compiler says, in words for people, and the source of a group that it is about."""

import re
import shutil
import subprocess
from collections.abc import Collection, Iterable
from itertools import islice

_ERROR = re.compile(r"^(.*?:\d+)(?::\d+)?: (?:fatal )?error: (.*)", re.MULTILINE)
_WARNING = re.compile(r"^(.*?:\d+)(?::\d+)?: warning: (.*)", re.MULTILINE)
_MOST_READ = 1000
_MANGLED = re.compile(r"\b_Z\w+")
_INNERMOST_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)<[^<>]*>|\[abi:\w+\]")


def with_plain_names(clause: str) -> str:
    """Where c++filt is installed, a symbol gets the name that it has in the code."""
    return _MANGLED.sub(_plain_name, clause) if shutil.which("c++filt") else clause


def _plain_name(symbol: re.Match[str]) -> str:
    line = ["c++filt", "-p", symbol[0]]
    name = subprocess.run(line, capture_output=True, text=True, check=False).stdout.strip()
    while _INNERMOST_ARGUMENTS.search(name):
        name = _INNERMOST_ARGUMENTS.sub("", name)
    return name or symbol[0]


def first_error(messages: str) -> str:
    found = _ERROR.search(messages)
    return found[2] if found else messages.strip().partition("\n")[0]


def places_of_warnings(messages: str) -> frozenset[str]:
    return frozenset(found[1] for found in _WARNING.finditer(messages))


def errors_in(messages: str, files: list[str]) -> dict[int, str]:
    """For the place of each of the files that the compiler was reading at an error, the first."""
    blamed = _blamed(_ERROR.finditer(messages), files)
    return blamed or {len(files) - 1: first_error(messages)}


def new_warnings_in(messages: str, files: list[str], known: Collection[str]) -> dict[int, str]:
    """It is like `errors_in`. The sources have the warnings at the `known` places alone too."""
    return _blamed((one for one in _WARNING.finditer(messages) if one[1] not in known), files)


def _blamed(findings: Iterable[re.Match[str]], files: list[str]) -> dict[int, str]:
    blamed: dict[int, str] = {}
    for found in islice(findings, _MOST_READ):
        places = [found.string.rfind(f"{file}:", 0, found.end()) for file in files]
        if max(places) >= 0:
            blamed.setdefault(places.index(max(places)), found[2])
    return blamed
