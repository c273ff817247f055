"""`doxtrend speedup`, with real CMake builds: what it groups, drops and says."""

import shlex
import subprocess

import pytest

from doxtrend.pipeline.advice.builds import grouping
from doxtrend.pipeline.speedup import proving
from doxtrend.pipeline.toolchain.cmake_build import Builder, Timing
from tests.support.cmake import CMakeProject, succeeds
from tests.support.harness import doxtrend, program, write_files
from tests.support.repository import commit, edit

COMMON = "#include <string>"
MAIN = {"main.cpp": "int main() { return 0; }\n"}


def state_of(*folders):
    return {path: path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*")}


def test_one_command_gives_a_measured_plan_and_writes_nothing_else(tmp_path):
    cmake = """
    file(WRITE ${CMAKE_SOURCE_DIR}/stamp.txt "configured")
    add_custom_command(OUTPUT made.cpp COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/made.in made.cpp)
    include(FetchContent)
    FetchContent_Declare(dep URL ${ARCHIVE})
    FetchContent_MakeAvailable(dep)
    target_sources(app PRIVATE made.cpp plain.c)
    target_link_libraries(app dep)
    enable_testing()
    add_test(NAME runs COMMAND app)
    """.replace("${ARCHIVE}", str(tmp_path / "dep.tar"))
    dep = {f"dep/{n}.cpp": f"{COMMON}\nint {n}() {{ return 0; }}\n" for n in "de"}
    write_files(tmp_path, dep | {"dep/CMakeLists.txt": "add_library(dep d.cpp e.cpp)\n"})
    subprocess.run(["tar", "cf", "dep.tar", "dep"], cwd=tmp_path, check=True)
    files = MAIN | {"made.in": f"{COMMON}\nint made;\n", "plain.c": "int plain;\n"}
    project = CMakeProject(tmp_path, files, COMMON, cmake)
    succeeds(["cmake", "-DCMAKE_CXX_COMPILER_LAUNCHER=/nowhere/ccache", project.out])
    (tmp_path / "dep.tar").rename(tmp_path / "gone.tar")
    commit(project.code)
    for n in range(5):
        edit(project.code, "Work", {"main.cpp": MAIN["main.cpp"] + "\n" * (n + 1)})
    before = state_of(project.code, project.out)

    result, file = project.speedup("--test"), project.plan
    assert state_of(project.code, project.out) == before and not project.home.exists()
    assert "The 1 test that passed" in result.out
    rows = [line.split() for line in result.out.splitlines() if "%" in line and "load" not in line]
    assert [row[-1] for row in rows[:3]] == ["measured", "measured", "estimated"]
    assert len(result.out.partition("The slowest compilations")[2].split("\n\n")[0].split("\n")) > 2
    assert str(tmp_path) not in file.read_text() and "_deps/dep-src/d.cpp" in file.read_text()

    (tmp_path / "gone.tar").rename(tmp_path / "dep.tar")
    (line,) = (one for one in result.out.splitlines() if "CMAKE_PROJECT_INCLUDE" in one)
    succeeds([*shlex.split(line), "-DCMAKE_CXX_COMPILER_LAUNCHER="])
    succeeds(["cmake", "--build", project.out])
    assert project.groups()
    assert "in 2 groups" in project.speedup("--for", "clean").out  # The old plan is left off.


def test_what_the_rules_miss_is_found_and_moved_out(tmp_path, monkeypatch):
    monkeypatch.setattr(grouping, "clashes", lambda *_: ())
    files = {
        "a.cpp": "static int pick(int) { return 1; }\nstatic int limit;\n",
        "b.cpp": "static int limit;\nint b() { return limit; }\n",
        "c.cpp": "static int pick(long) { return 0; }\n"
        "namespace n { template <class T> int used() { return pick(0); } }\n"
        "int c() { return n::used<int>(); }\n",
        "main.cpp": "int c();\nint main() { return c(); }\n",
    }
    answer = CMakeProject(tmp_path, files, COMMON).sped_up()
    assert "b.cpp leaves its group: there, it does not compile: redefinition" in answer
    assert "c.cpp leaves its group: there, n::used<int> changes" in answer


# With both headers, `pick(0)` would call the other function, and `pick(0L)` would not.
PICKING = {
    "narrow.h": "#pragma once\ninline int pick(int) { return 1; }\n",
    "wide.h": "#pragma once\ninline int pick(long) { return 0; }\n",
    "a.cpp": f'{COMMON}\n#include "narrow.h"\nint a() {{ return pick(0); }}\n',
}


def picking(body):
    return PICKING | {"main.cpp": f'{COMMON}\n#include "wide.h"\nint main() {{\n{body}\n}}\n'}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_sources_that_fail_in_a_group_get_one_of_their_own(tmp_path, compiler):
    other = {"b.cpp": f'{COMMON}\n#include "wide.h"\nint b() {{ return pick(0); }}\n'}
    project = CMakeProject(tmp_path, picking("return pick(0);") | other, COMMON, compiler=compiler)
    answer = project.sped_up()
    assert "main.cpp leaves its group: there, main changes" in answer
    assert {"b", "main"} in project.groups()
    assert ("Not proved: the `catch` blocks" in answer) == (compiler == "clang++")


@pytest.mark.parametrize("start", ["int n = 0", "int n; Count() : n(0) {}"])
def test_a_constant_with_a_mutable_member_is_not_shared(tmp_path, start):
    files = {
        "count.h": f"#pragma once\nstruct Count {{ mutable {start}; }};\nstatic const Count count{{}};\n",
        "a.cpp": '#include "count.h"\nvoid a() { ++count.n; }\n',
        "main.cpp": '#include "count.h"\nvoid a();\nint main() { a(); return count.n; }\n',
    }
    assert "variable count would be shared" in CMakeProject(tmp_path, files, COMMON).sped_up()


def enrolling(name, more=""):
    return f'{COMMON}\n#include <cstdio>\nstatic int {name}_ = std::puts("{name}");\n{more}\n'


def test_self_registering_sources_join_groups_and_keep_their_order(tmp_path):
    files = {f"{n}.cpp": enrolling(n, "static int limit;" if n in "bc" else "") for n in "abcdefg"}
    cmake = "set_property(SOURCE e.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)"
    project = CMakeProject(tmp_path, MAIN | files, COMMON, cmake)
    assert "dropped" not in project.sped_up()
    assert sorted("".join(sorted(one & set("abcdefg"))) for one in project.groups()) == [
        "ab",
        "cd",
        "fg",
    ]


def test_link_time_optimisation_allows_groups_but_has_its_own_order(tmp_path):
    files = {f"{n}.cpp": enrolling(n) for n in "ab"}
    cmake = "set_property(TARGET app PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)"
    project = CMakeProject(
        tmp_path, MAIN | files, COMMON, cmake, options=["-DCMAKE_BUILD_TYPE=Release"]
    )
    assert "Not proved: the optimised code" in project.sped_up()
    assert [group & set("ab") for group in project.groups()] == [set()]


def test_an_archive_groups_only_what_no_program_can_notice(tmp_path):
    parts = {
        "used": "int used() { return 0; }",
        "idle": "inline int twice(int n) { return 2 * n; } int size = twice(4);",
        "prints": '#include <cstdio>\nint printed = std::puts("a");',
        "needs": "extern int printed; int needs() { return printed; }",
        "hook": "int hook() { return 1; }",
    }
    files = {f"parts/{name}.cpp": f"{COMMON}\n{text}\n" for name, text in parts.items()}
    cmake = f"add_library(parts {' '.join(files)})\ntarget_link_libraries(app parts)"
    main = "int used(); int hook() __attribute__((weak));\nint main() { return used() || hook; }\n"
    project = CMakeProject(tmp_path, {"main.cpp": main} | files, COMMON, cmake)
    assert "dropped" not in project.sped_up()
    assert [group for group in project.groups() if group & set(parts)] == [{"used", "idle"}]


def test_a_call_that_the_linker_wraps_stays_wrapped(tmp_path):
    files = {
        "clock.cpp": 'extern "C" int now() { return 1; }\n',
        "mock.cpp": 'extern "C" int __wrap_now() { return 0; }\n',
        "main.cpp": 'extern "C" int now();\nint main() { return now(); }\n',
    }
    project = CMakeProject(
        tmp_path, files, COMMON, "target_link_options(app PRIVATE LINKER:--wrap=now)"
    )
    assert "main.cpp leaves its group: there, the linker no longer wraps now" in project.sped_up()


def test_an_optimised_build_gets_groups_only_if_its_user_allows_inlining(tmp_path):
    body = "#ifdef __OPTIMIZE__\nreturn pick(0);\n#endif"
    project = CMakeProject(
        tmp_path, picking(body), "#include <string>", options=["-DCMAKE_BUILD_TYPE=Release"]
    )
    answer = project.sped_up()
    assert not project.groups() and "cmake_pch" in project.ninjas_commands()
    (line,) = (one for one in answer.splitlines() if "--allow-inlining" in one)
    bolder = doxtrend(project.home, *shlex.split(line)[1:])
    assert "main.cpp leaves its group" in bolder.out and "compared at -O0" in bolder.out
    assert project.output() == "" and project.groups()


def test_a_new_warning_costs_one_source_where_it_is_an_error(tmp_path):
    files = {f"{n}.h": f"#pragma once\n#define KIND {n}\n" for n in "ab"}
    files |= {f"{n}.cpp": f'{COMMON}\n#include "{n}.h"\n' for n in "ab"}
    project = CMakeProject(
        tmp_path, MAIN | files, COMMON, "target_compile_options(app PRIVATE -Werror)"
    )
    assert (
        'b.cpp leaves its group: there, it does not compile: "KIND" redefined' in project.sped_up()
    )


def test_a_source_that_a_header_would_change_does_without(tmp_path):
    main = {"main.cpp": "#include <string>\n#ifdef M_PI\n#error\n#endif\nint main() {}\n"}
    cmake = "set_property(TARGET app PROPERTY UNITY_BUILD OFF)"
    project = CMakeProject(tmp_path, main, "#include <string>\n#include <random>", cmake)
    answer = project.sped_up()
    assert "main.cpp is compiled as before" in answer and "its target has UNITY_BUILD OFF" in answer
    assert not project.groups()


def test_a_part_that_fails_a_test_is_dropped(tmp_path):
    parts = {f"parts/{n}.cpp": f"{COMMON}\nint {n}() {{ return 0; }}\n" for n in "ab"}
    cmake = """add_library(parts parts/a.cpp parts/b.cpp)
    enable_testing()
    add_test(NAME has_its_member COMMAND ${CMAKE_AR} t $<TARGET_FILE:parts>)
    set_tests_properties(has_its_member PROPERTIES PASS_REGULAR_EXPRESSION a.cpp.o)"""
    project = CMakeProject(tmp_path, MAIN | parts, COMMON, cmake)
    answer = project.sped_up("--test")
    assert "parts/a.cpp and 1 more is dropped: with it, tests fail: has_its_member" in answer
    assert len(project.groups()) == 1


@pytest.mark.parametrize("times", [1, 0.5, 50])
def test_a_machine_that_changes_its_pace_is_not_taken_for_the_plan(tmp_path, monkeypatch, times):
    build, timings = Builder.build, [Timing(10, 10, 100), Timing(4 / times, 4, 100 * times)]

    def timed(*arguments):
        outcome, records = build(*arguments)
        return outcome._replace(timing=timings.pop(0)), records

    monkeypatch.setattr(Builder, "build", timed)
    monkeypatch.setattr(proving, "_LEAST_LOSS", float("inf"))
    answer = CMakeProject(tmp_path, MAIN).speedup().out
    (row,) = (one for one in answer.splitlines() if "CPU time" in one and "-60.0%" in one)
    assert row.endswith("measured" if times == 1 else "estimated")
    assert (f"ran {times:.1f} times as fast" in answer) == (times != 1)


def test_a_target_that_is_slower_stays_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(proving, "_LEAST_LOSS", float("-inf"))
    project = CMakeProject(tmp_path, MAIN)
    assert "app stays as it is, since it is slower" in project.speedup().out
    assert not project.plan.exists()


def test_a_build_with_unity_has_nothing_to_gain(tmp_path):
    project = CMakeProject(
        tmp_path, MAIN, COMMON, "set_property(TARGET app PROPERTY UNITY_BUILD ON)"
    )
    assert "nothing to gain" in project.speedup().out and not project.plan.exists()


def test_a_build_keeps_its_own_precompiled_header(tmp_path):
    cmake = "target_precompile_headers(app PRIVATE <vector>)"
    project = CMakeProject(tmp_path, MAIN, f"{COMMON}\nstd::vector<int> all();", cmake)
    assert "precompiled header for" not in project.sped_up()
    assert "<string>" not in (project.out / "CMakeFiles/app.dir/cmake_pch.hxx").read_text()


def test_a_build_with_coverage_gets_a_plan(tmp_path):
    project = CMakeProject(tmp_path, MAIN, COMMON, options=["-DCMAKE_CXX_FLAGS=--coverage"])
    assert "9 sources in 1 group" in project.sped_up()


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["GXX", "CLANG"])
def test_the_newest_tools_and_their_search_for_modules(tmp_path, compiler):
    files = {f"{n}.cpp": enrolling(n, "#include <iostream>") for n in "ab"} | {
        "c.cpp": "struct Box { Box(); ~Box(); };\nBox::Box() {}\nBox::~Box() {}\n",
        "tool/a.cpp": f"{COMMON}\nint a;\n",
        "tool/b.cpp": f"{COMMON}\nint main() {{}}\n",
    }
    cmake = """cmake_policy(VERSION 3.28)
    set(CMAKE_CXX_STANDARD 20)
    add_executable(tool tool/a.cpp tool/b.cpp)"""
    tools = {name: program(name, f"DOXTREND_NEW_{name}") for name in ("CMAKE", compiler)}
    project = CMakeProject(
        tmp_path, MAIN | files, COMMON, cmake, tools[compiler], tool=tools["CMAKE"]
    )
    assert "14 sources in 2 groups" in project.sped_up()


def test_clear_messages(tmp_path):
    project = CMakeProject(tmp_path, {"main.cpp": "int main() { return nothing; }\n"})
    other = doxtrend(project.home, "speedup", project.code)
    assert other.status == 2 and "no CMakeCache.txt" in other.err
    lists = project.code / "CMakeLists.txt"
    assert doxtrend(project.home, "speedup", project.out, "--output", lists).status == 2
    broken = doxtrend(project.home, "speedup", project.out, "--output", tmp_path / "plan.cmake")
    assert broken.status == 1 and "fails as it is" in broken.err
    assert f"{project.code}/main.cpp:1" in broken.err
