"""Small CMake projects, which judge advice by being built and run."""

import subprocess

from tests.support.harness import build, doxtrend, program, write_files


class CMakeProject:
    """The target `app` has each .cpp at the top. Eight of them are `common`, to be worth a header."""

    def __init__(self, folder, files, common="", cmake="", compiler="g++", top="."):
        self.code, self.out, self.home = folder / "code", folder / "out", folder / "home"
        self.top, self._compiler = self.code / top, compiler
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
        succeeds([program("cmake"), "-S", self.top, "-B", self.out, *options])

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

    def users_of_the_header(self):
        """How many of the eight common sources are compiled with a precompiled header."""
        commands = (self.out / "compile_commands.json").read_text().splitlines()
        return sum("cmake_pch" in line and "/u" in line.rpartition(" ")[2] for line in commands)


def succeeds(line):
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
