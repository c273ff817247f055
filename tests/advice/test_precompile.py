"""Precompiled headers and splits, carried out with real compilers."""

import json
import re
import shlex
import subprocess

import pytest

from benchmarks.real_code import Compiler
from doxtrend.pipeline.advice.kinds import KINDS
from tests.support.harness import (
    REPOSITORY,
    build,
    build_history,
    column,
    doxtrend,
    program,
    query,
    write_files,
)
from tests.support.programs import runs
from tests.support.source_code import entry_for, read_code

ONCE = "#pragma once\n"
HEADERS = {
    "core.h": ONCE + "#include <map>\n#include <string>\n"
    + "".join(f"struct Core{n} {{ std::map<int, std::string> all; }};\n" for n in range(50)),
    "tuned.h": ONCE + "#ifdef SMALL\nusing Size = char;\n#else\nusing Size = long;\n#endif\n",
    "bare.h": "struct Bare {};\n",
    "either.h": "#ifndef _WIN32\n#include <thread>\n#endif\n",
}  # fmt: skip
INCLUDES = "".join(f'#include "{name}"\n' for name in HEADERS) + "#include <cassert>\n"
CODE = HEADERS | {
    f"u{n}.cpp": ("" if n else "#define SMALL\n") + f"{INCLUDES}Core1 c{n};\n" for n in range(9)
}
CODE["main.cpp"] = "#include <regex>\nint main() {}\n"


def advised(home):
    return column(home, "select included from precompile_advice order by release, target, position")


def test_only_what_is_safe_and_common_is_advised(tmp_path):
    home = build_history(tmp_path, CODE)
    assert advised(home) == ["map", "string"]
    text = doxtrend(home, "precompile", "--format", "header").out
    skips = "".join(f"/* Compile {p} without this header. */\n" for p in ("main.cpp", "u0.cpp"))
    assert text == skips + "#include <map>\n#include <string>\n"
    assert runs(write_files(tmp_path / "code", CODE | {"pch.hpp": text}), "-include pch.hpp") == 0


def test_targets_that_get_none(tmp_path):
    files = {f"u{n}.c": "#define _GNU_SOURCE\n#include <stdio.h>\n" for n in range(30)}
    out = doxtrend(read_code(tmp_path, files | {"a.cpp": "#include <map>\n"}), "precompile").out
    assert (
        "c (30 units) gets no header: a header could change the program (it sets _GNU_SOURCE" in out
    )
    assert "c++ (1 unit) gets no header: it is too small" in out


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_cmake_lines_can_be_pasted(tmp_path, home, compiler):
    lists = f"""cmake_minimum_required(VERSION 3.16)
        project(p C CXX)
        add_executable(app plain.c {" ".join(p for p in CODE if p.endswith(".cpp"))})
        """
    code = write_files(
        tmp_path / "code", CODE | {"plain.c": "int plain;\n", "CMakeLists.txt": lists}
    )
    options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_CXX_COMPILER={program(compiler)}"]
    subprocess.run(
        [program("cmake"), "-S", code, "-B", tmp_path / "out", *options],
        check=True,
        capture_output=True,
    )
    build(home, code, from_source=True, compile_commands=str(tmp_path / "out"))
    answer = doxtrend(home, "precompile", "--format", "cmake")
    write_files(code, {"CMakeLists.txt": lists + answer.out})
    subprocess.run(["cmake", "--build", tmp_path / "out"], check=True, capture_output=True)
    assert "<map>" in (tmp_path / "out/CMakeFiles/app.dir/cmake_pch.hxx").read_text()
    assert subprocess.run(tmp_path / "out" / "app").returncode == 0


def test_a_target_with_a_header_of_its_own_gets_no_other(tmp_path):
    units = [path for path in CODE if path.endswith(".cpp")]
    commands = [f"g++ -include pch.h -c {path}" for path in units]
    home = read_code(tmp_path, CODE | {"pch.h": "#include <map>\n", "pch.h.gch": ""}, commands)
    assert "it has a precompiled header already" in doxtrend(home, "precompile").out


