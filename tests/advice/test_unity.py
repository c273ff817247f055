"""The planner and its rules in memory, and `doxtrend unity`."""

import pytest

from doxtrend.pipeline.advice.builds.plan import Plan, Source, TargetPlan
from doxtrend.pipeline.advice.builds.planner import Planner
from doxtrend.pipeline.advice.builds.text import as_data
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.weights.profile import load_profile
from tests.support.harness import build, doxtrend, query, write_files
from tests.support.in_memory import release_of
from tests.support.repository import commit, edit
from tests.support.source_code import read_code

COMMON = "#include <string>\n"


def plan_of(folder, files, commands=None, commits=(), aim="clean", cores=1):
    survey = Survey.of(release_of(folder, files, commands), load_profile(None))
    return Planner(survey, commits, aim).plan(cores)


def groups_of(plan):
    return [{s.path for s in members} for t in plan.targets for members in t.members().values()]


HEADERS = {
    "n.h": "#pragma once\nnamespace n { int f(int); extern int count; }\n",
    "calls.h": "#pragma once\nstatic int calls;\n",
    "next.h": "#pragma once\nstatic inline int next_id() { static int id; return ++id; }\n",
    "point.h": "struct Point { int x; };\n",
    "bare.h": "int bare();\n",
    "depth.h": "#pragma once\n#ifndef DEPTH\n#define DEPTH 0\n#endif\n",
}
# Each has two sources, and what keeps them apart.
PAIRS = {
    "what a header declares": (
        '#include "n.h"\nnamespace n { int count = 0; int f(int x) { return x; } }',
        '#include "n.h"\nint b() { return n::f(n::count); }',
        None,
    ),
    "one using-declaration": (*["using std::string;\nstring a();"] * 2, None),
    "one name in two namespaces": ("namespace a { static int n; }", "namespace b { static int n; }", None),
    "a macro that is undefined again": ("#define N 1\nint a = N;\n#undef N", "int b(int N);", None),
    "a macro that both define": ("#define N 1\nint a = N;", "#define N 1\nint b = N;", None),
    "a macro for another system": ('#ifdef _WIN32\n#define NOMINMAX\n#endif\n#include "n.h"', "", None),
    "declarations without a guard": (*['#include "bare.h"'] * 2, None),
    "a static that only one uses": ('#include "calls.h"\nint a = calls;', '#include "calls.h"', None),
    "a static overload": ("static int pick(int);", "int pick(long);", "both declare pick"),
    "a class of one name": ("struct Node { int a; };", "struct Node { long b; };", "both declare Node"),
    "two programs": (*["int main() {}"] * 2, "both declare main"),
    "a macro that is left": ("#define N 1\nint a = N;", "int N;", "one has a macro N"),
    "a macro for a header": ('#define DEPTH 5\n#include "depth.h"', "", "sets DEPTH above an include"),
    "a static in a header": (
        '#include "calls.h"\nvoid a() { ++calls; }',
        '#include "calls.h"\nint b() { return calls; }',
        "calls in calls.h is static",
    ),
    "a counter in a static function": (
        '#include "next.h"\nint a() { return next_id(); }',
        '#include "next.h"\nint b() { return next_id(); }',
        "next_id in next.h is static",
    ),
    "a class without a guard": (*['#include "point.h"'] * 2, "point.h has no include guard"),
    "a source that the other includes": ("int a();", '#include "a.cpp"', "one includes a.cpp"),
}  # fmt: skip


@pytest.mark.parametrize("name", PAIRS)
def test_what_may_and_may_not_share_a_group(tmp_path, name):
    a, b, reason = PAIRS[name]
    files = HEADERS | {"a.cpp": f"{COMMON}{a}\n", "b.cpp": f"{COMMON}{b}\n"}
    (target,) = plan_of(tmp_path, files, ["g++ -c a.cpp", "g++ -c b.cpp"]).targets
    assert len(target.groups) == (0 if reason else 2)
    assert all(reason in why for why in target.alone.values())


def test_a_source_that_is_never_compiled_keeps_none_apart(tmp_path):
    files = {f"{n}.cpp": f"{COMMON}int {n}();\n" for n in "ab"}
    binding = {"node.cpp": '#include "a.cpp"\n#include "b.cpp"\n'}
    plan = plan_of(tmp_path, files | binding, [f"g++ -c {path}" for path in files])
    assert groups_of(plan) == [set(files)]


def test_a_group_ends_where_another_source_has_its_turn():
    sources = [Source(n, f"{n}", f"{n}", has_ordered_initialisers=n != 4) for n in range(6)]
    target = TargetPlan("app", True, sources, dict.fromkeys(sources, 1))
    target.leave_alone([sources[2]], "it fails")
    assert [[s.node for s in members] for members in target.members().values()] == [
        [0, 1],
        [3, 4, 5],
    ]


