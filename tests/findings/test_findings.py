"""A finding stays open until a later release mends it, or until it is accepted."""

from datetime import datetime

import pytest

from doxtrend.pipeline.config import periods
from tests.support.browser import opened, see
from tests.support.harness import (
    build,
    build_history,
    code,
    configure,
    doxtrend,
    dump,
    project_of,
    query,
)
from tests.support.repository import edit

CORE = "#pragma once\n#include <vector>\nstruct Core { std::vector<int> all; };\n"
HEAVY = CORE + "#include <regex>\n"
CODE = {"core.hpp": CORE, "deep.hpp": "", "loop.hpp": '#pragma once\n#include "core.hpp"\n'}
CODE |= {f"u{n}.cpp": f'#include "core.hpp"\nCore c{n};\n' for n in range(2)}
GROWTH = "build_bytes_growth_percent = 5"


class Branch:
    """Each commit is a day of March 2024."""

    def __init__(self, folder, budgets):
        self.code, self.home, self._day = folder / "engine", folder / "home", 0
        source = 'sources = { location = "../engine", from_source = true, every = "day" }'
        configure(self.home, f"[projects.p]\n{source}\n[projects.p.budgets]\n{budgets}\n")
        self.commit(CODE, {"notes": ""})

    def commit(self, *changes):
        for files in changes:
            self._day += 1
            edit(self.code, f"Day {self._day}", files, date=f"2024-03-{self._day:02}T12:00Z")

    def findings(self):
        build(self.home)
        sql = (
            "select day(release::date), verdict, is_open, day(closed_in::date) from budget_findings"
        )
        return query(self.home, f"{sql} order by all")


def bulk(lines):
    return "".join(f"struct Type{n} {{ int a_member_with_a_long_name; }};\n" for n in range(lines))


@pytest.mark.parametrize(
    ("budget", "bad", "verdict"),
    [
        (GROWTH, HEAVY, "broken"),
        (GROWTH, CORE + bulk(2000), "broken"),
        (GROWTH, CORE + "#include <QtWidgets>\n", "unknown"),
        ("build_cost_growth_percent = 50", CORE + bulk(20), "broken"),
        ("", CORE + '#include "loop.hpp"\n', "broken"),
        ("max_depth = 1", CORE + '#include "deep.hpp"\n', "broken"),
        ('forbidden_includes = [{ name = "regex" }]', HEAVY, "broken"),
    ],
    ids=["include", "file", "unknown", "cost", "cycle", "depth", "forbidden"],
)
def test_a_finding_is_open_until_it_is_reverted(tmp_path, budget, bad, verdict):
    branch = Branch(tmp_path, budget)
    renamed = {"u0.cpp": None, "first.cpp": CODE["u0.cpp"]}
    branch.commit({"core.hpp": bad}, renamed)  # One run reads the bad day and the next.
    assert branch.findings() == [(3, verdict, True, None)]
    branch.commit({"core.hpp": CORE})
    assert branch.findings() == [(3, verdict, False, 5)]
    assert doxtrend(branch.home, "forget", "--release", "2024-03-05").status == 0
    assert query(branch.home, "select is_open, closed_in from budget_findings") == [(True, None)]


def test_a_moved_include_mends_nothing_and_a_late_revert_does(tmp_path):
    branch = Branch(tmp_path, GROWTH)
    moved = {"core.hpp": CORE + '#include "deep.hpp"\n', "deep.hpp": "#include <regex>\n"}
    branch.commit({"core.hpp": HEAVY}, moved)
    assert branch.findings() == [(3, "broken", True, None)]
    # Other work adds less than the budget of the heavy build, and more than that of the light one.
    branch.commit({"u0.cpp": CODE["u0.cpp"] + bulk(900)}, {"deep.hpp": ""})
    assert branch.findings() == [(3, "broken", False, 6)]
    incremental = dump(branch.home)
    build(branch.home, force=True)
    assert dump(branch.home) == incremental


