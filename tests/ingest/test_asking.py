"""Asking the build's compiler: what it is asked, what it is never given, and what holds without it."""

import json
import statistics

import pytest

from benchmarks.dependencies import bytes_by_compiler
from doxtrend.pipeline.figures.metrics import analyse
from doxtrend.pipeline.figures.sizes import SizedGraph
from doxtrend.pipeline.weights.profile import load_profile
from tests.cpp.test_preprocessor import EITHER, assert_as_the_compiler, choosing
from tests.support.harness import build, codes, doxtrend, program, query, write_files
from tests.support.in_memory import doubts_in, read_by_units_in, release_of
from tests.support.repository import commit
from tests.support.source_code import entry_for, read_code

INSTALLED = {
    "base.h": "#pragma once\n#define BASE_LEVEL 3\n#ifndef SHARED\n#define SHARED 1\n#endif\nint base();\n",
    "wide.h": '#pragma once\n#include <base.h>\n#ifdef WIDE_EXTRAS\n#include "extras.h"\n#endif\nint wide();\n',
    "extras.h": "#define HAS_EXTRAS\n" + "".join(f"int extra{n}();\n" for n in range(400)),
    "other.h": "#ifndef SHARED\n#define SHARED 2\n#endif\n",
    "late.h": "#ifdef BASE_LEVEL\n#error late.h must come first\n#endif\n#define LATE\n",
}  # fmt: skip
QUESTIONS = [
    ("g++ -fno-rtti -frtti", "", "defined __GXX_RTTI"),
    ("g++ -O3 -O0", "", "defined __OPTIMIZE__"),
    ("g++ -mavx -mno-sse4.2", "", "defined __AVX__"),
    ("g++ -fsanitize=undefined,thread", "", "defined __SANITIZE_THREAD__"),
    ("clang++ -fsanitize=thread", "#define HAS(x) __has_feature(x)", "HAS(thread_sanitizer)"),
    ("clang++ -stdlib=libstdc++ -std=c++11", "", "__cplusplus == 201103L && defined __clang__"),
    ("clang++ --target=aarch64-linux-gnu", "", "defined __aarch64__"),
    ("g++", "", '__has_include("wide.h") && !__has_include(<nowhere.h>)'),
    ("g++", "#include <wide.h>", "BASE_LEVEL == 3 && !defined HAS_EXTRAS"),
    ("g++ -DWIDE_EXTRAS", "#include <wide.h>", "defined HAS_EXTRAS"),
    ("g++", "#define WIDE_EXTRAS\n#include <wide.h>", "defined HAS_EXTRAS"),
    ("g++", "#include <other.h>", "SHARED == 2 && !defined BASE_LEVEL"),
    ("g++", "#include <late.h>", "defined LATE"),
    ("g++", "#if __has_builtin(__builtin_trap)\n#include <base.h>\n#endif", "BASE_LEVEL"),
]


def test_the_compiler_answers(tmp_path):
    program("clang++")
    installed = write_files(tmp_path / "installed", INSTALLED)
    files = {f"u{n}.cpp": choosing(*question[1:]) for n, question in enumerate(QUESTIONS)}
    commands = [
        f"{line} -isystem {installed} -c u{n}.cpp" for n, (line, *_) in enumerate(QUESTIONS)
    ]
    assert_as_the_compiler(tmp_path, EITHER | files, commands)


def test_ways_to_name_a_folder(tmp_path):
    code, installed = tmp_path / "code", write_files(tmp_path / "installed", {"cfg.h": ""})
    lines = [
        f"g++ --sysroot={code} -I=/a",
        f"g++ -iprefix {code}/ -iwithprefixbefore a -isystem b",
        "env CPATH=b g++ -isystem a",
        "env CPLUS_INCLUDE_PATH=a:b g++",
        f"g++ -I{installed} -Ia",
    ]
    commands = [f"{line} -c u{n}.cpp" for n, line in enumerate(lines)]
    files = {f"u{n}.cpp": "#include <cfg.h>\n" for n in range(len(lines))}
    assert_as_the_compiler(tmp_path, files | {"a/cfg.h": "", "b/cfg.h": ""}, commands)


