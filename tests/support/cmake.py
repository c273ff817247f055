"""Small CMake projects, which judge advice by being built and run."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from tests.support.harness import build, doxtrend, program, write_files


class CMakeProject:
    """The target `app` has each .cpp at the top. Eight of them are `common`, to be worth a header."""

    def __init__(
        self, folder, files, common="", cmake="", compiler="g++", top=".", options=(), tool=None
    ):
        self.code, self.out, self.home = folder / "code", folder / "out", folder / "home"
        self.top, self._compiler = self.code / top, compiler
        self.plan, self._options = folder / "doxtrend.cmake", options
        self.cmake = tool or program("cmake")
        fillers = {f"{top}/u{n}.cpp": f"{common}\nint u{n}() {{ return 0; }}\n" for n in range(8)}
        write_files(self.code, fillers | files)
        sources = " ".join(f'"{path.name}"' for path in sorted(self.top.glob("*.cpp")))
        self._lists = (
            "cmake_minimum_required(VERSION 3.18)\nproject(p C CXX)\nset(CMAKE_CXX_STANDARD 17)\n"
            f"add_executable(app {sources})\n{cmake}\n"
        )
        self.configure("")

    def configure(self, pasted):
        write_files(self.top, {"CMakeLists.txt": self._lists + pasted})
        options = [
            *("-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={program('ninja')}"),
            *("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_CXX_COMPILER={program(self._compiler)}"),
        ]  # fmt: skip
        succeeds([self.cmake, "-S", self.top, "-B", self.out, *options, *self._options])

    def read(self, *, with_commands=True):
        options = {"compile_commands": str(self.out)} if with_commands else {}
        assert build(self.home, self.code, from_source=True, **options).errors == []
        return self

    def advice(self, *flags):
        answer = doxtrend(self.home, "precompile", "--format", "cmake", *flags)
        assert answer.status == 0, answer.err
        return answer

    def status_with(self, pasted):
        self.configure(pasted)
        succeeds(["cmake", "--build", self.out])
        return subprocess.run(self.out / "app").returncode

    def commands_of(self, name):
        entries = json.loads((self.out / "compile_commands.json").read_text())
        return [entry["command"] for entry in entries if entry["file"].endswith(f"/{name}")]

    def users_of_the_header(self):
        """How many of the eight common sources are compiled with a precompiled header."""
        return sum("cmake_pch" in line for n in range(8) for line in self.commands_of(f"u{n}.cpp"))

    def speedup(self, *flags):
        flags = "--output", self.plan, "--cores", 1, *flags
        result = doxtrend(self.home, "speedup", self.out, *flags)
        assert result.status == 0, result.out + result.err
        return result

    def turn_on(self, *options):
        """Returns what CMake says."""
        return succeeds([self.cmake, f"-DCMAKE_PROJECT_INCLUDE={self.plan}", *options, self.out])

    def output(self):
        """Builds the program, which must then succeed."""
        succeeds([self.cmake, "--build", self.out])
        return succeeds([self.out / "app"])

    def sped_up(self, *flags):
        """Makes a plan and turns it on. The program must print the same. Returns the answer."""
        before, answer = self.output(), self.speedup(*flags).out
        (line,) = (one for one in answer.splitlines() if one.startswith("  cmake -D"))
        assert "doxtrend:" not in succeeds([self.cmake, *shlex.split(line)[1:]])
        assert self.output() == before
        return answer

    def ninjas_commands(self):
        return succeeds([program("ninja"), "-C", self.out, "-t", "commands"])

    def groups(self):
        """Each is the set of its sources' names, as the build compiles it."""
        files = re.findall(r" -c (\S*/doxtrend-plan/\S*-\d+\.c\w*)", self.ninjas_commands())
        return [set(re.findall(r'(\w+)\.cpp"', Path(file).read_text())) for file in files]


def succeeds(line):
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
