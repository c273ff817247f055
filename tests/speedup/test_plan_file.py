"""The file that `speedup` writes, as a team uses it from then on."""

import shlex
import shutil
import subprocess

import pytest

from tests.support.cmake import CMakeProject, succeeds
from tests.support.harness import doxtrend, program, write_files
from tests.support.repository import commit

COMMON = "#include <string>"
MAIN = {"main.cpp": "int main() { return 0; }\n"}
AS_BEFORE = "doxtrend: these build as before"
NO_GROUPS = "set_property(TARGET app PROPERTY UNITY_BUILD OFF)\n"


def test_it_applies_only_where_it_was_proved(tmp_path):
    files = MAIN | {f"parts/{n}.cpp": f"{COMMON}\nint {n}();\n" for n in "ab"}
    files["config.h.in"] = "#cmakedefine CHECKED\n"
    cmake = """option(CHECKED "" OFF)
    configure_file(config.h.in made/config.h)
    add_library(parts parts/a.cpp parts/b.cpp)
    target_include_directories(parts PRIVATE ${CMAKE_BINARY_DIR}/made)
    add_library(settings INTERFACE)
    target_compile_definitions(settings INTERFACE ${MOCKS} COMMIT="${COMMIT}1")
    target_link_libraries(app settings)"""
    project = CMakeProject(tmp_path, files, COMMON, cmake)
    project.sped_up()
    for option, affected, left in [
        ("-DCOMMIT=abc", None, 2),
        ("-DMOCKS=MOCKED", "app", 1),
        ("-DCHECKED=ON", "parts", 1),
        ("-DCMAKE_BUILD_TYPE=Release", "app, parts", 0),
        ("-DCMAKE_CXX_FLAGS=-fshort-enums", "app, parts", 0),
        ("-DDOXTREND_SPEEDUP=OFF", None, 0),
    ]:
        usual = ("-DMOCKS=", "-DCHECKED=OFF", "-DCMAKE_BUILD_TYPE=", "-DCMAKE_CXX_FLAGS=")
        lines = [line for line in project.turn_on(*usual, option).splitlines() if AS_BEFORE in line]
        assert [f"proof: {affected}." in line for line in lines] == ([True] if affected else [])
        assert len(project.groups()) == left, option


def test_it_stays_safe_as_the_project_moves_on(tmp_path):
    printing = '#include <cstdio>\nstatic int {0}_ = std::puts("{0}");\n'.format
    old = {f"old/{n}.cpp": f"{COMMON}\nint old_{n}();\n" for n in "ab"}
    files = MAIN | {f"{n}.cpp": printing(n) for n in "ac"}
    first = CMakeProject(
        tmp_path / "here", files | old, COMMON, "add_library(old old/a.cpp old/b.cpp)"
    )
    first.speedup()
    moved = CMakeProject(tmp_path / "else where", files | {"new.cpp": "int u1();\n"}, COMMON)
    shutil.move(first.plan, moved.plan)
    shutil.rmtree(tmp_path / "here")
    assert AS_BEFORE not in moved.turn_on() and moved.output() == "a\nc\n"
    assert "u1.cpp.o" not in moved.ninjas_commands() and "new.cpp.o" in moved.ninjas_commands()

    lists = moved.top / "CMakeLists.txt"
    text = lists.read_text()
    write_files(moved.top, {"b.cpp": printing("b")})
    for change, output in ((('"c.cpp"', "b.cpp c.cpp"), "a\nb\nc\n"), (('"u7.cpp"', ""), "a\nc\n")):
        lists.write_text(text.replace(*change))
        assert "proof: a group of app." in moved.turn_on() and moved.output() == output


def flags_in(command):
    words = shlex.split(command)
    del words[words.index("-o") + 1]
    return set(words)


