"""`cuts --verify`, with real compilers. The traps are ones that no rule can see."""

import json
import shutil
import signal
import subprocess

import psutil
import pytest

from tests.support.harness import build, doxtrend, finish, program, start, wait_for, write_files
from tests.support.processes import descendant_named
from tests.support.programs import apply_patch, runs
from tests.support.source_code import entry_for

# Only these flags name `twice_of` and `FAST_PATH`, so no file seems to use their headers.
FLAGS = "-DDOUBLE=twice_of -DIS_FAST=FAST_PATH"
CODE = {
    "same.h": "#pragma once\n#define SAME(a) a\n",
    "twice.h": "#pragma once\nstatic inline int twice_of(int n) { return 2 * n; }\n",
    "fast.h": "#pragma once\n#define FAST_PATH 1\nint fast(void);\n",
    "spare.h": '#pragma once\nstatic const char spare[] = "never used";\n',
    "api.h": "#pragma once\n#include <math.h>\nint four(void);\nint speed(void);\n",
    "four.c": '#include "api.h"\n#include "same.h"\n#include "twice.h"\n'
    "int four(void) { return SAME(DOUBLE)(2); }\n",
    "speed.c": '#include "api.h"\n#include "fast.h"\n#include "same.h"\n'
    "#if SAME(IS_FAST)\n#define SPEED 2\n#else\n#define SPEED 1\n#endif\n"
    "int speed(void) { return SPEED; }\n",
    "main.c": '#include <assert.h>\n#include <stdlib.h>\n#include "api.h"\n#include "spare.h"\n'
    "int main(void) { assert(four() == 4); return speed() != 2; }\n",
}
UNITS = ["four.c", "speed.c", "main.c"]


def entries_for(code, commands):
    return [entry_for(code, line.replace(" -c ", f" {FLAGS} -c ")) for line in commands]


def project(folder, files, commands):
    code = write_files(folder / "code", files)
    write_files(folder, {"build/commands.json": json.dumps(entries_for(code, commands))})
    build(folder / "home", code, from_source=True)
    return folder / "home", code, ("--verify", "--compile-commands", folder / "build/commands.json")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "compiler",
    ["gcc -Werror=implicit -O2 -flto", "ccache g++ -g", "clang -Werror=implicit", "clang++ -O2 -w"],
)
def test_the_cuts_to_blame_go_and_the_rest_stay(tmp_path, compiler):
    program("clang"), program("ccache")
    commands = [f"{compiler} -MD -MF {unit}.d -o {unit}.o -c {unit}" for unit in UNITS]
    home, code, verify = project(tmp_path, CODE, commands)
    unverified = shutil.copytree(code, tmp_path / "other" / "code")
    apply_patch(home, unverified)
    assert runs(unverified, FLAGS) != 0

    before = contents(code)
    said = apply_patch(home, shutil.copytree(code, tmp_path / "copy" / "code"), *verify)
    assert contents(code) == before and runs(tmp_path / "copy" / "code", FLAGS) == 0
    assert "(twice.h in four.c) is dropped: four.c no longer compiles: " in said
    assert "(fast.h in speed.c) is dropped: the object of speed.c changes, in .text." in said
    assert "3 cuts kept, 2 dropped, 0 unproved. Measured on 3 units" in said


def test_iostream_may_go(tmp_path):
    files = {"main.cpp": "#include <iostream>\n#include <one.h>\nOne one;\nint main() {}\n"}
    files |= {"lib/one.h": "struct One {};\n", "objects/main.o": ""}
    command = "g++ -Wall -Wextra -Werror -Iobjects/../lib -c main.cpp"
    home, code, verify = project(tmp_path, files, [command])
    assert "1 cut kept" in apply_patch(home, code, *verify) and runs(code, "-Ilib") == 0


def test_what_no_build_covers_is_unproved(tmp_path):
    files = CODE | {"main.c": CODE["main.c"] + "#ifdef BROKEN\n#error no\n#endif\n"}
    home, code, verify = project(tmp_path, files, ["gcc -c four.c", "gcc -DBROKEN -c main.c"])
    result = finish(start(home, "cuts", "--patch", code, *verify))
    assert (result.status, result.out) == (0, "")
    assert "main.c proves nothing, since it fails without the patch" in result.err
    assert (
        "(<math.h> in api.h) is unproved: no working command compiles main.c, speed.c" in result.err
    )
    assert 'exclude = ["/main.c", "/speed.c"]' in result.err
    more = entries_for(code, [f"gcc -c {unit}" for unit in UNITS])
    second = write_files(tmp_path, {"more.json": json.dumps(more)}) / "more.json"
    assert "0 unproved" in apply_patch(home, code, *verify, "--compile-commands", second)


