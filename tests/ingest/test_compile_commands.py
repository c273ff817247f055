"""compile_commands.json, as build systems write it, and what happens without one."""

import json
import subprocess

import pytest

from benchmarks.dependencies import read_by_units
from tests.support.harness import build, codes, column, doxtrend, program, query, write_files
from tests.support.repository import commit
from tests.support.source_code import compiler_reads, doubts, read_code

CHOICE = '#if FAST\n#include "yes.h"\n#endif\n#include <cfg.h>\n'
FILES = {"yes.h": "int yes;\n", "fast.h": "#define FAST 1\n", "flags.rsp": '"-DFAST"\n@more.rsp'}
FILES |= {"more.rsp": "-Ib", "a/cfg.h": "int a;\n", "b/cfg.h": "int b;\n", "c d/cfg.h": "int c;\n"}


def test_flags_of_gcc(tmp_path):
    flags = [
        "@flags.rsp",
        "-Ia -Wp,-DFAST,-UOTHER",
        "-Ia -Wp,-UFAST -DFAST",
        "-I a -D FAST=0",
        "-Ia -include fast.h",
        "-Ia -imacros fast.h",
        "-Ia -Xpreprocessor -DFAST",
        "-idirafter a -isystem b",
        "-iquote a -isystem b -I'c d'",
        "-Ia -Ib -isystem a",
    ]
    commands = [f"g++ {one} -c u{n}.cpp" for n, one in enumerate(flags)]
    home = read_code(tmp_path, FILES | {c.split()[-1]: CHOICE for c in commands}, commands)
    wanted = {c.split()[-1]: compiler_reads(tmp_path / "code", c) for c in commands}
    assert (read_by_units(home), doubts(home)) == (wanted, {})


def test_flags_of_other_compilers(tmp_path):
    wanted = {
        'C:\\VS\\cl.exe /nologo /DFAST /I"c d" /c': {"yes.h", "c d/cfg.h"},
        "cl /FIfast.h /external:Ia /Ib /UOTHER /c": {"fast.h", "yes.h", "b/cfg.h"},
        "ccache clang++ -Ia -Xclang -include -Xclang fast.h -c": {"fast.h", "yes.h", "a/cfg.h"},
        "clang++ -Ia -Xclang -include-pch -Xclang fast.h.pch -c": {"fast.h", "yes.h", "a/cfg.h"},
    }
    commands = [f"{line} u{n}.cpp" for n, line in enumerate(wanted)]
    home = read_code(tmp_path, FILES | {c.split()[-1]: CHOICE for c in commands}, commands)
    assert [files - {unit} for unit, files in sorted(read_by_units(home).items())] == [
        *wanted.values()
    ]


def test_a_missing_response_file_is_named(tmp_path):
    home = read_code(tmp_path, FILES | {"u.cpp": CHOICE}, ["g++ -Ia @gone.rsp -c u.cpp"])
    assert "gone.rsp is missing" in doubts(home)["u.cpp"]


def test_a_file_in_two_targets(tmp_path):
    commands = [
        "g++ -Ia -DFAST -o CMakeFiles/quick.dir/u.o -c u.cpp",
        "g++ -Ib -o libslow.a.p/u.o -c u.cpp",
        "g++ -Ib -o libslow.a.p/v.o -c v.cpp",
    ]
    home = read_code(tmp_path, FILES | {"u.cpp": CHOICE, "v.cpp": "int v;\n"}, commands)
    assert read_by_units(home)["u.cpp"] == {"u.cpp", "yes.h", "a/cfg.h", "b/cfg.h"}
    assert query(home, "select target, path from unit_targets order by all") == [
        ("libslow.a", "u.cpp"),
        ("libslow.a", "v.cpp"),
        ("quick", "u.cpp"),
    ]
    sql = "select target, units, build_bytes, build_seconds from target_summary order by all"
    assert query(home, sql) == [("libslow.a", 2, 10, None), ("quick", 1, 12, None)]


@pytest.mark.parametrize("place", ["build", "code/build"])
def test_cmake_with_unity_a_precompiled_header_and_a_generated_one(tmp_path, home, place):
    lists = """cmake_minimum_required(VERSION 3.16)
        project(p CXX)
        file(WRITE ${CMAKE_BINARY_DIR}/deep/er/made.h "")
        add_library(joined a.cpp b.cpp)
        set_target_properties(joined PROPERTIES UNITY_BUILD ON)
        add_library(early c.cpp)
        target_precompile_headers(early PRIVATE fast.h)
        target_include_directories(early PRIVATE ${CMAKE_BINARY_DIR})"""
    files = {"CMakeLists.txt": lists, "a.cpp": '#include "yes.h"\n', "b.cpp": "int b;\n"}
    files["c.cpp"] = '#if FAST\n#include "deep/er/made.h"\n#endif\n'
    code, out = write_files(tmp_path / "code", FILES | files), tmp_path / place
    commit(code)
    line = [program("cmake"), "-S", code, "-B", out, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    subprocess.run(line, check=True, capture_output=True)

    def read_by(target):
        build(home, code, from_source=True, compile_commands=str(out))
        (unit,) = column(home, "select distinct path from unit_targets where target = ?", target)
        return {path.rpartition("/")[2] for path in read_by_units(home)[unit]}

    assert read_by("joined") >= {"a.cpp", "b.cpp", "yes.h"}
    assert read_by("early") == {"c.cpp", "cmake_pch.hxx", "fast.h", "made.h"}
    write_files(out, {"deep/er/made.h": f'#include "{code}/yes.h"\n'})
    assert "yes.h" in read_by("early")


PORT = {
    "port.h": '#pragma once\n#ifdef PLATFORM_POSIX\n#include "posix.h"\n#endif\n',
    "posix.h": "#pragma once\n#include <mutex>\n",
    "io.cpp": '#include "port.h"\n#ifdef _WIN32\n#include <regex>\n#endif\nint io;\n',
    "plain.cpp": "int plain;\n",
}


@pytest.mark.parametrize(
    ("settings", "is_exact"),
    [("", False), ("defines = 'PLATFORM_POSIX'", True), ("undefines = 'PLATFORM_POSIX'", True)],
)
def test_an_option_that_nothing_sets(tmp_path, settings, is_exact):
    home = read_code(tmp_path, PORT, settings=settings)
    sql = "select is_exact from include_depth where path like '%.cpp' order by path"
    assert column(home, sql) == [is_exact, True]
    assert codes(home) == (set() if is_exact else {"unset_option"})
    assert is_exact or 'defines = ["PLATFORM_POSIX"]' in doubts(home)["port.h"]


def test_the_gate_does_not_pass_what_an_unset_option_hides(tmp_path, home):
    commit(write_files(tmp_path / "lib", PORT))
    write_files(tmp_path / "lib", {"posix.h": PORT["posix.h"] + "#include <regex>\n"})
    line = ("--from-source", "--baseline", "HEAD", "--format", "json")
    answer = doxtrend(home, "check", tmp_path / "lib", *line).json
    assert answer["verdict"] != "passed" and "PLATFORM_POSIX" in json.dumps(answer["doubts"])


def test_the_settings_that_choose_files_and_macros(tmp_path):
    settings = "defines = 'FAST=1'\ninclude_paths = 'b'\nexclude = 'skip*'"
    files = FILES | {"u.cpp": CHOICE, "skipped.cpp": "int s;\n"}
    home = read_code(tmp_path, files, settings=settings)
    assert read_by_units(home) == {"u.cpp": {"u.cpp", "yes.h", "b/cfg.h"}}