def test_small_programs_share_one_header_if_they_have_the_same_flags(tmp_path):
    files = {f"t{n}.cpp": "#include <regex>\nint main() {}\n" for n in range(6)}
    commands = [
        f"g++ {'-DOWN' * (n == 5)} -o CMakeFiles/t{n}.dir/t.o -c t{n}.cpp" for n in range(6)
    ]
    plan = plan_of(tmp_path, files, commands)
    assert [(len(t.header), t.pool) for t in plan.targets] == [(1, 1)] * 5 + [(0, None)]


def sources_of(functions, start):
    body = "".join(f"int f{{0}}_{n}(int x) {{{{ return x + {n}; }}}}\n" for n in range(functions))
    return {f"u{n}.cpp": f"{start}\n{body.format(n)}" for n in range(8)}


def test_for_edits_leaves_alone_what_changes_often(tmp_path):
    files, commits = sources_of(300, "#include <map>"), [["u0.cpp"], ["u1.cpp", "u2.cpp"]] * 12
    for_edits = groups_of(plan_of(tmp_path, files, None, commits, "edits"))
    assert {"u1.cpp", "u2.cpp"} in for_edits and not any("u0.cpp" in one for one in for_edits)
    assert groups_of(plan_of(tmp_path, files, None, commits, "clean")) == [set(files)]


def test_for_edits_keeps_groups_small_though_commits_to_a_header_would_pay_for_one(tmp_path):
    sources = sources_of(200, '#include "all.h"')
    commits = [[path] for path in [*sources, *["all.h"] * 8]]
    files = sources | {"all.h": "#pragma once\n#include <map>\n"}
    assert 2 <= max(map(len, groups_of(plan_of(tmp_path, files, None, commits, "edits")))) <= 4


def test_more_cores_get_more_groups(tmp_path):
    files = {f"m{n}.cpp": f"{COMMON}int m{n}() {{ return {'1 + ' * 3000}1; }}\n" for n in range(24)}
    few, many = (groups_of(plan_of(tmp_path, files, cores=cores)) for cores in (1, 8))
    assert len(few) == 1 and len(many) >= 6


@pytest.mark.parametrize("cores", [2, 4])
def test_sources_that_are_mostly_headers_get_no_more_groups_than_cores(sample, cores):
    (target,) = doxtrend(sample, "unity", "--cores", cores, "--format", "json").json
    assert cores - 1 <= len(target["groups"]) <= cores


def test_the_table_is_the_commands_estimate_and_no_plan_is_written(tmp_path):
    files = {f"u{n}.cpp": f"{COMMON}int u{n}();\n" for n in range(9)} | {"z.c": "int z;\n"}
    home = read_code(tmp_path, files)
    assert "too few recent commits" in doxtrend(home, "unity").err
    assert "doxtrend speedup BUILD_DIR" in doxtrend(home, "run").out
    table = query(home, "select path, unity_group, position, reason from unity_advice")
    targets = doxtrend(home, "unity", "--format", "json").json
    assert {row[:3] for row in table if row[1]} == {
        (path, group["unity_group"], position)
        for target in targets
        for group in target["groups"]
        for position, path in enumerate(group["paths"], start=1)
    }
    assert all(bool(group) != bool(reason) for _, group, _, reason in table) and len(table) == 10
    refused = doxtrend(home, "unity", "--format", "cmake")
    assert refused.status == 2 and refused.out == ""


def test_the_command_plans_by_the_commits_of_a_checkout(tmp_path):
    files = sources_of(300, "#include <map>")
    commit(write_files(tmp_path / "code", files))
    for n in range(1, 7):
        edit(tmp_path / "code", "Work", {"u0.cpp": files["u0.cpp"] + "\n" * n})
    build(tmp_path / "home", tmp_path / "code", from_source=True)
    answer = doxtrend(tmp_path / "home", "unity", "--cores", 1)
    assert "for edits" in answer.out and "Alone: u0.cpp" in answer.out


def test_a_stored_plan_is_the_plan_that_was_made(tmp_path):
    files = sources_of(12, "#include <map>\n#include <regex>")
    files |= {"odd.cpp": "#define NDEBUG\n#include <map>\nint odd;\n"}
    plan = plan_of(tmp_path, files, commits=[["u0.cpp"], ["u1.cpp"]] * 5, aim="edits", cores=4)
    (target,), stored = plan.targets, Plan.from_json(plan.to_json())
    assert target.groups and target.alone and target.skips and target.header
    assert list(map(vars, stored.targets)) == [vars(target)]
    assert list(map(as_data, stored.targets)) == [as_data(target)]
    assert (stored.clean, stored.cores, stored.notes) == (plan.clean, 4, plan.notes)
