"""A build folder that CMake has configured: its cache, and the flags that it has generated."""

import os
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from doxtrend.pipeline.system.errors import UsageError

_ENTRY = re.compile(r'^(?:"([^"\n]+)"|([^#/"\n][^:\n]*)):(\w+)=(.*)$', re.MULTILINE)
_OLDEST_CMAKE = (3, 20)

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


class Entry(NamedTuple):
    type: str
    value: str


class Configured(NamedTuple):
    source: Path
    build: Path
    cmake: str
    entries: dict[str, Entry]

    def value(self, name: str) -> str:
        return self.entries[name].value if name in self.entries else ""

    @property
    def generator(self) -> str:
        return self.value("CMAKE_GENERATOR")

    @property
    def include_of_the_project(self) -> str:
        """CMake includes the file in this variable at the top project, and at no other."""
        return f"CMAKE_PROJECT_{self.value('CMAKE_PROJECT_NAME')}_INCLUDE"

    @property
    def ctest(self) -> str:
        return self.value("CMAKE_CTEST_COMMAND") or "ctest"

    @property
    def configuration(self) -> str:
        """The build type. Of several, it is the one that is built by default."""
        if not self.generator.endswith("Multi-Config"):
            return self.value("CMAKE_BUILD_TYPE")
        first = self.value("CMAKE_CONFIGURATION_TYPES").split(";")[0]
        return self.value("CMAKE_DEFAULT_BUILD_TYPE") or first


def read_configured(folder: Path) -> Configured:
    if not (cache := folder / "CMakeCache.txt").is_file():
        raise UsageError(
            f"{folder} is no build folder of CMake: it has no CMakeCache.txt. Make one with"
            " `cmake -S . -B build`. For Meson or make, `doxtrend unity` says what to compile"
            " together."
        )
    text = cache.read_text(encoding="utf-8", errors="surrogateescape")
    entries = {a or b: Entry(kind, _unquoted(value)) for a, b, kind, value in _ENTRY.findall(text)}

    def value(name: str) -> str:
        if name not in entries:
            raise UsageError(f"{cache} lacks {name}. Run CMake in {folder} again.")
        return entries[name].value

    source, build = Path(value("CMAKE_HOME_DIRECTORY")), Path(value("CMAKE_CACHEFILE_DIR"))
    found = Configured(source, build, value("CMAKE_COMMAND"), entries)
    version = tuple(int(value(f"CMAKE_CACHE_{part}_VERSION")) for part in ("MAJOR", "MINOR"))
    if not (source / "CMakeLists.txt").is_file():
        raise UsageError(f"{folder} was configured for {source}, which has no CMakeLists.txt now.")
    if source.resolve() == build.resolve():
        raise UsageError(f"{folder} is built among its sources. Configure a folder of its own.")
    if version < _OLDEST_CMAKE or not shutil.which(found.cmake):
        raise UsageError(f"The plan needs CMake 3.20 or later, and {found.cmake} is not that.")
    if not found.generator.startswith(("Ninja", "Unix Makefiles")):
        raise UsageError(f"{folder} is for {found.generator}. Configure one for Ninja or make.")
    return found


def _unquoted(value: str) -> str:
    """Removes the quotes that CMake puts around a value that ends in a space."""
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] == "'" else value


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
