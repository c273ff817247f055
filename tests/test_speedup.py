"""`doxtrend speedup`, with real CMake builds."""

import os
import shlex
import subprocess

import pytest

from doxtrend.pipeline.advice.proof.processes import Processes
from doxtrend.pipeline.advice.unity import judging
from doxtrend.pipeline.ingest.source.builds.compile_commands import read_compile_commands
from doxtrend.pipeline.speedup.assembly import read_assembly
from doxtrend.pipeline.speedup.building import Builder, Timing
from doxtrend.pipeline.speedup.compiling import Compiler
from doxtrend.pipeline.speedup.confining import can_confine
from doxtrend.pipeline.speedup.proving import Prover
from doxtrend.pipeline.speedup.same_code import differences
from tests.support.cmake import CMakeProject, succeeds
from tests.support.harness import doxtrend, write_files
from tests.support.repository import commit, edit, git

COMMON = "#include <string>"
MAIN = {"main.cpp": "int main() { return 0; }\n"}
# Each pair has whether it means the same together as apart.
PAIRS = {
    "strings, tables, exceptions and lambdas": (
        True,
        """#include <string>
        static const std::string name = "a";
        int g(int) noexcept(false) { return 1; }
        int a(int x) { switch (x) { case 0: return 3; case 1: return 9; case 2: return 4;
            case 3: return 7; case 4: return 1; } return [&] { return name.size() + 1.5; }(); }""",
        """#include <iostream>
        int g(int);
        static int calls;
        int b() { std::string s = "a"; static int n; try { return g(++calls + ++n); } catch (int) { return 2.5; } }""",
    ),
    "thunks": (
        True,
        *(
            f"struct L{n} {{ virtual ~L{n}(); }}; struct R{n} {{ virtual ~R{n}(); }};"
            f"struct B{n} : L{n}, R{n} {{ ~B{n}(); }}; B{n}::~B{n}() {{}}"
            for n in "ab"
        ),
    ),
    "a thunk for an implicit destructor": (
        True,
        '#include "both.h"\nstruct More : Both { More(); };\nMore::More() {}',
        '#include "both.h"\nint Both::f() { return 1; }',
    ),
    "an overload": (
        False,
        "static int pick(int) { return 1; } int a() { return pick(0); }",
        "static int pick(long) { return 0; } int b() { return pick(0); }",
    ),
    "a text from a macro": (
        False,
        '#define WHO "a"',
        '#ifndef WHO\n#define WHO "b"\n#endif\nconst char* b() { return WHO; }',
    ),
    "a value at start-up": (
        False,
        "#define N 7",
        "#ifndef N\n#define N 8\n#endif\nint f(int); int b = f(N);",
    ),
    "a switch at start-up": (
        False,
        "#define ON 1\nint f(int); int a = f(0) + f(1);",
        "#ifndef ON\n#define ON 0\n#endif\nint f(int); int b = f(ON);",
    ),
    "a shared static": (
        False,
        '#include "calls.h"\nvoid a() { ++calls; }',
        '#include "calls.h"\nint b() { return calls; }',
    ),
}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_proof_tells_changed_code_from_the_same(tmp_path, compiler):
    files = {
        "calls.h": "#pragma once\nstatic int calls;\n",
        "both.h": "#pragma once\nstruct Base { virtual ~Base(); };\n"
        "struct Other { virtual ~Other() {} };\nstruct Both : Base, Other { virtual int f(); };\n",
    }
    for number, (_, a, b) in enumerate(PAIRS.values()):
        files |= {f"a{number}.cpp": f"{a}\n", f"b{number}.cpp": f"{b}\n"}
    project = CMakeProject(tmp_path, files, compiler=compiler)
    commands = {one.file.rpartition("/")[2]: one for one in read_compile_commands(project.out)}
    tool = Compiler(tmp_path, Processes(), dict(os.environ))

    def assembly(*names):
        compiled = tool.compile([commands[name] for name in names], None)
        assert compiled.messages is None
        return read_assembly(compiled.assembly)

    for number, (name, (is_same, _, _)) in enumerate(PAIRS.items()):
        a, b = f"a{number}.cpp", f"b{number}.cpp"
        found = list(differences([assembly(a), assembly(b)], assembly(a, b)))
        assert {one.source for one in found} == (set() if is_same else {1}), (name, found)