def test_run_and_status_name_open_findings_until_they_are_accepted(tmp_path, monkeypatch):
    monkeypatch.setattr(periods, "now", lambda: datetime.fromisoformat("2024-03-05T20:00Z"))
    branch = Branch(tmp_path, GROWTH)
    home, loop = branch.home, HEAVY + '#include "loop.hpp"\n'
    branch.commit(
        {"core.hpp": HEAVY}, {"core.hpp": loop}, {"u1.cpp": CODE["u1.cpp"] + "#include <QtGui>\n"}
    )
    words = ("03 breaks build_bytes", "04 has a new cycle", "05 could not be judged by build_bytes")
    for text in (
        doxtrend(home, "run").err,
        doxtrend(home, "run").err,
        doxtrend(home, "status").out,
    ):
        assert all(f"p@2024-03-{one}" in text for one in words)
    with opened(home / "reports" / "p.html") as page:
        for kind in ("a broken budget", "a new cycle", "a budget that could not be judged"):
            see(page, "#trend summary", f"1 release with {kind}")
        assert page.locator("#trend .broken").count() == 1
    assert doxtrend(home, "accept", "--release", "2024-03-04").out.count("Accepted: ") == 2
    (project,) = doxtrend(home, "status", "--format", "json").json["projects"]
    assert [one["release"] for one in project["open_findings"]] == ["2024-03-05"]
    assert doxtrend(home, "accept").status == 0 and "Warning: p@" not in doxtrend(home, "run").err
    # The day is still open, and what it breaks after the acceptance is not accepted.
    edit(branch.code, "Worse", {"u0.cpp": CODE["u0.cpp"] + bulk(9000)}, date="2024-03-05T18:00Z")
    assert [day for day, _, is_open, _ in branch.findings() if is_open] == [5]


@pytest.mark.parametrize(("days", "expected"), [(30, [(5, "broken", True, None)]), (2, [])])
def test_small_steps_add_up_to_a_drift(tmp_path, days, expected):
    branch = Branch(tmp_path, f"{GROWTH}\nbuild_bytes_drift_percent = 10\ndrift_days = {days}")
    build(branch.home)
    ((start,),) = query(branch.home, "select max(build_bytes) / 2 from release_summary")
    branch.commit(
        *({"core.hpp": f"{CORE}int {'x' * int(start * (1.04**n - 1))};\n"} for n in range(1, 6))
    )
    assert branch.findings() == expected
    branch.commit({"core.hpp": CORE})
    assert not [one for one in branch.findings() if one[2]]


def test_an_include_that_is_only_newly_taken_closes_no_new_cycle(tmp_path):
    branch = Branch(tmp_path, "")
    skipping = '#pragma once\n#ifndef INLINE\n#include "core.hpp"\n#endif\n'
    branch.commit(
        {"loop.hpp": skipping, "core.hpp": f'{CORE}#define INLINE\n#include "loop.hpp"\n'}
    )
    branch.commit({"core.hpp": f'{CORE}#include "loop.hpp"\n#define INLINE\n'})
    assert branch.findings() == []
    answer = doxtrend(branch.home, "diff", "2024-03-03", "2024-03-04", "--format", "json").json
    assert answer["added_includes"] == answer["new_cycles"] == []
    assert [edge["includer"] for edge in answer["newly_taken_includes"]] == ["loop.hpp"]
    assert query(
        branch.home, "select is_written from include_changes where release = '2024-03-04'"
    ) == [(False,)]


def test_a_missing_page_gives_no_cost_no_change_and_no_broken_budget(tmp_path):
    light = project_of(u_c="a.h", a_h="big.h") | {"big.h": "#include <regex>\n" + code()}
    home = build_history(tmp_path, light, light, light, settings=f"budgets = {{ {GROWTH} }}")
    for page in (tmp_path / "docs" / "2").glob("big*"):
        page.unlink()
    build(home, force=True)
    for table in ("include_costs", "header_impact"):
        sql = f"select distinct added_cost, added_bytes from {table} where release = '2'"
        assert query(home, sql) == [(None, None)]
    assert query(home, "select release, verdict, closed_in from budget_findings") == [
        ("2", "unknown", "3")
    ]
    answer = doxtrend(home, "diff", "1", "2", "--format", "json").json
    assert (answer["change"], answer["bytes_change"], answer["is_lower_bound"]) == (
        None,
        None,
        True,
    )
    assert "%" not in doxtrend(home, "diff", "1", "2").out
    for release in "23":
        with opened(home / "reports" / "p.html", f"#release={release}") as page:
            see(page, "#change", "change is unknown")
            assert "%" not in page.inner_text("#figures") + page.inner_text("#change .headline")
            assert "Biggest rises" not in page.inner_text("#trend")