@pytest.mark.parametrize("tool", ["make", "meson"])
def test_the_manuals_recipes_use_the_header(tmp_path, tool):
    text = doxtrend(build_history(tmp_path, CODE), "precompile", "--format", "header").out
    manual = (REPOSITORY / "docs" / "faster-builds.md").read_text()
    (recipe,) = re.findall(rf"```{tool}\n(.*?)```", manual, re.DOTALL)
    sources = [path for path in CODE if path.endswith(".cpp")]
    if tool == "make":
        objects = " ".join(sources).replace(".cpp", ".o")
        files = {"pch.hpp": text, "Makefile": f"CXXFLAGS = -H\nall: {objects}\n{recipe}"}
        line = program("make")
    else:
        start = f"project('p', 'cpp')\nadd_project_arguments('-H', language: 'cpp')\nsources = {sources}\n"
        files = {"pch/pch.hpp": text, "meson.build": start + recipe}
        line = f"{program('meson')} setup out && {program('ninja')} -C out"
    code = write_files(tmp_path / "code", CODE | files)
    output = subprocess.check_output(
        line, shell=True, cwd=code, stderr=subprocess.STDOUT, text=True
    )
    assert len(re.findall(r"^! .*pch\.hpp\.gch", output, re.MULTILINE)) == len(sources)


@pytest.mark.parametrize(
    ("function", "command"), [("find_splits", "splits"), ("plan_headers", "precompile")]
)
def test_each_kind_of_advice_fails_alone(tmp_path, monkeypatch, function, command):
    monkeypatch.setattr(f"doxtrend.pipeline.advice.{command}.work.{function}", lambda *_: 1 / 0)
    home = read_code(tmp_path, CODE | SPLIT)
    assert "ZeroDivisionError" in doxtrend(home, command).err
    ending = doxtrend(home, "run").out.partition("What would help most")[2]
    assert set(re.findall(r"doxtrend (\w+) --home", ending)) == set(KINDS) - {command}
    monkeypatch.undo()
    # A fault that passes does not stick.
    assert build(home).derived == f"{command} for 1 release"
    assert doxtrend(home, command).err.count("ZeroDivisionError") == 0


def test_a_run_ends_with_what_would_help_most(tmp_path):
    home = read_code(tmp_path, CODE | SPLIT)
    ending = doxtrend(home, "run").out.partition("What would help most")[2]
    steps = re.findall(r"\d\. .*: (.*) \(.*%\)\n +doxtrend (.*)", ending)
    assert len(steps) == len(KINDS)
    for saving, line in steps:
        assert saving in doxtrend(home, *shlex.split(line)).out


def test_verify_drops_the_line_that_breaks(tmp_path):
    """Only the build's flags tell what the variable is named."""
    files = {f"u{n}.cpp": "#include <map>\nstatic int NAME;\n" for n in range(9)}
    files |= {
        f"v{n}.cpp": "#include <map>\n#include <csignal>\n#include <regex>\n" for n in range(8)
    }
    home = read_code(tmp_path, files)
    entries = [
        entry_for(tmp_path / "code", f"{program('clang++')} -DNAME=SIGINT -c {p}") for p in files
    ]
    commands = write_files(tmp_path, {"c.json": json.dumps(entries)}) / "c.json"
    answer = doxtrend(
        home, "precompile", "--verify", "--compile-commands", commands, "--format", "json"
    )
    assert "<csignal> is dropped: u0.cpp:2:" in answer.err and "17 units take" in answer.err
    assert [line["included"] for line in answer.json[0]["lines"]] == ["map", "regex"]


SMALL = "struct Dice { std::string name; };\n"
LARGE = (
    "struct Twister { std::mt19937 engine; };\ninline int roll(Twister& t) { return t.engine(); }\n"
)
SPLIT = {
    "random.h": f"{ONCE}#include <random>\nnamespace game {{\n{SMALL}{LARGE}}}\n",
    "match.h": f"{ONCE}#include <regex>\nstruct Match {{ bool any(const char* t) {{ return std::regex_match(t, std::regex(t)); }} }};\n",
    "match.cpp": '#include "match.h"\n',
    "main.cpp": '#include "random.h"\nint main() { game::Twister t; roll(t); }\n',
    **{f"u{n}.cpp": f'#include "random.h"\ngame::Dice d{n};\n' for n in range(3)},
    **{f"v{n}.cpp": f'#include "match.h"\nMatch m{n};\n' for n in range(2)},
}


