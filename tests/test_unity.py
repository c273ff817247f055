"""`doxtrend unity`: its rules by their examples, and its plans by real builds."""

import re
import shutil
import subprocess

import pytest
from pyroaring import BitMap

from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.advice.unity.judging import Judge
from doxtrend.pipeline.advice.unity.rules import PAIR_RULES, SOURCE_RULES
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.releases import published_release
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.weights.profile import load_profile
from tests.support.cmake import CMakeProject, succeeds
from tests.support.examples import example_of
from tests.support.harness import build, doxtrend, query, write_files
from tests.support.repository import commit, edit

COMMON = "#include <string>"
MAIN = {"main.cpp": "int main() { return 0; }\n"}


def objections(folder, files, with_doubts=True):
    """The rules that keep a.cpp and b.cpp apart. A third source is in another target."""
    code = write_files(folder / "code", files)
    build(folder / "home", code, from_source=True, release="1")
    placed = published_release(Home(folder / "home"), ReleaseKey("p", "1"))
    survey = Survey.of(placed.load(), load_profile(None))
    a, b = map(survey.facts.codebase.index.get, ("a.cpp", "b.cpp"))
    judge = Judge(survey.facts, survey.release, BitMap(survey.sized.compilations))
    alone, apart, _ = judge.verdicts("c++", [a, b], is_cpp=True)
    found = (*alone.values(), *apart.get(a, {}).values())
    return {one.rule for one in found if with_doubts or not one.is_doubt}


@pytest.mark.parametrize("rule", SOURCE_RULES + PAIR_RULES, ids=lambda rule: rule.__name__)
def test_each_rule_has_an_example(tmp_path, rule):
    assert objections(tmp_path, example_of(rule)) == {rule.__name__}


HEADER = "#pragma once\n#include <string>\nnamespace n { int f(int); extern int count; }\n"
TOGETHER = {
    "what a header declares": (
        '#include "n.h"\nnamespace n { int count = 0; int f(int x) { return x; } }',
        '#include "n.h"\nint b() { return n::f(n::count); }',
    ),
    "one using-declaration": ('#include "n.h"\nusing std::string;\nstring a();',) * 2,
    "a using-declaration in two scopes": (
        "#include <string>\nnamespace n { using std::string; string a(); }",
        "#include <string>\nusing std::string;\nnamespace n { string b(); }",
    ),
    "a specialisation of its own template": (
        "template <class T> T zero();\ntemplate <> int zero() { return 0; }",
        "int b();",
    ),
    "one using-directive": ('#include "n.h"\nusing namespace n;\nint a(int);',) * 2,
    "constant strings": (
        '#include <string>\nstatic const std::string first = "a";',
        '#include <string>\nstatic const std::string second("b");',
    ),
    "a constant of a template": ('#include "sized.h"',) * 2,
    "a macro that is undefined again": ("#define N 1\nint a = N;\n#undef N", "int b(int N);"),
}
APART = {
    "an overload that no header declares": (
        '#include "n.h"\nnamespace n { int f(long) { return 0; } }',
        '#include "n.h"\nint b() { return n::f(1L); }',
    ),
    "a using-declaration that hides a name": (
        "#include <string>\nnamespace n { using std::string; }",
        "using string = int;\nnamespace n { string b(); }",
    ),
    "a specialisation of a header's template": (
        '#include "sized.h"\ntemplate <> int twice(int) { return 0; }',
        '#include "sized.h"\nint b() { return twice(1); }',
    ),
    "a class of one name": ("struct Node { int a; };", "struct Node { long b; };"),
    "a pragma": ("#pragma pack(1)\nint a();", "struct B { char c; int i; };"),
    "a macro that is taken away": (
        '#include "limit.h"\n#undef LIMIT',
        '#include "limit.h"\n#ifdef LIMIT\nint b;\n#endif',
    ),
    "asserts that are turned off": (
        "#define NDEBUG\n#include <cassert>",
        "#include <cassert>\nvoid b(int x) { assert(x); }",
    ),
    "a counter in a static function": ('#include "next.h"',) * 2,
    "a template that enrols its users": (
        '#include "enrolled.h"\nint a() { return Enrolled<int>::number; }',
        "int b();",
    ),
    "a template with an object of a class": ('#include "single.h"', "int b();"),
    "a value from another source": ("extern int b;\nint a = b;", "int b = 1;"),
    "overloads of C's functions": (
        "#include <math.h>",
        "#include <cmath>\nint b() { return sizeof(sqrt(1.0f)); }",
    ),
}
HEADERS = {
    "n.h": HEADER,
    "enrolled.h": "#pragma once\nint enrol();\n"
    "template <class T> struct Enrolled { static int number; };\n"
    "template <class T> int Enrolled<T>::number = enrol();\n",
    "single.h": "#pragma once\ntemplate <class T> struct Single { static T one; };\n"
    "template <class T> T Single<T>::one;\n",
    "sized.h": "#pragma once\ntemplate <class T> struct Sized { static const int most = 1; };\n"
    "template <class T> const int Sized<T>::most;\ntemplate <class T> T twice(T);\n",
    "limit.h": "#pragma once\n#define LIMIT 1\n",
    "next.h": "#pragma once\nstatic inline int next_id() { static int id; return ++id; }\n",
}


