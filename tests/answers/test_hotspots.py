"""The ranking of headers in periods, against a plain count over `git log`."""

import random
import re
from datetime import date, timedelta

import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.config import periods
from tests.support.harness import build, build_history, code, column, doxtrend, project_of, query
from tests.support.repository import edit, git

HEADERS = [f"h{n}.h" for n in range(4)]
CODE = {name: code(name=name[:2]) for name in HEADERS} | {"u.c": code(*HEADERS), "README": ""}


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("weeks") / "code", random.Random(3)
    edit(folder, "Start", CODE, date="2022-01-03T12:00Z")
    for day in sorted(chance.sample(range(1, 600), 30)):
        files = {p: (folder / p).read_text() + "int more;\n" for p in chance.sample([*CODE], 2)}
        edit(folder, "Work", files, date=f"{date(2022, 1, 3) + timedelta(day)}T12:00Z")
    build(folder.parent / "home", folder, from_source=True, every="week", last=6)
    return folder


def rates_by_git(folder, since=date.min):
    log = git(folder, "log", "--name-only", "--format=%x00%cs").split("\0")[1:]
    commits = [(date.fromisoformat(day), paths) for day, *paths in map(str.split, log)]
    weights = [(0.5 ** ((commits[0][0] - day).days / 365), p) for day, p in commits if day >= since]
    whole = sum(weight for weight, _ in weights)
    return {name: sum(w for w, paths in weights if name in paths) / whole for name in HEADERS}


def test_commits_weigh_by_their_age_and_every_answer_has_one_ranking(weeks):
    home = weeks.parent / "home"
    newest = (
        "from hotspot_headers where release = (select max(release) from releases) order by rank"
    )
    assert dict(query(home, f"select path, change_rate {newest}")) == pytest.approx(
        rates_by_git(weeks)
    )
    ranked = column(home, f"select path {newest}")
    assert [row["path"] for row in doxtrend(home, "hotspots", "--format", "json").json] == ranked
    assert sorted(ranked, key=doxtrend(home, "run").out.index) == ranked


def test_since_counts_only_later_commits(weeks):
    found = doxtrend(weeks.parent / "home", "hotspots", "--since", "2023-01-01", "--format", "json")
    expected = rates_by_git(weeks, date(2023, 1, 1))
    assert {row["path"]: row["change_rate"] for row in found.json} == pytest.approx(expected)
    for row in found.json:
        count = git(
            weeks, "rev-list", "--count", "--since=2023-01-01T00:00Z", "HEAD", "--", row["path"]
        )
        assert row["commits"] == int(count) and "since 2023-01-01" in row["reason"]


def test_periods_without_commits_weigh_by_age(tmp_path, home, monkeypatch):
    files = project_of(u_c="a.h b.h", a_h="", b_h="")
    for day, changed in (("2022-01-01", "u.c"), ("2023-01-01", "a.h"), ("2024-01-01", "b.h")):
        monkeypatch.setattr(
            periods, "now", lambda day=day: periods.datetime.fromisoformat(f"{day}T12:00Z")
        )
        files[changed] += "int more;\n"
        build(home, write_site(tmp_path / "html", files), every="day")
    sql = "select path, change_rate from hotspot_headers where release = '2024-01-01'"
    assert dict(query(home, sql)) == pytest.approx({"a.h": 1 / 3, "b.h": 2 / 3})


def test_since_needs_dates_and_the_setting_gives_them(tmp_path):
    first = project_of(u_c="a.h b.h", a_h="", b_h="")
    second = first | {"a.h": "int a;\n"}
    history = first, second, second | {"b.h": "int b;\n"}
    refused = doxtrend(build_history(tmp_path, *history), "hotspots", "--since", "2024-01-01")
    assert refused.status == 2 and "`dates`" in refused.err
    home = build_history(tmp_path, settings="dates = { 2 = 2023-06-01, 3 = 2024-06-01 }")
    found = doxtrend(home, "hotspots", "--since", "2024-01-01", "--format", "json").json
    assert [(row["path"], row["change_rate"]) for row in found] == [("b.h", 1), ("a.h", 0)]


def test_a_header_without_a_listing_counts_as_100_lines(tmp_path):
    home = build_history(tmp_path, project_of(u_c="a.h", a_h=""), listings=False)
    assert column(home, "select change_chance from hotspot_headers") == [
        pytest.approx(0.259, abs=1e-3)
    ]


def test_without_a_history_the_costliest_and_the_deepest_headers_are_shown(tmp_path, home):
    files = {"a.c": '#include "top.h"\n', "top.h": '#include "low.h"\n', "low.h": "int low;\n"}
    files |= {"b.c": '#include "big.h"\n', "big.h": "#include <regex>\n"}
    write_site(tmp_path / "docs" / "1", files | {"b.cpp": files.pop("b.c")})
    for result in (doxtrend(home, "run", tmp_path / "docs"), doxtrend(home, "hotspots")):
        costliest, deepest = result.out.split("The deepest headers")
        assert re.findall(r"^\w+\.h", costliest, re.MULTILINE)[0] == "big.h"
        assert re.findall(r"^\w+\.h", deepest, re.MULTILINE)[0] == "top.h"
        assert "unknown" not in result.out and "--every week" in result.out
