"""What `doxtrend speedup` groups beyond the rules, since the compiled code shows it to be safe."""

import os
import re
import subprocess

import pytest

from doxtrend.pipeline.advice.proof.processes import Processes
from doxtrend.pipeline.advice.unity.evidence import StartUp
from doxtrend.pipeline.ingest.source.builds.compile_commands import read_compile_commands
from doxtrend.pipeline.speedup.assembly import read_assembly
from doxtrend.pipeline.speedup.compiling import Compiler
from doxtrend.pipeline.speedup.start_up import classify, summary_of
from tests.support.cmake import CMakeProject, succeeds
from tests.support.harness import doxtrend, write_files
from tests.support.repository import commit

COMMON = "#include <string>"
MAIN = {"main.cpp": "int main() { return 0; }\n"}
STARTS = {
    "nothing": (StartUp.NOTHING, "int nothing() { return 1; }"),
    "streams": (StartUp.PRIVATE, "#include <iostream>"),
    "table": (StartUp.PRIVATE, '#include <map>\nstd::map<int, std::string> table{{1, "a"}};'),
    "shared": (StartUp.PRIVATE, "#include <memory>\nstd::shared_ptr<int> shared;"),
    "size": (StartUp.PRIVATE, "inline int twice(int n) { return 2 * n; } int size = twice(4);"),
    "prints": (StartUp.REACHES_OUT, '#include <cstdio>\nstatic int printed = std::puts("a");'),
    "counts": (StartUp.REACHES_OUT, "int next() { static int n; return ++n; } int id = next();"),
    "name": (StartUp.USED, 'static std::string name = "a"; int length() { return name.size(); }'),
    "between": (StartUp.NOTHING, "int length(); int between() { return length(); }"),
    "user": (StartUp.REACHES_OUT, "int between(); static int known = between();"),
}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_compiled_code_tells_whose_start_up_matters(tmp_path, compiler):
    files = {f"{name}.cpp": f"{COMMON}\n{text}\n" for name, (_, text) in STARTS.items()}
    project = CMakeProject(tmp_path, files, compiler=compiler)
    commands = {one.file.rpartition("/")[2]: one for one in read_compile_commands(project.out)}
    tool = Compiler(tmp_path, Processes(), dict(os.environ))
    code = {n: read_assembly(tool.compile([commands[f"{n}.cpp"]], None).assembly) for n in STARTS}
    found = classify({name: summary_of(one) for name, one in code.items()}, code.__getitem__)
    assert found == {name: kind for name, (kind, _) in STARTS.items()}


def output_of(project):
    succeeds(["cmake", "--build", project.out])
    return subprocess.run(project.out / "app", capture_output=True, check=True).stdout


def groups_of(project):
    """Each is the set of its sources' names, as CMake has made it."""
    files = (one.file for one in read_compile_commands(project.out) if "/Unity/" in one.file)
    return [set(re.findall(r'(\w+)\.cpp"', project.out.joinpath(f).read_text())) for f in files]


def sped_up(project, *flags):
    """Turns the plan on, and makes sure that the program prints the same."""
    before, file = output_of(project), project.out.parent / "doxtrend.cmake"
    result = doxtrend(project.home, "speedup", project.out, "--output", file, "--cores", 1, *flags)
    assert result.status == 0, result.err
    succeeds(["cmake", f"-DCMAKE_PROJECT_INCLUDE={file}", project.out])
    assert output_of(project) == before
    return result.out


def enrolling(name, more=""):
    return f'{COMMON}\n#include <cstdio>\nstatic int {name}_ = std::puts("{name}");\n{more}\n'


def test_sources_that_enrol_themselves_keep_their_order(tmp_path):
    files = {f"{n}.cpp": enrolling(n, "static int limit;" if n in "bd" else "") for n in "abcde"}
    project = CMakeProject(tmp_path, MAIN | files, COMMON)
    assert "No test vouches for it" in sped_up(project, "--test")
    assert [group & set("abcde") for group in groups_of(project)] == [set("abc")]


def test_none_overtakes_one_that_cmake_keeps_out(tmp_path):
    files = {f"{n}.cpp": enrolling(n) for n in "abcd"}
    cmake = "set_property(SOURCE c.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)"
    project = CMakeProject(tmp_path, MAIN | files, COMMON, cmake)
    assert "dropped" not in sped_up(project)
    assert [group & set("abcd") for group in groups_of(project)] == [set("ab")]


def test_link_time_optimisation_has_its_own_order(tmp_path):
    files = {f"{n}.cpp": enrolling(n) for n in "ab"} | {
        "c.cpp": f"{COMMON}\n#include <cstdio>\nextern std::string name;\n"
        'int c = std::printf("%zu", name.size());\n',
        "d.cpp": f'{COMMON}\nstd::string name = "four";\n',
    }
    cmake = "set_property(TARGET app PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)"
    project = CMakeProject(tmp_path, MAIN | files, COMMON, cmake)
    sped_up(project)
    assert [group & set("abcd") for group in groups_of(project)] == [set()]


def test_an_archive_groups_only_the_start_up_that_nothing_can_notice(tmp_path):
    parts = {f"parts/{n}.cpp": f"{COMMON}\n{STARTS[n][1]}\n" for n in ("nothing", "size", "prints")}
    cmake = f"add_library(parts {' '.join(parts)})\ntarget_link_libraries(app parts)"
    main = {"main.cpp": "int nothing();\nint main() { return nothing() - 1; }\n"}
    project = CMakeProject(tmp_path, main | parts, COMMON, cmake)
    sped_up(project)
    assert {"nothing", "size"} in groups_of(project)


