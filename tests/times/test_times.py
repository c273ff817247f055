"""`doxtrend times`, on real builds and on the logs that odd builds leave."""

import json
import shutil
import subprocess
from collections import Counter

import pytest

from tests.support.harness import (
    build,
    build_history,
    codes,
    column,
    doxtrend,
    program,
    query,
    write_files,
)

CODE = {
    "src/wide.h": "#pragma once\n#include <map>\nstruct Wide { std::map<int, int> all; };\n",
    "src/own.h": "int own();\n",
    "src/a.cpp": '#include "wide.h"\n#include "own.h"\nWide a;\n',
    "src/b.cpp": '#include "wide.h"\nWide b;\n',
}
SECONDS = "select build_seconds from release_summary order by release"


def log(*entries):
    lines = (f"0\t{ms}\t1\t{output}\tabc\n" for output, ms in entries)
    return {".ninja_log": "# ninja log v5\n" + "".join(lines)}


A, B = "CMakeFiles/lib.dir/src/a.cpp.o", "CMakeFiles/lib.dir/src/b.cpp.o"


def rebuilds(home):
    return dict(query(home, "select path, rebuild_seconds from header_impact"))


def test_a_build_of_ninja_and_clang(tmp_path, home):
    lists = "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_library(lib src/a.cpp src/b.cpp)\n"
    code, out = write_files(tmp_path / "code", CODE | {"CMakeLists.txt": lists}), tmp_path / "out"
    options = [f"-DCMAKE_CXX_COMPILER={program('clang++')}", "-DCMAKE_CXX_FLAGS=-ftime-trace"]
    options += [
        "-GNinja",
        f"-DCMAKE_MAKE_PROGRAM={program('ninja')}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=1",
    ]
    for line in (["-S", code, "-B", out, *options], ["--build", out]):
        subprocess.run([program("cmake"), *line], check=True, capture_output=True)
    build(home, code, from_source=True, release="1")
    assert "Stored the times of 2 compilations" in doxtrend(home, "times", out).out

    sums = Counter()
    for trace in out.rglob("*.cpp.json"):
        for event in json.loads(trace.read_text())["traceEvents"]:
            if event["name"] == "Source":
                sums[event["args"]["detail"]] += event["dur"] / 1e6
    top = query(home, "select path, seconds from header_times order by seconds desc limit 10")
    assert [seconds for _, seconds in top] == pytest.approx([s for _, s in sums.most_common(10)])
    assert top[0][0] == "src/wide.h"
    units = query(
        home, "select path, target, seconds > frontend_seconds from unit_times order by 1"
    )
    assert units == [("src/a.cpp", "lib", True), ("src/b.cpp", "lib", True)]

    write_files(code, {path: f"int other{n};\n" for n, path in enumerate(CODE)})
    refused = doxtrend(home, "times", out)
    assert refused.status == 2 and "another checkout" in refused.err

    before = column(home, SECONDS)
    for gone in (out, code, home / "cache", home / "builds"):
        shutil.rmtree(gone)
    build(home)
    assert column(home, SECONDS) == before == [pytest.approx(rebuilds(home)["src/wide.h"])]


def test_seconds_in_the_answers(tmp_path):
    home = build_history(tmp_path, CODE, CODE, CODE | {"src/own.h": "int own(int);\n"})
    first = write_files(tmp_path / "first", log((A, 9000), (B, 2000), (A, 1000), ("liblib.a", 50)))
    assert doxtrend(home, "times", first, "--release", "2").status == 0
    doxtrend(
        home,
        "times",
        write_files(
            tmp_path / "meson", log(("lib.a.p/src_a.cpp.o", 4000), ("lib.a.p/src_b.cpp.o", 2000))
        ),
    )
    assert column(home, SECONDS) == [None, 3, 6]
    assert column(home, "select build_seconds from target_summary order by release") == [None, 3, 6]
    assert "3.00 s to 6.00 s (+100.0%)" in doxtrend(home, "diff", "2", "3").out
    ranked = doxtrend(home, "hotspots", "--by", "seconds", "--format", "json").json
    assert [(row["path"], row["rebuild_seconds"]) for row in ranked] == [
        ("src/own.h", 4),
        ("src/wide.h", 6),
    ]
    doxtrend(home, "forget", "--release", "2")
    assert [path.name for path in (home / "store/times/p").iterdir()] == ["3"]


@pytest.mark.parametrize(("entries", "cause"), [([], "is partial"), ([(B, 4)], "compiler cache")])
def test_a_unit_without_a_real_time(tmp_path, entries, cause):
    home = build_history(tmp_path, CODE)
    assert (
        cause
        in doxtrend(home, "times", write_files(tmp_path / "out", log((A, 1500), *entries))).err
    )
    assert (column(home, SECONDS), rebuilds(home)) == (
        [None],
        {"src/own.h": 1.5, "src/wide.h": None},
    )


def test_traces_of_clang_19_and_one_that_is_cut_short(tmp_path):
    def source(path, start, end):
        event = {"name": "Source", "tid": 1}
        return [
            event | {"ph": "b", "ts": start, "args": {"detail": path}},
            event | {"ph": "e", "ts": end},
        ]

    events = [*source("/usr/include/map", 1e5, 3e5), *source("/ci/src/wide.h", 0, 4e5)]
    text = json.dumps(
        {"traceEvents": [*events, {"name": "ExecuteCompiler", "ph": "X", "dur": 5e5}]}
    )
    home = build_history(tmp_path, CODE)
    out = write_files(tmp_path / "out", {"src/a.json": text, "src/b.json": text[:80]})
    assert "cut short or damaged: 1 trace (b.json)" in doxtrend(home, "times", out).err
    assert query(home, "select path, is_external, units, seconds from header_times order by 1") == [
        ("/usr/include/map", True, 1, 0.2),
        ("src/wide.h", False, 1, 0.4),
    ]
    assert query(home, "select path, seconds, frontend_seconds from unit_times") == [
        ("src/a.cpp", 0.5, None)
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a": ""}, "no .ninja_log"),
        ({".ninja_log": "x"}, "no log of ninja"),
        (log(("z.cpp.o", 900)), "another checkout"),
    ],
)
def test_a_folder_without_this_releases_times(tmp_path, files, cause):
    result = doxtrend(build_history(tmp_path, CODE), "times", write_files(tmp_path / "out", files))
    assert result.status == 2 and cause in result.err