def speedup(project, *flags):
    file = project.out.parent / "doxtrend.cmake"
    result = doxtrend(project.home, "speedup", project.out, "--output", file, "--cores", 1, *flags)
    assert result.status == 0, result.err
    return result, file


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

    result, file = speedup(project, "--test")
    assert state_of(project.code, project.out) == before and not project.home.exists()
    assert "The 1 test that passed" in result.out
    rows = [line.split() for line in result.out.splitlines() if "%" in line and "pace" not in line]
    assert [row[-1] for row in rows[:4]] == ["measured"] * 2 + ["estimated"] * 2
    assert str(tmp_path) not in file.read_text() and "_deps/dep-src/d.cpp" in file.read_text()

    (tmp_path / "gone.tar").rename(tmp_path / "dep.tar")
    (line,) = (one for one in result.out.splitlines() if "CMAKE_PROJECT_INCLUDE" in one)
    succeeds([*shlex.split(line), "-DCMAKE_CXX_COMPILER_LAUNCHER="])
    succeeds(["cmake", "--build", project.out])
    assert "unity_doxtrend" in (project.out / "compile_commands.json").read_text()
    assert "in 2 groups" in speedup(project, "--for", "clean")[0].out  # The old plan is left off.


@pytest.fixture
def without_rules(monkeypatch):
    monkeypatch.setattr(judging, "SOURCE_RULES", ())
    monkeypatch.setattr(judging, "PAIR_RULES", ())


def test_what_the_rules_miss_is_found_and_moved_out(tmp_path, without_rules):
    files = {
        "a.cpp": "static int pick(int) { return 1; }\nstatic int limit;\n",
        "b.cpp": "static int limit;\nint b() { return limit; }\n",
        "main.cpp": "static int pick(long) { return 0; }\nint main() { return pick(0); }\n",
        "parts/used.cpp": f"{COMMON}\nint plugins;\n",
        "parts/unused.cpp": f"{COMMON}\nextern int plugins;\nstatic int enrolled = ++plugins;\n",
        "user.cpp": "extern int plugins;\nint user() { return plugins; }\n",
    }
    cmake = "add_library(parts parts/used.cpp parts/unused.cpp)\ntarget_link_libraries(app parts)"
    project = CMakeProject(tmp_path, files, COMMON, cmake)
    result, file = speedup(project)
    assert "b.cpp leaves its group, in which it does not compile: redefinition" in result.out
    assert "main.cpp leaves its group, in which main changes" in result.out
    assert "app would run the start-up code of unused.cpp" in result.out
    assert project.status_with(f"include({file})") == 0


def test_a_part_that_fails_a_test_is_dropped(tmp_path):
    parts = {f"parts/{n}.cpp": f"{COMMON}\nint {n}() {{ return 0; }}\n" for n in "ab"}
    cmake = """add_library(parts parts/a.cpp parts/b.cpp)
    enable_testing()
    add_test(NAME has_its_member COMMAND ${CMAKE_AR} t $<TARGET_FILE:parts>)
    set_tests_properties(has_its_member PROPERTIES PASS_REGULAR_EXPRESSION a.cpp.o)"""
    result, file = speedup(CMakeProject(tmp_path, MAIN | parts, COMMON, cmake), "--test")
    assert "of parts is dropped, since with it tests fail: has_its_member" in result.out
    assert "doxtrend_group(app" in file.read_text() and "TARGET parts" not in file.read_text()


@pytest.mark.parametrize("times", [1, 0.5, 50])
def test_a_machine_that_changes_its_pace_is_not_taken_for_the_plan(tmp_path, monkeypatch, times):
    build, timings = Builder.build, [Timing(10, 10, 100), Timing(4 / times, 4, 100 * times)]
    monkeypatch.setattr(Builder, "build", lambda *a: build(*a)._replace(timing=timings.pop(0)))
    result, _ = speedup(CMakeProject(tmp_path, MAIN, COMMON))
    (row,) = (one for one in result.out.splitlines() if "CPU time" in one and "-60.0%" in one)
    assert row.endswith("measured" if times == 1 else "estimated")
    assert (f"ran {times:.1f} times as fast" in result.out) == (times != 1)