def test_each_source_keeps_its_plain_entry_in_the_compile_commands(tmp_path):
    files = MAIN | {f"lib/{n}.cpp": f"#include <string>\nint {n}();\n" for n in "abcdef"}
    files["lib/CMakeLists.txt"] = """set(CMAKE_CXX_FLAGS -fno-rtti)
    add_definitions(-DOF_THE_FOLDER)
    add_library(lib SHARED a.cpp b.cpp c.cpp d.cpp e.cpp f.cpp)
    target_include_directories(lib PUBLIC .)
    set_property(TARGET lib PROPERTY UNITY_BUILD OFF)
    set_property(SOURCE a.cpp PROPERTY COMPILE_DEFINITIONS OWN)"""
    project = CMakeProject(
        tmp_path, files, COMMON, "add_subdirectory(lib)\ntarget_link_libraries(app lib)"
    )

    def entries():
        return {
            name: list(map(flags_in, project.commands_of(name)))
            for name in ("u1.cpp", "a.cpp", "b.cpp")
        }

    before = entries()
    project.sped_up()
    assert project.groups() and "cmake_pch" in project.ninjas_commands() and entries() == before


def test_the_headers_of_the_project_keep_their_warnings(tmp_path):
    files = MAIN | {"own.h": "#pragma once\n#include <string>\n"}
    cmake = f"{NO_GROUPS}target_compile_options(app PRIVATE -Werror)"
    project = CMakeProject(tmp_path, files, '#include "own.h"', cmake)
    assert "a precompiled header for 1 target" in project.sped_up()
    write_files(project.code, {"own.h": files["own.h"] + "inline int none() {}\n"})
    built = subprocess.run(["cmake", "--build", project.out], capture_output=True, text=True)
    assert built.returncode and "no return statement" in built.stdout


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_warm_build_hits_in_ccache(tmp_path, monkeypatch, compiler):
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "cache"))
    options = [f"-DCMAKE_CXX_COMPILER_LAUNCHER={program('ccache')}"]
    project = CMakeProject(
        tmp_path, MAIN, "#include <string>", NO_GROUPS, compiler, options=options
    )
    project.speedup()
    project.turn_on()
    for _ in range(2):
        succeeds(["ccache", "--zero-stats"])
        succeeds(["cmake", "--build", project.out, "--clean-first"])
    counts = dict(line.split() for line in succeeds(["ccache", "--print-stats"]).splitlines())
    assert "cmake_pch" in project.ninjas_commands()
    assert int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]) >= 9


def test_programs_share_a_header_without_needing_each_other(tmp_path):
    tools = {f"t/{n}.cpp": "#include <string>\nint main() { return 0; }\n" for n in range(6)}
    cmake = "".join(f"if(NOT NO_{n})\nadd_executable(t{n} t/{n}.cpp)\nendif()\n" for n in range(6))
    project = CMakeProject(tmp_path, MAIN | tools, "", cmake)
    project.sped_up()
    assert project.ninjas_commands().count("-x c++-header") == 1
    assert "t1.dir" not in succeeds(["ninja", "-C", project.out, "-t", "commands", "t0"])
    assert AS_BEFORE not in project.turn_on("-DNO_0=ON") and project.output() == ""


def test_several_folders_give_one_file_that_suits_ninja_multi_config(tmp_path):
    project = CMakeProject(tmp_path, MAIN, COMMON, options=["-DCMAKE_BUILD_TYPE=MinSizeRel"])
    several = tmp_path / "several"
    succeeds(["cmake", "-G", "Ninja Multi-Config", "-S", project.code, "-B", several])
    project.speedup(several, "--allow-inlining")
    assert AS_BEFORE not in project.turn_on() and project.groups()
    said = succeeds(["cmake", f"-DCMAKE_PROJECT_INCLUDE={project.plan}", several])
    assert "RELEASE, RELWITHDEBINFO will build as before" in said
    for name, is_planned in (("Debug", True), ("Release", False)):
        assert (
            "u1.cpp" not in succeeds(["cmake", "--build", several, "--config", name])
        ) == is_planned
        succeeds([several / name / "app"])


