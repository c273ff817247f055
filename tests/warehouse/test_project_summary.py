"""The projects of a home side by side, as a table and as a page."""

import pytest

from benchmarks.sites import write_site
from tests.support.browser import open_page
from tests.support.harness import build, configure, doxtrend, project_of, query, write_files

SMALL, CYCLE = project_of(a_c="a.h", a_h=""), project_of(a_c="a.h", a_h="b.h", b_h="a.h")
SETTINGS = """
[projects.dated]
sources = "../dated"
dates = { "1" = 2024-01-01, "2" = 2024-02-01, "3" = 2024-05-01, "4" = 2024-06-01 }
[projects."<b>mixed #1"]
sources = "../mixed"
[projects.index]
sources = "../index"
"""


@pytest.fixture
def several(tmp_path, home):
    for number, files in enumerate([SMALL, SMALL, SMALL, CYCLE], start=1):
        write_site(tmp_path / "dated" / str(number), files)
    write_site(tmp_path / "mixed" / "1", SMALL)
    write_site(tmp_path / "mixed" / "2", SMALL, listings=False)
    write_site(tmp_path / "index" / "1", SMALL)
    configure(home, SETTINGS)
    build(home)
    return home


def test_each_project_is_compared_with_its_baseline_in_one_unit(several):
    columns = "project, release, baseline, build_lines, build_files, files_change"
    columns += ", round(build_cost_change_percent), open_findings"
    assert query(several, f"select {columns} from project_summary") == [
        ("<b>mixed #1", "2", "1", None, 2, 0, None, 0),
        ("dated", "4", "2", 15, None, 1, 67, 1),
        ("index", "1", None, 9, None, None, None, 0),
    ]
    doxtrend(several, "accept", "--project", "dated")
    assert query(several, "select sum(open_findings) from project_summary") == [(0,)]
    assert "1 open finding" not in (several / "reports/index.doxtrend.html").read_text()


def test_the_index_replaces_no_page_and_goes_with_the_last_project(tmp_path, home):
    write_files(home, {"reports/index.html": "mine"})
    build(home, write_site(tmp_path / "docs" / "1", SMALL).parent)
    assert "./p.html" in (home / "reports/index.doxtrend.html").read_text()
    doxtrend(home, "forget", "--project", "p")
    assert {p.name: p.read_text() for p in (home / "reports").iterdir()} == {"index.html": "mine"}


@pytest.mark.slow
def test_the_index_links_to_each_report(several):
    with open_page() as page:
        for name in ("<b>mixed #1", "dated", "index"):
            page.goto((several / "reports/index.doxtrend.html").as_uri())
            assert page.locator("section:has-text('1 open finding') polyline").count() == 1
            page.get_by_role("link", name=name, exact=True).click()
            page.wait_for_selector("body[data-ready]")
            assert page.inner_text("h1") == name
