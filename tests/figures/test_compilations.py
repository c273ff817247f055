"""The costs are those of the compilations that the build makes, no more and no fewer."""

import subprocess

import pytest

from benchmarks.dependencies import read_by_units
from tests.support.harness import column, doxtrend, program, query, write_files
from tests.support.source_code import entry_for, read_code

CODE = {
    "shared.h": "#pragma once\n#include <map>\nint shared();\n",
    "a.cpp": '#include "shared.h"\nint a;\n',
    "b.cpp": '#include "shared.h"\nint b = LEVEL;\n',
    "c.cpp": "int c;\n",
}


def test_a_source_costs_once_for_each_target(tmp_path):
    program("g++")
    commands = [
        f"g++ -DLEVEL={level} -o CMakeFiles/{target}.dir/{name}.o -c {name}"
        for level, target in enumerate(("one", "two", "three"))
        for name in ("a.cpp", "b.cpp")
    ]
    home = read_code(tmp_path, CODE, [*commands, "g++ -o CMakeFiles/one.dir/c.o -c c.cpp"])
    size = dict(query(home, "select path, expanded_bytes from include_depth"))
    repeated = 3 * (size["a.cpp"] + size["b.cpp"])
    for sql in (
        "select build_bytes from release_summary",
        "select sum(build_bytes) from target_summary",
        "select build_bytes from directory_summary",
    ):
        assert column(home, sql) == [repeated + size["c.cpp"]]
    sql = "select units, rebuild_bytes, added_bytes from header_impact"
    assert query(home, sql) == [(2, repeated, 6 * size["shared.h"])]
    (weight,) = column(home, "select bytes from external_headers")
    assert column(home, "select net_bytes from include_advice where included = 'map'") == [
        6 * weight
    ]
    sql = "select path, targets, is_same_code, wasted_bytes from repeated_compilations order by 1"
    assert query(home, sql) == [
        ("a.cpp", ["one", "three", "two"], True, 2 * size["a.cpp"]),
        ("b.cpp", ["one", "three", "two"], False, 2 * size["b.cpp"]),
    ]
    assert "compile the same 2 sources" in doxtrend(home, "run").out


def test_entries_that_are_no_further_compilations(tmp_path):
    code = tmp_path / "code"
    entries = [
        "g++ -DCMAKE_INTDIR=Debug -o CMakeFiles/x.dir/Debug/a.o -c a.cpp",
        "g++ -DCMAKE_INTDIR=Release -o CMakeFiles/x.dir/Release/a.o -c a.cpp",
        "g++ -DCMAKE_INTDIR=Debug -o CMakeFiles/x.dir/Debug/a.o -c a.cpp",
        entry_for(code, "g++ -c a.cpp") | {"file": "shared.h"},
        "moc -o moc_shared.cpp shared.h",
        "python3 lint.py c.cpp",
        {"directory": str(code), "command": "", "file": "b.cpp"},
    ]
    home = read_code(tmp_path, CODE, entries)
    assert query(home, "select path, target from unit_targets") == [("a.cpp", "x")]
    assert column(home, "select build_bytes from release_summary") == column(
        home, "select expanded_bytes from include_depth where path = 'a.cpp'"
    )


def test_the_links_and_the_targets_of_bazel(tmp_path):
    code = write_files(tmp_path / "code", {"lib/api.h": "int api();\n"})
    virtual = tmp_path / "out" / "lib" / "_virtual_includes" / "lib" / "my"
    virtual.mkdir(parents=True)
    (virtual / "api.h").symlink_to(code / "lib" / "api.h")
    (code / "bazel-out").symlink_to(tmp_path / "out")
    files = {f"{name}/util.cpp": "#include <my/api.h>\n" for name in ("net", "ui")}
    line = "g++ -Ibazel-out/lib/_virtual_includes/lib -o bazel-out/{0}/_objs/util/util.o -c {0}/util.cpp"
    home = read_code(tmp_path, files, [line.format(name) for name in ("net", "ui")])
    assert read_by_units(home) == {unit: {unit, "lib/api.h"} for unit in files}
    assert column(home, "select target from target_summary order by 1") == ["net/util", "ui/util"]


def test_advice_that_is_taken_shows_as_a_saving(tmp_path, home):
    files = {
        f"u{n}.cpp": f"#include <map>\n#include <string>\nstd::map<int, std::string> m{n};\n"
        for n in range(8)
    }
    lists = f"cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_library(lib {' '.join(files)})\n"
    code, out = tmp_path / "code", tmp_path / "out"
    options = ("--from-source", "--compile-commands", out)

    def configured(more):
        write_files(code, files | {"CMakeLists.txt": lists + more})
        line = [program("cmake"), "-S", code, "-B", out, "-DCMAKE_EXPORT_COMPILE_COMMANDS=1"]
        subprocess.run(line, check=True, capture_output=True)

    configured("")
    assert "Precompile" in doxtrend(home, "run", code, *options, "--release", "1").out
    configured(doxtrend(home, "precompile", "--format", "cmake").out)
    write_files(tmp_path, {"gate.toml": "[budgets]\nbuild_bytes_growth_percent = 0\n"})
    gate = doxtrend(home, "check", code, *options, "--config", tmp_path / "gate.toml")
    assert gate.status == 0 and "shrank" in gate.out
    write_files(home, {"doxtrend.toml": ""})
    assert "Precompile" not in doxtrend(home, "run", code, *options, "--release", "2").out
    before, after = column(home, "select build_bytes from release_summary order by release")
    assert after == pytest.approx(before * (1 / 8 + 0.12), rel=0.01)
    assert "it has a precompiled header already" in doxtrend(home, "precompile").out
