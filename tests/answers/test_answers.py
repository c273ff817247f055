"""`sql`, `hotspots`, `why`, `diff` and `check`."""

import csv
import io
import subprocess
import sys

import pytest

from benchmarks.sites import write_site
from tests.support.harness import SAMPLE, build_history, code, doxtrend, project_of

CONFIG, JSON = "include/kestrel/core/config.hpp", "include/kestrel/io/json.hpp"
BASE = project_of(app__main_c="core/a.h", core__a_h="", core__b_h="", ui__w_h="core/a.h")


def test_sql_formats(sample):
    sql = "select release, evidence, previous_release, 1.5 as x from releases where ordinal = 1"
    row = {"release": "1.0", "evidence": ["page", "listing"], "previous_release": None, "x": 1.5}
    assert doxtrend(sample, "sql", sql, "--format", "json").json == [row]
    assert doxtrend(sample, "sql", sql, "--format", "csv").out.splitlines()[1] == (
        '1.0,"[""page"", ""listing""]",,1.5'
    )
    assert doxtrend(sample, "sql", sql).out.splitlines()[2].split()[::3] == ["1.0", "NULL"]
    assert doxtrend(sample, "sql", "from files limit 0").out.startswith("project")


@pytest.mark.parametrize(
    "sql",
    [
        "drop table files",
        "selec 1",
        "",
        "copy files to 'out.csv'",
        "install httpfs",
        "from 'x.csv'",
    ],
)
def test_sql_only_reads_the_warehouse(sample, sql):
    result = doxtrend(sample, "sql", sql)
    assert (result.status, result.out) == (2, "")


def test_without_a_warehouse_the_message_says_how_to_get_one(home):
    result = doxtrend(home, "hotspots")
    assert result.status == 1
    assert "doxtrend run SOURCE" in result.err


@pytest.mark.parametrize("form", ["table", "json", "csv"])
@pytest.mark.parametrize(
    "line",
    [
        ["hotspots"],
        ["why", "node.cpp", "config.hpp"],
        ["diff", "1.0", "1.4"],
        ["check", str(SAMPLE / "1.4.tar.xz")],
        ["status"],
    ],
)
def test_every_answer_has_every_format(sample, line, form):
    result = doxtrend(sample, *line, "--format", form)
    assert result.status == 0
    if form == "csv":
        assert len({len(row) for row in csv.reader(io.StringIO(result.out))}) == 1
    else:
        assert result.json if form == "json" else "---" in result.out


def test_answers_do_not_import_dagster(sample):
    lines = [
        ["hotspots"],
        ["why", "log.cpp", "log.hpp"],
        ["diff", "1.0", "1.1"],
        ["sql", "select 1"],
    ]
    lines += [["check", str(SAMPLE / "1.4.tar.xz")], ["status"]]
    script = (
        "import sys; from doxtrend.pipeline.cli.main import main\n"
        f"assert not any(main([*line, '--home', {str(sample)!r}]) for line in {lines})\n"
        "assert 'dagster' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_hotspots_give_a_reason_and_a_trend(sample):
    (top,) = doxtrend(sample, "hotspots", "--release", "1.2", "--limit", 1, "--format", "json").json
    assert (top["path"], top["trend"]) == (CONFIG, "rising")
    assert top["reason"] == "changed in 2 of the last 2 releases; rebuilds 13 of 17 units"


def test_why_follows_renames_to_the_first_release(sample):
    answer = doxtrend(
        sample, "why", "log.cpp", "strings.hpp", "--release", "1.3", "--format", "json"
    ).json
    assert answer["chain"][2:] == [CONFIG, JSON, "include/kestrel/text/strings.hpp"]
    assert answer["first_release"] == "1.2"
    assert "does not reach" in doxtrend(sample, "why", "log.cpp", "strings.hpp").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (["why", "log.cpp", "confg.hpp"], f"Did you mean {CONFIG}"),
        (["why", "log.cpp", "e.hpp"], "fits several files"),
        (["diff", "1.0", "1.10"], "has no release 1.10"),
        (["hotspots", "--project", "falcon"], "The projects are kestrel"),
        (["check", str(SAMPLE)], "several releases"),
    ],
)
def test_an_unknown_name_gets_suggestions(sample, line, message):
    result = doxtrend(sample, *line)
    assert result.status == 2
    assert message in result.err