def test_times_stay_with_the_code_that_was_timed(tmp_path, home):
    code = write_files(tmp_path / "code", CODE)

    def timed(milliseconds):
        out = write_files(tmp_path / "out", log((A, milliseconds), (B, 1000)))
        assert doxtrend(home, "times", out).status == 0
        return column(home, SECONDS)

    build(home, code, from_source=True, release="main")
    assert timed(1000) == [2]
    write_files(code, CODE)  # The same code, read again.
    build(home, force=True)
    assert column(home, SECONDS) == [2]

    build(home, write_files(code, {"src/own.h": "int other;\n"}), from_source=True, release="main")
    assert column(home, SECONDS) == [None] and query(home, "from unit_times") == []
    assert "times_of_other_code" in codes(home)
    assert timed(4000) == [5]
    for seconds in (2, 5):
        doxtrend(home, "restore", "--release", "main")
        assert column(home, SECONDS) == [seconds]


def test_a_killed_command_can_be_given_again(tmp_path, monkeypatch):
    home, out = (
        build_history(tmp_path, CODE),
        write_files(tmp_path / "out", log((A, 1000), (B, 900))),
    )

    def kill(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("doxtrend.pipeline.cli.commands.times.refresh_home", kill)
        assert doxtrend(home, "times", out).status == 130
    assert doxtrend(home, "times", out).status == 0 and column(home, SECONDS) == [1.9]


def test_a_unit_that_was_built_from_other_code_has_no_time(tmp_path):
    home, code = build_history(tmp_path, CODE), tmp_path / "code"
    write_files(code, CODE | {"src/own.h": "int other;\n"})
    entries = [
        {
            "directory": str(tmp_path / "out"),
            "file": f"{code}/src/{n}.cpp",
            "command": f"g++ -o {made} -c x.cpp",
        }
        for n, made in (("a", A), ("b", B))
    ]
    out = write_files(
        tmp_path / "out", log((A, 1000), (B, 900)) | {"compile_commands.json": json.dumps(entries)}
    )
    assert "it has another src/own.h" in doxtrend(home, "times", out).err
    assert query(home, "select path, seconds from unit_times") == [("src/b.cpp", 0.9)]


def trace(seconds, header):
    events = [{"name": "ExecuteCompiler", "dur": seconds * 1e6}]
    events.append({"name": "Source", "ph": "X", "dur": 1e6, "args": {"detail": header}})
    return json.dumps({"traceEvents": events})


def test_traces_of_a_precompiled_header_and_in_a_folder_of_their_own(tmp_path, home):
    code, out = write_files(tmp_path / "code", CODE), tmp_path / "real"
    (link := tmp_path / "link").symlink_to(out)
    made = "CMakeFiles/lib.dir/cmake_pch.hxx"
    lines = {
        f"{link}/sub/{made}.cxx": f"-Xclang -emit-pch -ftime-trace -o {made}.pch",
        f"{code}/src/a.cpp": f"-ftime-trace={tmp_path}/traces -o {A}",
        f"{code}/src/b.cpp": f"-ftime-trace -o {B}",
    }
    entries = [
        {"directory": f"{link}/sub", "file": file, "command": f"clang++ {flags} -c {file}"}
        for file, flags in lines.items()
    ]
    write_files(out, {"compile_commands.json": json.dumps(entries), "stray.json": trace(9, "x.h")})
    write_files(
        out,
        {f"sub/{made}.json": trace(5, "/usr/big.h"), f"sub/{B[:-2]}.json": trace(2, "/usr/b.h")},
    )
    write_files(tmp_path, {"traces/a.cpp.json": trace(1, "/usr/a.h")})
    build(home, code, from_source=True, release="1")
    result = doxtrend(home, "times", link)
    assert "stray.json" in result.err and "wall times, as clang" in result.out
    sql = "select parse_filename(path), seconds, is_precompiled_header from unit_times order by 2"
    assert query(home, sql) == [
        ("a.cpp", 1, False),
        ("b.cpp", 2, False),
        ("cmake_pch.hxx", 5, True),
    ]
    assert column(home, SECONDS) == [8] and len(column(home, "select path from header_times")) == 3


def test_each_compilation_of_a_file_counts_for_its_own_target(tmp_path, home):
    code = write_files(tmp_path / "code", CODE)
    entries = [
        {"directory": str(tmp_path / "out"), "file": f"{code}/src/a.cpp", "command": f"g++ -D{name} -o {name}.o -c {code}/src/a.cpp"}
        for name in ("one", "two")
    ]  # fmt: skip
    made = log(("one.o", 1000), ("two.o", 3000)) | {"compile_commands.json": json.dumps(entries)}
    out = write_files(tmp_path / "out", made)
    build(home, code, from_source=True, release="1", compile_commands=str(out))
    assert "as ninja measured" in doxtrend(home, "times", out).out
    assert column(home, "select build_seconds from target_summary order by 1") == [1, 3]