@pytest.mark.parametrize(
    ("line", "macro", "cause"),
    [
        ("/opt/none/clang++ -isysroot /sdk", "__APPLE__", "is not installed here"),
        ("D:/mingw/bin/g++.exe", "_WIN32", "is not installed here"),
        ("em++", "__EMSCRIPTEN__", "is not named like"),
        ("nvcc", "__CUDA_ARCH__", "is not named like"),
        ("g++ -mno-such-thing", "__SSE2__", "does not answer here"),
        ("g++ -specs=odd.specs", "ANY_MACRO", "-specs=odd.specs, which is not understood"),
    ],
)
def test_what_no_compiler_has_told_is_not_exact(tmp_path, line, macro, cause):
    program("g++")
    files = EITHER | {"u.cpp": choosing("", f"defined {macro}"), "plain.cpp": '#include "yes.h"\n'}
    doubts = doubts_in(release_of(tmp_path, files, [f"{line} -c u.cpp", f"{line} -c plain.cpp"]))
    assert cause in doubts["u.cpp"] and "plain.cpp" not in doubts


def stand_in(path, log):
    """A compiler that notes its arguments."""
    write_files(
        path.parent, {path.name: f'#!/bin/sh\necho "$@" >> {log}\nexec {program("g++")} "$@"\n'}
    )
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("place", ["code/bin/g++", "build/g++", "tools/make", "link/g++", "off"])
def test_programs_that_are_never_run(tmp_path, place):
    log = tmp_path / "log"
    if place == "link/g++":
        (tmp_path / "link").mkdir()
        (compiler := tmp_path / place).symlink_to(stand_in(tmp_path / "code" / "tool", log))
    else:
        compiler = stand_in(tmp_path / ("tools/g++" if place == "off" else place), log)
    unit = tmp_path / "code" / "u.cpp"
    entry = {
        "directory": str(tmp_path / "build"),
        "command": f"{compiler} -c {unit}",
        "file": str(unit),
    }
    files = EITHER | {"u.cpp": choosing("#include <vector>", "defined __GNUC__")}
    release = release_of(tmp_path, files, [entry], ask_compiler=place != "off")
    assert not log.exists() and "depends on the compiler" in doubts_in(release)["u.cpp"]


def test_flags_that_are_never_passed(tmp_path):
    compiler = stand_in(tmp_path / "tools" / "g++-12", log := tmp_path / "log")
    flags = (
        "-fplugin=bad.so -Bbad -B bad -specs=bad -wrapper bad --config bad -Xclang -load -Xclang bad"
        " -fmodule-mapper=|bad -Wp,-MD,bad -MF bad -o bad.o -save-temps -D@bad -include bad -O2"
    )
    release_of(tmp_path, {"u.cpp": "#include <vector>\n"}, [f"{compiler} {flags} -c u.cpp"])
    words = set(log.read_text().split())
    assert words == {"-x", "c++", "-E", "-w", "-O2", "-dM", "-v", "-dI", "-dD", "-"}


def test_bytes_are_the_compilers(tmp_path):
    installed = write_files(tmp_path / "installed", INSTALLED)
    of_c = "#include <signal.h>\n#include <stdlib.h>\n#include <wide.h>\n"
    files = {"c.c": of_c, "gnu.c": f"#define _GNU_SOURCE\n{of_c}", "more.c": of_c}
    files |= {
        "old.cpp": "#include <map>\n#include <sstream>\n",
        "third.cpp": '#include "third/a.h"\n',
    }
    files |= {"third/a.h": '#include "b.h"\n#include <list>\n', "third/b.h": INSTALLED["extras.h"]}
    lines = {"c.c": "gcc -std=c99", "gnu.c": "gcc", "more.c": "gcc -DWIDE_EXTRAS"}
    lines |= {"old.cpp": "g++ -std=c++98", "third.cpp": "g++ -std=c++20"}
    commands = {unit: f"{line} -I{installed} -c {unit}" for unit, line in lines.items()}
    program("g++")
    release = release_of(tmp_path, files, commands.values(), exclude=["third/"])
    ours = dict(
        analyse(release, SizedGraph(release, load_profile(None)))
        .tables["unit_sizes"]["path", "bytes"]
        .rows()
    )
    theirs = {u: bytes_by_compiler(entry_for(tmp_path / "code", c)) for u, c in commands.items()}
    assert ours == pytest.approx(theirs, rel=0.05)
    assert statistics.median(abs(ours[unit] / size - 1) for unit, size in theirs.items()) < 0.02


