"""Components, their cycles, and the rules between them."""

import itertools
import random
import subprocess

import numpy as np
import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.architecture.ordering import best_order
from doxtrend.pipeline.model.components import find_layout
from tests.support.harness import (
    build,
    build_history,
    column,
    configure,
    doxtrend,
    program,
    project_of,
    query,
    write_files,
)
from tests.support.repository import edit

LAYERS = "[projects.p.architecture]\nlayers = [['ui'], ['core']]\n"
CLEAN = project_of(ui__a_h="core/b.h", ui__c_h="", core__b_h="", core__d_c="core/b.h")
BROKEN = CLEAN | project_of(core__b_h="ui/c.h")
WORSE = BROKEN | project_of(core__d_c="core/b.h ui/a.h")
OPEN = "select release from budget_findings where is_open order by 1"


def components_of(sizes):
    layout = find_layout(
        [f"{folder}/{n}.h" for folder, files in sizes.items() for n in range(files)]
    )
    return {folder: layout.component_of(folder) for folder in sizes}


def test_a_public_and_a_private_folder_are_one_component():
    sizes = {"include/engine": 1, "include/engine/net": 9, "include/engine/ui": 9, "src/net": 9}
    sizes |= {"src/net/http": 2, "src/ui": 9, "tests/net": 30, "tests/ui": 30, "tools": 2}
    assert list(components_of(sizes).values()) == [
        *("include/engine", "net", "ui", "net", "net", "ui", "tests", "tests", "tools")
    ]


def test_the_only_public_folder_is_no_wrapper():
    assert components_of({"include/net": 9, "src/net": 9, "src/ui": 9})["include/net"] == "net"


def test_a_large_part_is_split_and_many_small_ones_are_merged():
    sizes = {f"top{n}": 9 for n in range(5)} | {"backends/cl": 40, "backends/neon": 40}
    assert components_of(sizes)["backends/cl"] == "backends/cl"
    assert len(set(components_of({f"m{n}": n for n in range(1, 80)}).values())) == 30


@pytest.mark.parametrize("seed", range(30))
def test_no_order_has_fewer_includes_leading_upwards(seed):
    dice = random.Random(seed)
    includes = np.array([[dice.choice([0, 0, 1, 2, 9]) for _ in range(6)] for _ in range(6)])

    def upwards(order):
        return sum(includes[low, high] for high, low in itertools.combinations(order, 2))

    found = best_order(includes)
    assert found.is_best
    assert upwards(found.nodes) == min(map(upwards, itertools.permutations(range(6))))


def test_levels_cycles_and_exposure(tmp_path):
    files = project_of(
        app__m_c="ui/a.h", ui__a_h="core/b.h core/e.h", ui__c_h="", core__b_h="", core__e_h=""
    )
    home = build_history(tmp_path, files, files | project_of(core__d_c="ui/c.h"))
    sql = "select component, level, cycle_id, files_changed from components where release = ?"
    assert query(home, sql, "1") == [
        ("app", 2, None, None),
        ("ui", 1, None, None),
        ("core", 0, None, None),
    ]
    assert query(home, sql, "2") == [("app", 1, None, 0), ("ui", 0, 1, 0), ("core", 0, 1, 1)]
    sql = "select * exclude (project, release) from component_dependencies where release = '2'"
    assert query(home, sql) == [
        ("app", "ui", 1, False, False, False),
        ("core", "ui", 1, False, False, True),
        ("ui", "core", 2, True, False, False),
    ]
    dot = doxtrend(home, "components", "--format", "dot").out
    drawn = subprocess.run([program("dot"), "-Tplain"], input=dot, text=True, capture_output=True)
    assert [line.split()[-2] for line in drawn.stdout.splitlines() if "edge core" in line] == [
        "dashed"
    ]


def test_settings_name_what_fits_none_or_two_and_read_nothing(tmp_path):
    home = build_history(tmp_path, CLEAN)
    parts = "components = {all_b = ['b.h'], core = ['core/']}"
    configure(home, f"[projects.p]\nsources = '../docs'\n[projects.p.architecture]\n{parts}")
    assert not build(home).plan.tasks
    assert query(home, "select code, path from diagnostics where code like '%component%'") == [
        *(
            ("no_component", "ui/a.h"),
            ("no_component", "ui/c.h"),
            ("several_components", "core/b.h"),
        )
    ]
    assert column(home, "select component from files order by path") == [
        "all_b",
        "core",
        None,
        None,
    ]


def test_a_violation_keeps_its_first_release_and_commit_through_a_rename(tmp_path):
    (code := tmp_path / "code").mkdir()
    edit(code, "Start", CLEAN, tag="1")
    guilty = edit(code, "Reach up", BROKEN)
    edit(code, "Other work", {"ui/z.h": "int z;\n"}, tag="2")
    edit(code, "Rename", {"core/b.h": None, "core/base.h": BROKEN["core/b.h"]}, tag="3")
    edit(code, "Mend", {"core/base.h": CLEAN["core/b.h"]}, tag="4")
    source = "{location = '../code', tags = '*', from_source = true}"
    configure(home := tmp_path / "home", f"[projects.p]\nsources = {source}\n{LAYERS}")
    build(home)
    assert query(home, "select release, includer, first_release, commit from violations") == [
        ("2", "core/b.h", "2", guilty),
        ("3", "core/base.h", "2", guilty),
    ]
    assert query(home, "select release, rule, closed_in from budget_findings") == [
        ("2", "layers", "4")
    ]


@pytest.mark.parametrize(
    "rule", [LAYERS, "[projects.p.budgets]\nforbidden_dependencies = [{from = 'core', to = 'ui'}]"]
)
def test_a_rule_fails_only_on_new_violations(tmp_path, rule):
    home = build_history(tmp_path, CLEAN, BROKEN, BROKEN)
    build_history(tmp_path, settings=rule)
    assert column(home, "select release from violations") == ["2", "3"] and not column(home, OPEN)
    assert doxtrend(home, "check", tmp_path / "docs" / "3").status == 0
    write_site(tmp_path / "docs" / "4", WORSE)
    verdict = doxtrend(home, "check", tmp_path / "docs" / "4", "--format", "json")
    assert verdict.status == 1
    assert [edge["includer"] for edge in verdict.json["violations"][0]["includes"]] == ["core/d.c"]
    build(home)
    assert column(home, OPEN) == ["4"]


def test_a_diff_can_be_narrowed(tmp_path):
    home = build_history(tmp_path, CLEAN, WORSE, settings="public_headers = ['core/']")

    def added(*flags):
        answer = doxtrend(home, "diff", "1", "2", "--format", "json", *flags).json
        return sorted(edge["includer"] for edge in answer["added_includes"])

    assert (added("--public"), added("--path", "*.c")) == (["core/b.h"], ["core/d.c"])
    assert doxtrend(home, "diff", "1", "2", "--path", "nowhere/").status == 2
    edited = "select path from release_diff('p', '1', '2') where is_edited"
    assert column(home, edited) == ["core/b.h", "core/d.c"]


def test_a_misspelt_layer_is_named(tmp_path, home):
    write_files(home, {"doxtrend.toml": f"{LAYERS}components = {{core = ['core/']}}"})
    assert "ui is in `layers`, and not in `components`" in doxtrend(home, "run").err
    home = build_history(tmp_path / "guessed", project_of(a__b_h="", c__d_h=""), settings=LAYERS)
    assert "The layers name core, ui" in doxtrend(home, "components").err
