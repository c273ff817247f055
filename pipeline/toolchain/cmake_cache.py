"""A build folder that CMake has configured, as its cache describes it."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.system.errors import UsageError

_ENTRY = re.compile(r'^(?:"([^"\n]+)"|([^#/"\n][^:\n]*)):(\w+)=(.*)$', re.MULTILINE)
_OLDEST_CMAKE = (3, 20)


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
    """CMake quotes a value that ends in a space."""
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] == "'" else value