@pytest.mark.parametrize("name", [*TOGETHER, *APART])
def test_what_may_and_may_not_share_a_group(tmp_path, name):
    a, b = (TOGETHER | APART)[name]
    found = objections(tmp_path, HEADERS | {"a.cpp": f"{a}\n", "b.cpp": f"{b}\n"})
    assert bool(found) == (name in APART), found


def test_a_variable_that_the_header_of_its_user_declares_is_at_most_a_doubt(tmp_path):
    a, b = "namespace n { int count = 0; }\n", '#include "n.h"\nint b() { return n::count; }\n'
    assert not objections(tmp_path, HEADERS | {"a.cpp": a, "b.cpp": b}, with_doubts=False)


def plan(project, *flags):
    answer = doxtrend(project.home, "unity", "--format", "cmake", "--cores", "1", *flags)
    assert answer.status == 0, answer.err
    return answer.out


def compiled(project):
    text = (project.out / "compile_commands.json").read_text()
    return re.findall(r'"file": ".*/([^/"]+)"', text)


def test_a_plan_keeps_a_program_that_cmakes_own_unity_build_changes(tmp_path):
    files = {
        "a.cpp": f"{COMMON}\nstatic int pick(int) {{ return 1; }}\nint a() {{ return pick(0); }}\n",
        "main.cpp": f"{COMMON}\nstatic int pick(long) {{ return 0; }}\nint main() {{ return pick(0); }}\n",
    }
    project = CMakeProject(tmp_path, files, COMMON).read()
    assert "doxtrend speedup BUILD_DIR" in doxtrend(project.home, "run").out
    assert project.status_with("set_target_properties(app PROPERTIES UNITY_BUILD ON)") == 1
    assert project.status_with(plan(project)) == 0
    assert len(compiled(project)) <= 3

    table = query(project.home, "select path, unity_group, position, reason from unity_advice")
    (target,) = doxtrend(project.home, "unity", "--format", "json").json
    assert {row[:3] for row in table if row[1]} == {
        (path, group["unity_group"], position)
        for group in target["groups"]
        for position, path in enumerate(group["paths"], start=1)
    }
    assert all(bool(group) != bool(reason) for _, group, _, reason in table) and len(table) == 10


def test_the_file_stays_safe_as_the_project_moves_on(tmp_path):
    extra = "add_library(old STATIC old/a.cpp old/b.cpp)"
    old = {f"old/{n}.cpp": f"{COMMON}\nint old_{n}();\n" for n in "ab"}
    project = CMakeProject(tmp_path / "here", MAIN | old, COMMON, extra).read()
    file = write_files(tmp_path, {"plan.cmake": plan(project)}) / "plan.cmake"
    shutil.rmtree(tmp_path / "here")
    moved = CMakeProject(tmp_path / "else where", MAIN | {"new.cpp": "int u1();\n"}, COMMON)
    lists = moved.top / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace('"u7.cpp"', ""))
    (moved.top / "u7.cpp").unlink()
    succeeds(["cmake", f"-DCMAKE_PROJECT_INCLUDE={file}", moved.out])
    succeeds(["cmake", "--build", moved.out])
    assert "new.cpp" in compiled(moved) and "u1.cpp" not in compiled(moved)
    succeeds(["cmake", "-DDOXTREND_SPEEDUP=OFF", moved.out])
    assert len(compiled(moved)) == 9


