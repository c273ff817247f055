"""A release is compared with the highest lower version that is not dated later."""

import shutil
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sites import write_site
from doxtrend.pipeline.store.history import Dates, predecessors
from tests.support.browser import opened, see
from tests.support.harness import build, code, column, configure, doxtrend, dump, project_of, query
from tests.support.repository import commit, edit, git

CODE = project_of(u_cpp="a.h b.h old.h", a_h="", b_h="", old_h="")
SETTINGS = """[projects.p]
sources = { location = "../engine", from_source = true, tags = "v*" }
budgets = { build_bytes_growth_percent = 500 }
"""


@pytest.fixture
def engine(tmp_path, home):
    """v1.0.1 is made last. It edits b.h, gives it <regex>, and renames old.h."""
    folder = tmp_path / "engine"
    edit(folder, "First", CODE, "v1.0.0", "2024-01-01T12:00Z")
    edit(folder, "Second", {"a.h": code(name="a_h", lines=9)}, "v2.0.0", "2024-02-01T12:00Z")
    configure(home, SETTINGS)
    build(home)
    git(folder, "switch", "--quiet", "--create", "maintenance", "v1.0.0")
    fix = {"b.h": "#include <regex>\n", "old.h": None, "new.h": CODE["old.h"]}
    fix["u.cpp"] = CODE["u.cpp"].replace("old.h", "new.h")
    edit(folder, "Fix", fix, "v1.0.1", "2024-03-01T12:00Z")
    return folder


def rows_of(home, release):
    tables = dump(home)
    del tables["releases"], tables["diagnostics"], tables["project_summary"]
    return {name: [row for row in rows if row[1] == release] for name, rows in tables.items()}


def test_a_maintenance_release_leaves_the_later_version_as_it_was(engine, home):
    before = rows_of(home, "v2.0.0")
    build(home)
    assert rows_of(home, "v2.0.0") == before
    assert query(home, "select release, previous_release from releases order by ordinal") == [
        ("v1.0.0", None),
        ("v1.0.1", "v1.0.0"),
        ("v2.0.0", "v1.0.0"),
    ]
    assert column(home, "select message from diagnostics where code = 'other_predecessor'") == [
        "v1.0.1 is dated later, so v2.0.0 is compared with v1.0.0."
    ]
    assert query(home, "select release, is_open from budget_findings") == [("v1.0.1", True)]
    assert doxtrend(home, "why", "u.cpp", "regex", "--format", "json").json["first_release"] is None
    top = doxtrend(home, "hotspots", "--format", "json").json[0]
    assert top["path"] == "a.h"
    with opened(home / "reports" / "p.html") as page:
        see(page, "#change", "From v1.0.0 to v2.0.0")
        page.get_by_text("Files that grew: 1").click()
        see(page, "#change table[aria-label='Files that grew']", "Second")
        see(page, "#caveat", git(engine, "rev-parse", "v2.0.0").strip())


def test_a_tag_that_is_made_late_does_not_date_its_release(engine, home):
    git(engine, "tag", "--force", "--message", "Late", "v1.0.0", "v1.0.0", date="2025-01-01T12:00Z")
    build(home, force=True)
    assert column(home, "select previous_release from releases where release = 'v2.0.0'") == [
        "v1.0.0"
    ]


@given(st.lists(st.none() | st.sampled_from("abcd"), max_size=9))
def test_the_ancestor_at_each_distance_is_the_last_release_with_that_many_before_it(days):
    """sql/internal/lineage.sql relies on this."""
    found, depths = predecessors([Dates(day, day) for day in days]), []
    for position, previous in enumerate(found):
        if previous is not None:
            assert previous == max(n for n in range(position) if depths[n] == depths[previous])
            assert all(depth > depths[previous] for depth in depths[previous + 1 :])
        depths.append(0 if previous is None else depths[previous] + 1)


@pytest.mark.parametrize("settings", [{}, {"ref": "gh-pages"}], ids=["checkout", "branch"])
def test_a_folder_in_git_is_dated_by_the_commit_that_added_it(tmp_path, home, settings):
    pages = tmp_path / "pages"
    for month, name in enumerate(("1.0", "2.0", "1.0.1", "1.0"), start=1):
        shutil.rmtree(pages / name, ignore_errors=True)
        for page in write_site(pages / name / "html", CODE | {"a.h": code(lines=month)}).iterdir():
            number = f'<body><span id="projectnumber">&#160;{name} beta</span>'
            page.write_text(page.read_text().replace("<body>", number))
        commit(pages, "gh-pages", date=f"2024-0{month}-01T12:00Z")
    build(home, pages, **settings)
    sql = "select version, previous_release, released_at from releases order by ordinal"
    assert query(home, sql) == [
        ("1.0 beta", None, datetime(2024, 1, 1, 12)),
        ("1.0.1 beta", "1.0", datetime(2024, 3, 1, 12)),
        ("2.0 beta", "1.0", datetime(2024, 2, 1, 12)),
    ]