def test_diff_names_the_include_and_the_cycle(sample):
    answer = doxtrend(sample, "diff", "1.0", "1.3", "--format", "json").json
    assert tuple(answer["added_includes"][0].values())[:2] == (CONFIG, JSON)
    assert answer["removed_includes"] == []  # Though a header was renamed.
    assert [len(cycle["files"]) for cycle in answer["new_cycles"]] == [2]
    assert answer["deeper_files"][0]["new_depth"] == 7
    back = doxtrend(sample, "diff", "1.3", "1.0", "--format", "json").json
    assert back["change"] == -answer["change"]
    markdown = doxtrend(sample, "diff", "1.0", "1.3", "--format", "markdown").out
    assert f"| `{CONFIG}` | `{JSON}` |" in markdown


def test_file_names_stay_text(tmp_path):
    names = ["=cmd|x.h", "<b>`y`.h", "z\x9b31m.h"]
    later = BASE | {name: code("core/a.h", name=name) for name in names}
    home = build_history(tmp_path, BASE, later)
    markdown = doxtrend(home, "diff", 1, 2, "--format", "markdown").out
    assert not any(raw in markdown for raw in ("cmd|x", "<b>", "\x9b"))
    assert "\x9b" not in doxtrend(home, "hotspots").out
    assert ",'=cmd|x.h," in doxtrend(home, "hotspots", "--format", "csv").out
    assert set(names) <= {
        row["path"] for row in doxtrend(home, "hotspots", "--format", "json").json
    }


def check(tmp_path, candidate, budgets=""):
    home = build_history(tmp_path, BASE, settings=f"[projects.p.budgets]\n{budgets}")
    before = {path: path.stat().st_mtime_ns for path in home.rglob("*")}
    result = doxtrend(
        home, "check", write_site(tmp_path / "pr", candidate, root="/ci/7/"), "--format", "json"
    )
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == before
    blamed = {
        v["rule"]: [(e["includer"], e["included"]) for e in v["includes"]]
        for v in result.json["violations"]
    }
    return result, blamed


def test_without_budgets_only_a_new_cycle_fails(tmp_path):
    result, blamed = check(tmp_path / "grown", BASE | project_of(core__a_h="core/b.h"))
    assert (result.status, result.json["verdict"], blamed) == (0, "passed", {})
    result, blamed = check(tmp_path / "cycle", BASE | project_of(core__a_h="ui/w.h"))
    assert (result.status, blamed) == (1, {"new_cycle": [("core/a.h", "ui/w.h")]})


@pytest.mark.parametrize(
    ("budget", "status"),
    [
        ("build_cost_growth_percent = 50", 1),
        ("build_cost_growth_percent = 60", 0),
        ("max_depth = 1", 1),
        ("max_depth = 2", 0),
        ("forbidden_dependencies = [{from = 'core', to = 'core/'}]", 1),
        ("forbidden_dependencies = [{from = 'core', to = 'ui'}, {from = 'cor', to = 'core'}]", 0),
    ],
)
def test_a_broken_budget_blames_the_include(tmp_path, budget, status):
    result, blamed = check(tmp_path, BASE | project_of(core__a_h="core/b.h"), budget)
    assert result.status == status
    assert blamed == ({budget.split()[0]: [("core/a.h", "core/b.h")]} if status else {})


def test_thin_evidence_is_not_called_a_pass(tmp_path):
    home = build_history(tmp_path, BASE)
    site = write_site(tmp_path / "pr", dict.fromkeys(BASE, ""), listings=False)
    result = doxtrend(home, "check", site)
    assert "Not judged" in result.out
    assert "too thin to judge" in result.err
