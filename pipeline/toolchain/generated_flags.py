"""The flags that CMake has written for Ninja or make, by which two build folders are compared."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rapidfuzz.fuzz import ratio

_FILES = ("build.ninja", "impl-*.ninja", "flags.make", "link.txt")
_OF_COMPILING = re.compile(r"^(?:  |C_|CXX_)(?:DEFINES|INCLUDES|FLAGS) = (.*)", re.MULTILINE)
_OF_LINKING = re.compile(r"^  LINK_LIBRARIES = (.*)", re.MULTILINE)
_LIBRARY = re.compile(r"-[lL].+|/.*[.](?:a|so[.\d]*)")
# A plan adds the first of these, and takes away those that look for modules.
_OF_A_PLAN = re.compile(
    r"-Winvalid-pch|-x|c(?:\+\+)?-header|-Xclang|-include(?:-pch)?|-emit-pch|-f(?:no-)?pch-.*"
    r"|.*cmake_pch.*|-fmodule.*|-fdeps-.*|-MD|c\+\+|\$DYNDEP.*|@.*modmap"
)
_CHANGING_DAILY = re.compile(r'(?<==).*"[^"]*\d.*')  # A date or a commit, as a macro's value.


def flag_only_in(trial: Path, own: Path, shown: Callable[[str], str]) -> str | None:
    """Says how the flags of a trial differ from those of the user's own build, if they do."""
    theirs = _flag_sets(own, shown)
    for flags in sorted(_flag_sets(trial, shown) - theirs, key=sorted):
        nearest = max(theirs, key=partial(_likeness, flags), default=frozenset())
        has, lacks = (" ".join(sorted(some)[:5]) for some in (flags - nearest, nearest - flags))
        return " and ".join(filter(None, [has and f"has {has}", lacks and f"lacks {lacks}"]))
    return None


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return ratio(" ".join(sorted(one)), " ".join(sorted(other)))


def _flag_sets(build: Path, shown: Callable[[str], str]) -> set[frozenset[str]]:
    found = set()
    for file in (file for pattern in _FILES for file in build.rglob(pattern)):
        home = next(above for above in file.parents if (above / "CMakeCache.txt").exists())
        if home != build:  # An external project has a build of its own inside this one.
            continue
        text = shown(os.fsdecode(file.read_bytes()))
        for line in _OF_COMPILING.findall(text):
            words = (word.strip('"') for word in line.split() if not _OF_A_PLAN.fullmatch(word))
            found.add(frozenset(_CHANGING_DAILY.sub("", word) for word in words))
        for line in [text] if file.name == "link.txt" else _OF_LINKING.findall(text):
            found.add(frozenset(filter(_LIBRARY.fullmatch, line.split())))
    return found - {frozenset()}