@pytest.mark.parametrize("is_still_slower", [False, True])
def test_a_part_is_dropped_only_if_it_loses_twice(tmp_path, monkeypatch, is_still_slower):
    monkeypatch.setattr(Prover, "_saving_so_far", lambda *_: -1)
    if is_still_slower:
        monkeypatch.setattr(Prover, "_saving_now", lambda *_: -1)
    result, _ = speedup(CMakeProject(tmp_path, MAIN, COMMON))
    assert ("app stays as it is, since its plan is not faster" in result.err) == is_still_slower


def test_a_build_with_unity_has_nothing_to_gain(tmp_path):
    project = CMakeProject(
        tmp_path, MAIN, COMMON, "set_property(TARGET app PROPERTY UNITY_BUILD ON)"
    )
    result, file = speedup(project)
    assert "nothing to gain" in result.out and not file.exists()
    assert " more: the target has a unity build already." in result.out


def test_a_build_keeps_its_own_precompiled_header(tmp_path):
    cmake = "target_precompile_headers(app PRIVATE <vector>)"
    project = CMakeProject(tmp_path, MAIN, f"{COMMON}\nstd::vector<int> all();", cmake)
    _, file = speedup(project)
    assert "target_precompile_headers(app" not in file.read_text()
    assert project.status_with(f"include({file})") == 0


def test_clear_messages(tmp_path):
    project = CMakeProject(tmp_path, {"main.cpp": "int main() { return nothing; }\n"})
    other = doxtrend(project.home, "speedup", project.code)
    assert other.status == 2 and "no CMakeCache.txt" in other.err
    lists = project.code / "CMakeLists.txt"
    assert doxtrend(project.home, "speedup", project.out, "--output", lists).status == 2
    broken = doxtrend(project.home, "speedup", project.out, "--output", tmp_path / "plan.cmake")
    assert broken.status == 1 and "fails as it is" in broken.err
    assert f"{project.code}/main.cpp:1" in broken.err


def files_below(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "cmake",
    [
        "set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY {outside})",
        "set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:{outside}>)",
        "set(EXECUTABLE_OUTPUT_PATH {outside})",
        "add_custom_command(TARGET app POST_BUILD COMMAND cp app {outside}/app)",
    ],
)
def test_the_users_own_program_stays(tmp_path, home, cmake):
    outside = write_files(tmp_path / "bin", {"app": "the user's own"})
    project = CMakeProject(tmp_path, MAIN, cmake=cmake.format(outside=outside))
    if "POST_BUILD" in cmake and not can_confine():
        pytest.skip("this kernel has no Landlock")
    result = doxtrend(home, "speedup", project.out, "--output", tmp_path / "plan.cmake")
    assert result.status == ("POST_BUILD" in cmake), result.err
    assert files_below(outside) == {outside / "app": b"the user's own"}


def test_a_worktree_that_updates_a_submodule_stays(tmp_path, home):
    edit(tmp_path / "module", "Start", {"m.h": ""})
    allowing = ("-c", "protocol.file.allow=always")
    update = f"git {' '.join(allowing)} submodule update --init"
    cmake = f"execute_process(COMMAND {update} WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}})"
    project = CMakeProject(tmp_path, MAIN, cmake=cmake)
    commit(project.code)
    git(project.code, *allowing, "submodule", "add", "--quiet", str(tmp_path / "module"))
    commit(project.code)
    git(project.code, "worktree", "add", "--quiet", str(tmp_path / "tree"))
    succeeds(["cmake", "-G", "Ninja", "-S", tmp_path / "tree", "-B", tmp_path / "built"])
    before = files_below(project.code), files_below(tmp_path / "tree")
    result = doxtrend(home, "speedup", tmp_path / "built", "--output", tmp_path / "plan.cmake")
    assert result.status == 0, result.err
    assert (files_below(project.code), files_below(tmp_path / "tree")) == before