# With both headers, `pick(0)` would call the other function, and `pick(0L)` would not.
PICKING = {
    "narrow.h": "#pragma once\ninline int pick(int) { return 1; }\n",
    "wide.h": "#pragma once\ninline int pick(long) { return 0; }\n",
    "a.cpp": f'{COMMON}\n#include "narrow.h"\nint a() {{ return pick(0); }}\n',
}


def picking(body):
    return PICKING | {"main.cpp": f'{COMMON}\n#include "wide.h"\nint main() {{\n{body}\n}}\n'}


def are_together(project):
    return any({"a", "main"} <= group for group in groups_of(project))


def test_a_doubt_is_settled_only_for_the_kind_of_build_that_was_proved(tmp_path):
    body = "#ifdef NDEBUG\nreturn pick(0);\n#else\nreturn pick(0L);\n#endif"
    project = CMakeProject(tmp_path, picking(body), COMMON)
    sped_up(project)
    assert are_together(project)
    succeeds(["cmake", "-DCMAKE_BUILD_TYPE=Release", project.out])
    assert output_of(project) == b"" and groups_of(project) and not are_together(project)


def test_a_doubt_that_proves_true_moves_its_sources_to_a_group_of_their_own(tmp_path):
    other = {"b.cpp": f'{COMMON}\n#include "wide.h"\nint b() {{ return pick(0); }}\n'}
    project = CMakeProject(tmp_path, picking("return pick(0);") | other, COMMON)
    assert "main.cpp leaves its group, in which main changes" in sped_up(project)
    assert {"b", "main"} in groups_of(project)


def test_a_source_that_has_failed_in_one_group_joins_another(tmp_path):
    files = picking("return pick(0);") | {
        "b.cpp": f"{COMMON}\nstatic int limit;\n",
        "u0.cpp": f"{COMMON}\nstatic int limit;\n",
    }
    project = CMakeProject(tmp_path, files, COMMON)
    assert "main.cpp leaves its group" in sped_up(project)
    assert not are_together(project) and any("main" in group for group in groups_of(project))


def test_a_changed_function_has_the_name_that_the_code_gives_it(tmp_path):
    user = "template <class T> int used() { return pick(0); }\nint b() { return used<int>(); }"
    files = MAIN | PICKING | {"b.cpp": f'{COMMON}\n#include "wide.h"\nnamespace n {{ {user} }}\n'}
    assert "in which n::used changes" in sped_up(CMakeProject(tmp_path, files, COMMON))


def test_with_clang_a_catch_block_keeps_its_doubts(tmp_path):
    body = "try { throw 1; } catch (int) { return pick(0); }"
    project = CMakeProject(tmp_path, picking(body), COMMON, compiler="clang++")
    sped_up(project)
    assert groups_of(project) and not are_together(project)


@pytest.mark.parametrize(("header", "is_tried"), [("zip/zip.h", True), ("X11/X.h", False)])
def test_only_the_everyday_macros_of_x11_are_not_worth_a_proof(tmp_path, header, is_tried):
    write_files(tmp_path / "one", {header: "#pragma once\n#define Plain 1\nint first();\n"})
    write_files(tmp_path / "two", {"other/other.h": "#pragma once\nint second();\n"})
    files = {
        "a.cpp": f"{COMMON}\n#include <{header}>\n",
        "main.cpp": f"{COMMON}\n#include <other/other.h>\nint main() {{}}\n",
    }
    cmake = f"target_include_directories(app SYSTEM PRIVATE {tmp_path}/one {tmp_path}/two)"
    project = CMakeProject(tmp_path, files, COMMON, cmake)
    sped_up(project)
    assert are_together(project) == is_tried


def test_a_new_warning_costs_one_source_where_it_is_an_error(tmp_path):
    files = {f"{n}.h": f"#pragma once\n#define KIND {n}\n" for n in "ab"}
    files |= {f"{n}.cpp": f'{COMMON}\n#include "{n}.h"\n' for n in "ab"}
    cmake = "target_compile_options(app PRIVATE -Werror)"
    answer = sped_up(CMakeProject(tmp_path, MAIN | files, COMMON, cmake))
    assert "b.cpp leaves its group, in which it has a new warning" in answer
    assert "dropped" not in answer


def test_the_gate_knows_what_the_proof_has_settled(tmp_path):
    project = CMakeProject(tmp_path, picking("return pick(0L);"), COMMON)
    sped_up(project)
    commit(project.code)

    def check(files):
        subprocess.run(["git", "checkout", "--quiet", "."], cwd=project.code, check=True)
        write_files(project.code, files)
        flags = ("--from-source", "--baseline", "HEAD", "--compile-commands", project.out)
        return doxtrend(tmp_path / "none", "check", project.code, *flags)

    harmless = check({"u1.cpp": "int more;\n"})
    assert harmless.status == 0 and "share a group" not in harmless.err
    doubtful = check({"u1.cpp": '#include "wide.h"\nint more() { return pick(0); }\n'})
    assert doubtful.status == 0 and "a.cpp and u1.cpp share a group" in doubtful.err
    assert check({"u1.cpp": "static int limit;\n", "u2.cpp": "static int limit;\n"}).status == 1
    assert "may run code at start-up" in check({"u1.cpp": enrolling("late")}).out