def test_an_edited_header_must_still_compile_alone(tmp_path):
    files = {
        "word.h": "#pragma once\ntypedef int word_t;\n",
        "api.h": '#include "word.h"\nint api(WORD n);\n',
        "both.h": '#include "word.h"\nword_t both(void);\n',
        "main.c": '#include "both.h"\n#include "api.h"\nint main(void) { return api(both()); }\n',
        "other.c": '#include "api.h"\nint other(void) { return api(1); }\n',
    }
    commands = ["gcc -DWORD=word_t -c main.c", "gcc -DWORD=word_t -include word.h -c other.c"]
    home, code, verify = project(tmp_path, files, commands)
    result = finish(start(home, "cuts", "--patch", code, *verify))
    assert "is dropped: api.h no longer compiles alone" in result.err and result.out == ""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_cmake_build_with_unity_and_a_precompiled_header(tmp_path, compiler):
    lists = (
        """cmake_minimum_required(VERSION 3.16)
        project(p CXX)
        add_executable(p four.cpp speed.cpp main.cpp)
        set_target_properties(p PROPERTIES UNITY_BUILD ON)
        target_precompile_headers(p PRIVATE same.h)
        target_compile_options(p PRIVATE """
        + f"{FLAGS})"
    )
    files = {path.replace(".c", ".cpp"): text for path, text in CODE.items()}
    code = write_files(tmp_path / "code", files | {"CMakeLists.txt": lists})
    options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_CXX_COMPILER={program(compiler)}"]
    for line in (["-S", code, "-B", code / "build", *options], ["--build", code / "build"]):
        subprocess.run([program("cmake"), *line], check=True, capture_output=True)
    build(tmp_path / "home", code, from_source=True)
    before = contents(code / "build")
    said = apply_patch(tmp_path / "home", code, "--verify", "--compile-commands", code / "build")
    assert "3 cuts kept, 2 dropped" in said and contents(code / "build") == before
    subprocess.run(["cmake", "--build", code / "build"], check=True, capture_output=True)
    assert subprocess.run(code / "build" / "p").returncode == 0


def test_wrong_usage_and_a_compiler_that_is_not_there(tmp_path):
    home, code, verify = project(tmp_path, CODE, [f"no-such-gcc -c {unit}" for unit in UNITS])
    assert doxtrend(home, "cuts", "--patch", code, "--verify").status == 2
    assert doxtrend(home, "cuts", *verify).status == 2
    result = finish(start(home, "cuts", "--patch", code, *verify))
    assert (result.status, result.out) == (1, "") and "cannot run no-such-gcc" in result.err


@pytest.mark.parametrize("starter", ["a.cpp", "b.cpp"])
def test_iostream_stays_for_code_at_start_up_that_no_rule_sees(tmp_path, starter):
    files = {
        "a.cpp": "#include <iostream>\nint a;\n",
        "b.cpp": "int b;\n",
        "main.cpp": '#include <iostream>\nint greet() { std::cout << "hi"; return 0; }\nint main() {}\n',
    }
    files[starter] += "int greet();\nint status = FIRST;\n"
    home, code, verify = project(tmp_path, files, [f"g++ '-DFIRST=greet()' -c {n}" for n in files])
    result = finish(start(home, "cuts", "--patch", code, *verify))
    assert "a.cpp loses the streams" in result.err and result.out == ""


def test_no_flag_writes_outside_the_copy_and_each_can_read_there(tmp_path):
    files = {
        "main.c": '#include <a.h>\n#include <b.h>\n#include "../ext/c.h"\n#include <math.h>\nint main(void) {}\n'
    }
    kept = {f"lists/{name}": "real" for name in ("a.lst", "b.lst", "c.d", "d.info")}
    write_files(tmp_path, kept | {"ext/one/a.h": "", "ext/two/b.h": "", "ext/c.h": ""})
    lists, code = tmp_path / "lists", tmp_path / "code"
    flags = f"-Wa,-alms={lists}/a.lst,--MD,../lists/b.lst -Wp,-DA,-MD,{lists}/c.d -aux-info {lists}/d.info"
    command = f"gcc {flags} -isystem {code}/../ext/one -I../ext/two -c main.c"
    home, code, verify = project(tmp_path, files, [command])
    assert "1 cut kept" in apply_patch(home, code, *verify)
    assert {path.read_text() for path in lists.iterdir()} == {"real"}


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_signal_ends_the_compilers_and_removes_the_copy(tmp_path, monkeypatch, number):
    slow = write_files(tmp_path, {"slow-gcc": "#!/bin/sh\nsleep 3000 &\nwait\n"})
    (slow / "slow-gcc").chmod(0o755)
    home, code, verify = project(tmp_path, CODE, [f"{slow}/slow-gcc -c main.c"])
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    process = start(home, "cuts", "--patch", code, *verify)
    sleeper = wait_for(lambda: descendant_named("sleep", process))
    process.send_signal(number)
    assert finish(process).status == 130 and list((tmp_path / "tmp").iterdir()) == []
    wait_for(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE)