def test_answers_are_kept_until_a_header_changes(tmp_path):
    compiler = stand_in(tmp_path / "tools" / "g++", log := tmp_path / "log")
    installed = write_files(tmp_path / "installed", INSTALLED)
    files = {"u.cpp": "#include <base.h>\n"}
    home = read_code(tmp_path, files, [f"{compiler} -I{installed} -c u.cpp"], release="main")
    weight = "select bytes from external_headers"

    def after_an_edit(text):
        write_files(tmp_path / "code", {"u.cpp": files["u.cpp"] + text})
        build(home)
        return log.read_text().count("-dI"), query(home, weight)

    assert after_an_edit("int a;\n") == (1, [(len("intbase();"),)])
    write_files(installed, {"base.h": "int longer_base();\n"})
    assert after_an_edit("int b;\n") == (2, [(len("intlonger_base();"),)])
    compiler.unlink()
    build(home)
    assert query(home, weight) == [(len("intlonger_base();"),)] and codes(home) == set()


def test_the_gate_weighs_a_library(tmp_path, home):
    installed = write_files(tmp_path / "installed", INSTALLED)
    code = write_files(
        tmp_path / "code", {"core.h": "#include <base.h>\n", "u.cpp": '#include "core.h"\n'}
    )
    commit(code)
    entries = [entry_for(code, f"{program('g++')} -isystem {installed} -c u.cpp")]
    write_files(tmp_path, {"build/compile_commands.json": json.dumps(entries)})
    write_files(tmp_path, {"gate.toml": "[budgets]\nbuild_bytes_growth_percent = 5\n"})
    write_files(code, {"core.h": "#include <base.h>\n#include <extras.h>\n"})
    flags = ("--from-source", "--baseline", "HEAD", "--compile-commands", tmp_path / "build")
    result = doxtrend(
        home, "check", code, *flags, "--config", tmp_path / "gate.toml", "--format", "json"
    )
    assert (result.status, result.json["verdict"]) == (1, "failed")
    assert [one["included"] for one in result.json["violations"][0]["includes"]] == ["extras.h"]


def test_an_embedded_file_is_a_doubt(tmp_path):
    release = release_of(tmp_path, {"u.c": 'char all[] = {\n#embed "a.bin"\n};\n', "a.bin": "x"})
    assert "embeds" in doubts_in(release)["u.c"]


def test_an_importer_does_not_read_the_includes_of_a_module(tmp_path):
    files = {"big.h": "int big;\n", "use.cpp": "import shapes;\nint use;\n"}
    files["shapes.mpp"] = 'module;\n#include "big.h"\nexport module shapes;\n'
    commands = [f"g++ -std=c++20 -x c++ -c {name}" for name in ("shapes.mpp", "use.cpp")]
    assert read_by_units_in(release_of(tmp_path, files, commands)) == {
        "shapes.mpp": {"shapes.mpp", "big.h"},
        "use.cpp": {"use.cpp", "shapes.mpp"},
    }


@pytest.mark.parametrize("launcher", ["ccache", "distcc", "env CCACHE_DIR=x ccache"])
def test_a_launcher_without_a_compiler_keeps_its_first_flag(tmp_path, launcher):
    files = EITHER | {"u.cpp": choosing("", "defined FAST"), "v.cpp": choosing("", "__GNUC__")}
    release = release_of(tmp_path, files, [f"{launcher} -DFAST -c {n}.cpp" for n in "uv"])
    assert ("u.cpp", "yes.h") in release.tables["includes"]["includer", "included"].rows()
    assert "v.cpp" in doubts_in(release)