def test_small_programs_share_one_header(tmp_path):
    tests = {f"t/{n}.cpp": "#include <regex>\nint main() { return 0; }\n" for n in range(5)}
    cmake = "".join(f"add_executable(t{n} t/{n}.cpp)\n" for n in range(5))
    cmake += "target_compile_definitions(app PRIVATE APP)"
    project = CMakeProject(tmp_path, MAIN | tests, "", cmake).read()
    assert project.status_with(plan(project)) == 0
    assert compiled(project).count("cmake_pch.hxx.cxx") == 1
    commands = (project.out / "compile_commands.json").read_text()
    assert all(re.search(rf"t0.dir/cmake_pch.hxx .*/t/{n}.cpp", commands) for n in range(5))


def test_for_edits_leaves_alone_what_changes_often(tmp_path):
    project = CMakeProject(tmp_path, MAIN, "#include <map>")
    body = "".join(f"int f{{0}}_{n}(int x) {{{{ return x + {n}; }}}}\n" for n in range(300))
    write_files(project.code, {f"u{n}.cpp": f"#include <map>\n{body.format(n)}" for n in range(8)})
    assert "too few recent commits" in doxtrend(project.read().home, "unity").err
    commit(project.code)

    def touch(*paths):
        texts = {path: (project.code / path).read_text() + "\n" for path in paths}
        edit(project.code, "Work", texts)

    for _ in range(12):
        touch("u0.cpp")
        touch("u1.cpp", "u2.cpp")

    def groups(aim):
        answer = doxtrend(project.home, "unity", "--for", aim, "--cores", "1", "--format", "json")
        return [set(group["paths"]) for group in answer.json[0]["groups"]]

    project.read()
    assert not any("u0.cpp" in group for group in groups("edits"))
    assert {"u1.cpp", "u2.cpp"} in groups("edits")
    assert any({"u0.cpp", "u1.cpp"} <= group for group in groups("clean"))


def test_for_edits_keeps_groups_small_though_commits_to_a_header_would_pay_for_one(tmp_path):
    project = CMakeProject(tmp_path, MAIN | {"all.h": "#pragma once\n#include <map>\n"})
    body = "".join(f"int f{{0}}_{n}(int x) {{{{ return x + {n}; }}}}\n" for n in range(200))
    sources = {f"u{n}.cpp": f'#include "all.h"\n{body.format(n)}' for n in range(8)}
    commit(write_files(project.code, sources))
    for path in [*sources, *["all.h"] * 8]:
        edit(project.code, "Work", {path: (project.code / path).read_text() + "\n"})
    answer = doxtrend(project.read().home, "unity", "--cores", "1", "--format", "json")
    assert 2 <= max(len(group["paths"]) for group in answer.json[0]["groups"]) <= 4


def test_more_cores_get_more_groups(tmp_path):
    files = {
        f"m{n}.cpp": f"{COMMON}\nint m{n}() {{ return {'1 + ' * 3000}1; }}\n" for n in range(24)
    }
    project = CMakeProject(tmp_path, MAIN | files, COMMON).read()
    answers = (doxtrend(project.home, "unity", "--cores", n, "--format", "json") for n in (1, 8))
    few, many = (answer.json[0]["groups"] for answer in answers)
    assert len(few) == 1 and len(many) >= 6


@pytest.mark.parametrize("cores", [2, 4])
def test_sources_that_are_mostly_headers_get_no_more_groups_than_cores(sample, cores):
    (target,) = doxtrend(sample, "unity", "--cores", cores, "--format", "json").json
    assert len(target["groups"]) == cores


def test_the_gate_judges_the_groups_that_the_build_uses(tmp_path):
    project = CMakeProject(tmp_path, MAIN, COMMON).read()
    project.configure(plan(project))
    commit(project.code)

    def check(files):
        subprocess.run(["git", "checkout", "--quiet", "."], cwd=project.code, check=True)
        write_files(project.code, files)
        flags = ("--from-source", "--baseline", "HEAD", "--compile-commands", project.out)
        return doxtrend(tmp_path / "none", "check", project.code, *flags)

    assert check({"u1.cpp": "static int limit;\n"}).status == 0
    clash = check({"u1.cpp": "static int limit;\n", "u2.cpp": "static int limit;\n"})
    assert clash.status == 1 and "u1.cpp and u2.cpp share a group" in clash.out
