"""Real projects from Debian's source packages, and the compiler as the judge of them."""

import re
import resource
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

Value = TypeVar("Value")


class Package(NamedTuple):
    name: str
    folders: str  # Those that count, as patterns for the setting `include`.
    flags: str
    left_out: str = ""  # Files that need what is not installed, or another system.

    @property
    def settings(self) -> str:
        defines = [flag[2:] for flag in self.flags.split() if flag.startswith("-D")]
        left_out = self.left_out.split()
        return f"include = {self.folders.split()}\nexclude = {left_out}\ndefines = {defines}\n"


PACKAGES = {
    package.name: package
    for package in (
        Package(
            "leveldb",
            "/db/ /helpers/ /include/ /port/ /table/ /util/",
            "-I. -Iinclude -DLEVELDB_PLATFORM_POSIX",
            "*_test.c* testutil.* env_windows*",
        ),
        Package("yaml-cpp", "/src/ /include/ /util/", "-Iinclude -Isrc"),
        Package(
            "ninja-build",
            "/src/",
            "-Isrc",
            "*test.cc test.* *win32* *.in.cc getopt.* browse.cc msvc_helper*",
        ),
        Package("lua5.4", "/src/", "-Isrc -DLUA_USE_LINUX"),
        Package("libjsoncpp", "/src/lib_json/ /include/", "-Iinclude"),
        Package("re2", "/re2/ /util/", "-I.", "testing/ fuzzing/ test.* benchmark.* fuzz.* pcre.*"),
        Package("benchmark", "/src/ /include/", "-Iinclude -Isrc -DHAVE_STD_REGEX"),
        Package(
            "libuv1",
            "/src/unix/ /src/*.* /include/",
            "-Iinclude -Isrc -D_GNU_SOURCE",
            "aix* os390* sunos* *bsd* darwin* ibmi* haiku* hurd* qnx* cygwin* fsevents* kqueue*"
            " android* no-* posix-* random-getent* sysinfo* pthread-fixes* win.h",
        ),
    )
}


def fetch(package: Package, folder: Path) -> Path:
    """Needs a deb-src entry for apt. Nothing of the package is run."""
    folder.mkdir(parents=True, exist_ok=True)
    if not list(folder.glob(f"{package.name}_*.dsc")):
        line = ["apt-get", "source", "--download-only", "-qq", package.name]
        subprocess.run(line, cwd=folder, check=True, capture_output=True)
    code = folder / package.name
    if not code.exists():
        (description,) = folder.glob(f"{package.name}_*.dsc")
        line = ["dpkg-source", "--skip-patches", "-x", str(description), str(code)]
        subprocess.run(line, check=True, capture_output=True)
    return code


class Compiler(NamedTuple):
    code: Path
    flags: str

    def run(self, unit: str, *options: str) -> "subprocess.CompletedProcess[bytes]":
        is_c = unit.endswith(".c")
        strict = ["-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"]
        line = ["gcc", *strict] if is_c else ["g++", "-Werror=delete-incomplete"]
        line += [*self.flags.split(), *options, unit]
        return subprocess.run(line, cwd=self.code, capture_output=True)

    def bytes_of(self, unit: str) -> int:
        return len(b"".join(self.run(unit, "-E", "-P").stdout.split()))

    def error_in(self, unit: str) -> str | None:
        done = self.run(unit, "-fsyntax-only")
        lines = (
            line for line in done.stderr.decode(errors="replace").split("\n") if "error" in line
        )
        return next(lines, "it failed") if done.returncode else None

    def seconds_for(self, unit: str) -> float:
        """The CPU time of compiling it, at -O0. Only one may run at a time."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.run(unit, "-c", "-o", "/dev/null")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def edges_of(self, unit: str, files: set[str]) -> set[tuple[str, str]]:
        """As -H shows them, and those that it hides because a guard skips the file: see -dI."""
        folders = [flag[2:] for flag in self.flags.split() if flag.startswith("-I")]
        found, current = set(), unit
        for line in self.run(unit, "-E", "-dI").stdout.decode(errors="replace").split("\n"):
            if marker := re.match(r'# \d+ "(.*)"', line):
                current = self._relative(marker[1])
            elif current in files and (include := re.match(r'#include ([<"])(.*)[>"]', line)):
                beside = [str(Path(current).parent)] if include[1] == '"' else []
                paths = (self._relative(f"{folder}/{include[2]}") for folder in (*beside, *folders))
                if target := next((path for path in paths if path in files), None):
                    found.add((current, target))
        return found

    def _relative(self, path: str) -> str:
        return str((self.code / path).resolve()).removeprefix(f"{self.code.resolve()}/")


def for_each(work: Callable[[str], Value], units: Iterable[str]) -> dict[str, Value]:
    names = list(units)
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(names, pool.map(work, names), strict=True))