def test_it_works_with_make_and_beside_the_plan_of_a_dependency(tmp_path):
    dep = {f"{n}.cpp": f"{COMMON}\nint {n}();\n" for n in "abcd"}
    lists = "cmake_minimum_required(VERSION 3.20)\nproject(dep C CXX)\nset(CMAKE_CXX_STANDARD 17)\n"
    lists += f"add_library(dep {' '.join(dep)})\ninclude(doxtrend.cmake OPTIONAL)\n"
    folder = write_files(tmp_path / "code" / "dep", dep | {"CMakeLists.txt": lists})
    succeeds(["cmake", "-G", "Unix Makefiles", "-S", folder, "-B", tmp_path / "dep"])
    own = doxtrend(
        tmp_path / "home",
        "speedup",
        tmp_path / "dep",
        "--cores",
        1,
        "--output",
        folder / "doxtrend.cmake",
    )
    assert "4 sources in 1 group" in own.out
    project = CMakeProject(tmp_path, MAIN, COMMON, "add_subdirectory(dep EXCLUDE_FROM_ALL)")
    project.sped_up()
    assert (
        "dep-" in succeeds(["cmake", "--build", project.out, "--target", "dep"])
        and project.groups()
    )


def test_qts_tools_still_find_the_sources_that_two_targets_share(tmp_path):
    printing = '#include <string>\n#include <cstdio>\nstatic int {0}_ = std::puts("{0}");\n'.format
    files = MAIN | {f"both/{n}.cpp": printing(n) for n in "ab"}
    files |= {f"other/{n}.cpp": f"{COMMON}\nint {n}();\n" for n in "cd"}
    cmake = """add_executable(other other/c.cpp other/d.cpp main.cpp both/a.cpp ${MORE} both/b.cpp)
    target_sources(app PRIVATE both/a.cpp both/b.cpp)
    set_target_properties(app other PROPERTIES AUTOMOC ON)"""
    project = CMakeProject(tmp_path, files, COMMON, cmake)
    project.sped_up()
    lists = project.top / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("${MORE}", "both/new.cpp"))
    write_files(project.top, {"both/new.cpp": printing("new")})
    assert "a group of other" in project.turn_on() and project.output() == "a\nb\n"
    succeeds(["cmake", "--build", project.out, "--clean-first"])
    assert succeeds([project.out / "other"]) == "a\nnew\nb\n"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Returns a project that uses its plan, and a function that gives it other code."""
    files = MAIN | {"narrow.h": "#pragma once\ninline int pick(int) { return 1; }\n"}
    project = CMakeProject(tmp_path_factory.mktemp("guarded"), files, COMMON)
    project.sped_up()
    commit(project.code)

    def change(texts):
        subprocess.run(["git", "checkout", "--quiet", "."], cwd=project.code, check=True)
        write_files(project.code, texts)

    return project, change


@pytest.mark.parametrize(
    ("texts", "complaint"),
    [
        ({"u1.cpp": "int more;\n"}, None),
        ({"u1.cpp": "std::string name;\n"}, "The build fails as it is, with no plan"),
        (
            {"u1.cpp": '#include "narrow.h"\n', "u2.cpp": "int pick(long) { return 0; }\nint f() { return pick(0); }\n"},
            "u2.cpp: f changes",
        ),
    ],
)  # fmt: skip
def test_check_fails_an_edit_that_needs_the_plan_or_is_changed_by_it(guarded, texts, complaint):
    project, change = guarded
    change(texts)
    before = project.plan.read_bytes()
    result = doxtrend(project.home, "speedup", "--check", project.out)
    assert result.status == bool(complaint) and (complaint or "holds") in result.out + result.err
    assert project.plan.read_bytes() == before


def test_check_needs_a_plan(tmp_path):
    project = CMakeProject(tmp_path, MAIN)
    result = doxtrend(project.home, "speedup", "--check", project.out)
    assert result.status == 2 and "uses no plan" in result.err


def test_the_gate_judges_the_groups_that_the_build_uses(tmp_path, guarded):
    project, change = guarded

    def check(texts):
        change(texts)
        flags = ("--from-source", "--baseline", "HEAD", "--compile-commands", project.out)
        return doxtrend(tmp_path / "none", "check", project.code, *flags)

    assert check({"u1.cpp": "static int limit;\n"}).status == 0
    clash = check({"u1.cpp": "static int limit;\n", "u2.cpp": "static int limit;\n"})
    assert clash.status == 1 and "u1.cpp and u2.cpp share a group" in clash.out