def test_a_macro_that_pastes_a_moved_name_moves_along(tmp_path):
    log = (
        f'{ONCE}#include <sstream>\n#include "port.h"\n#define LOG(level) LOG_ ## level\n'
        "#define LOG_INFO message()\nstd::ostringstream message() NOEXCEPT;\nstruct Level {};\n"
    )
    files = {"log.h": log, "port.h": "#define NOEXCEPT noexcept\n"}
    files |= {
        "a.cpp": '#include "log.h"\nvoid f() { LOG(INFO); }\n',
        "b.cpp": '#include "log.h"\nLevel b;\n',
    }
    sql = "select symbols, units_kept from split_advice where included = 'sstream'"
    assert query(read_code(tmp_path, files), sql) == [(["LOG", "LOG_INFO", "message"], 1)]


def test_splits_save_what_they_claim(tmp_path):
    home, code = read_code(tmp_path, SPLIT), tmp_path / "code"
    found = query(
        home, "select path, included, moves, symbols, units_kept from split_advice order by path"
    )
    assert found == [
        ("match.h", "regex", "bodies", ["Match"], 1),
        ("random.h", "random", "declarations", ["Twister", "roll"], 1),
    ]
    assert "move Twister, roll to a new header, for 1 unit" in doxtrend(home, "splits").out
    assert all(
        "random.h" in doxtrend(home, "splits", "--format", f).out for f in ("csv", "markdown")
    )

    def size():
        return sum(Compiler(code, "-I.").bytes_of(path) for path in SPLIT if path.endswith(".cpp"))

    before = size()
    done = {
        "random.h": f"{ONCE}#include <string>\nnamespace game {{\n{SMALL}}}\n",
        "twister.h": f"{ONCE}#include <random>\nnamespace game {{\n{LARGE}}}\n",
        "main.cpp": SPLIT["main.cpp"].replace("random.h", "twister.h"),
        "match.h": f"{ONCE}struct Match {{ bool any(const char* t); }};\n",
        "match.cpp": '#include "match.h"\n#include <regex>\nbool Match::any(const char*) { return 1; }\n',
    }
    assert runs(write_files(code, done)) == 0
    assert column(home, "select sum(net_bytes) from split_advice") == [
        pytest.approx(before - size(), rel=0.02)
    ]


@pytest.mark.parametrize(
    ("function", "moves"),
    [
        ("inline auto any() BODY", "declarations"),
        ("inline decltype(auto) any() BODY", "declarations"),
        ("inline bool any(auto) BODY", "declarations"),
        ("CONSTANT bool any() BODY", "declarations"),
        ("LIBRARY_CONSTEXPR bool any() BODY", "declarations"),
        ("inline auto any() -> bool BODY", "bodies"),
        ("API inline bool any() BODY", "bodies"),
    ],
)
def test_a_body_that_callers_need_stays_in_a_header(tmp_path, function, moves):
    function = function.replace("BODY", "{ return sizeof(std::regex) > 1; }")
    files = {
        "port.h": "#define ALWAYS constexpr\n#define CONSTANT ALWAYS\n#define API\n",
        "match.h": f'{ONCE}#include <regex>\n#include "port.h"\nstruct Match {{}};\n{function}\n',
        **{f"u{n}.cpp": f'#include "match.h"\nMatch m{n};\n' for n in range(3)},
    }
    sql = "select moves from split_advice where included = 'regex'"
    assert column(read_code(tmp_path, files), sql) == [moves]


@pytest.mark.parametrize(
    "member",
    [
        "int handle(); int run(); };\ninline int Formatter::handle() { return sizeof(Flag); }",
        "template <class T> int handle(T); int run(); };\n"
        "template <class T> int Formatter::handle(T) { return sizeof(Flag); }",
    ],
)
def test_no_split_moves_what_its_own_header_uses(tmp_path, member):
    header = (
        f"{ONCE}#include <regex>\nstruct Flag {{ std::regex pattern; }};\n"
        f"struct Formatter {{ {member}\n"
        "inline int Formatter::run() { return handle(); }\ninline int small() { return 1; }\n"
    )
    files = {f"u{n}.cpp": f'#include "all.h"\nint u{n} = small();\n' for n in range(3)}
    assert query(read_code(tmp_path, files | {"all.h": header}), "from split_advice") == []
