"""A trial is the user's own build, and changes nothing of the user's."""

import os
import signal

import psutil
import pytest

from doxtrend.pipeline.toolchain import cmake_build
from doxtrend.pipeline.toolchain.confining import can_confine
from tests.support.cmake import CMakeProject, succeeds
from tests.support.harness import doxtrend, finish, program, start, wait_for, write_files
from tests.support.processes import descendant_named
from tests.support.repository import commit, edit, git

COMMON = "#include <string>"
MAIN = {"main.cpp": "int main() { return 0; }\n"}


def files_below(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "cmake",
    [
        "set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY {outside})",
        "set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:{outside}>)",
        "set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${{CMAKE_SOURCE_DIR}}/../bin)",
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


def test_a_build_whose_flags_came_from_its_environment_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("MODE", "FAST")
    project = CMakeProject(
        tmp_path, MAIN, cmake="target_compile_definitions(app PRIVATE M$ENV{MODE})"
    )
    monkeypatch.delenv("MODE")
    result = doxtrend(project.home, "speedup", project.out, "--output", project.plan)
    assert result.status == 1 and "has -DM and lacks -DMFAST" in result.err


def test_what_pkg_config_has_found_in_another_environment_stays(tmp_path, monkeypatch):
    for name, value in (("preset", 0), ("system", 1)):
        text = f"Name: dep\nDescription: dep\nVersion: 1\nCflags: -DSTATUS={value}\n"
        write_files(tmp_path / name, {"dep.pc": text})
    cmake = """find_package(PkgConfig)
    pkg_check_modules(DEP REQUIRED dep)
    target_compile_options(app PRIVATE ${DEP_CFLAGS})"""
    program("pkg-config")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(tmp_path / "preset"))
    main = {"main.cpp": "static_assert(STATUS == 0);\nint main() {}\n"}
    project = CMakeProject(tmp_path, main, COMMON, cmake)
    monkeypatch.setenv("PKG_CONFIG_PATH", str(tmp_path / "system"))
    assert "9 sources in 1 group" in project.speedup().out


def test_a_toolchain_file_in_the_build_folder_and_the_users_own_include(tmp_path):
    files = {
        "generators/toolchain.cmake": "list(APPEND CMAKE_PREFIX_PATH ${CMAKE_CURRENT_LIST_DIR})\n",
        "generators/dep-config.cmake": "add_compile_definitions(FOUND)\n",
        "own.cmake": "find_package(dep REQUIRED)\n",
    }
    out = write_files(tmp_path / "out", files)
    options = [
        f"-DCMAKE_TOOLCHAIN_FILE={out}/generators/toolchain.cmake",
        f"-DCMAKE_PROJECT_INCLUDE={out}/own.cmake",
        "-DCMAKE_CXX_FLAGS=-Wl,--no-undefined -lm",
    ]
    project = CMakeProject(
        tmp_path, {"main.cpp": "int main() { return !FOUND; }\n"}, COMMON, options=options
    )
    assert "-DCMAKE_PROJECT_p_INCLUDE=" in project.sped_up()
    assert project.groups()


def test_large_data_that_git_ignores_is_not_copied(tmp_path):
    cmake = """if(NOT IS_SYMLINK ${CMAKE_SOURCE_DIR}/data.bin AND EXISTS ${CMAKE_SOURCE_DIR}/data.bin)
      message(FATAL_ERROR "copied")
    endif()"""
    project = CMakeProject(tmp_path, MAIN | {".gitignore": "*.bin\n"}, cmake=cmake)
    commit(project.code)
    write_files(project.code, {"data.bin": bytes(2_000_000)})
    assert "CPU time" in project.speedup().out


def test_a_full_folder_gives_one_short_line(tmp_path, monkeypatch):
    def no_space(file, copy):
        raise OSError(28, os.strerror(28), str(copy))

    project = CMakeProject(tmp_path, MAIN)
    monkeypatch.setattr("shutil.copy2", no_space)
    result = doxtrend(project.home, "speedup", project.out, "--output", project.plan)
    assert result.status == 1 and "No space left" in result.err and len(result.err) < 600


def test_a_test_that_hangs_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(cmake_build, "SECONDS_OF_A_TEST", 1)
    cmake = "enable_testing()\nadd_test(NAME hangs COMMAND sleep 3000)"
    answer = CMakeProject(tmp_path, MAIN, COMMON, cmake).speedup("--test").out
    assert "No test checks it" in answer and " s: hangs." in answer


def test_an_interrupt_ends_the_jobs_of_ninja(tmp_path, monkeypatch):
    cmake = "add_custom_target(slow ALL sleep 3000)"
    project = CMakeProject(tmp_path, MAIN, cmake=cmake)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    process = start(project.home, "speedup", project.out, "--output", project.plan)
    sleeper = wait_for(lambda: descendant_named("sleep", process))
    process.send_signal(signal.SIGINT)
    assert finish(process).status == 130 and list((tmp_path / "tmp").iterdir()) == []
    wait_for(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE)
