"""`--every`: a release of each day, week or month, from git and from what has no past."""

import shutil
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sites import page_name, write_site
from doxtrend.pipeline.config import periods
from doxtrend.pipeline.ingest.fetching.git_periods import Commit, commits_of_periods
from doxtrend.pipeline.store.history import StoredPeriod
from tests.support.harness import (
    code,
    column,
    configure,
    doxtrend,
    dump,
    project_of,
    query,
    releases,
    write_files,
)
from tests.support.repository import commit, edit, git
from tests.support.servers import nginx

DAILY = ("--from-source", "--every", "day", "--project", "p")


@pytest.fixture
def today(monkeypatch):
    def set_clock(day):
        monkeypatch.setattr(periods, "now", lambda: datetime.fromisoformat(f"{day}T20:00Z"))

    set_clock("2024-04-10")
    return set_clock


@pytest.fixture
def repository(tmp_path):
    return tmp_path / "engine"


def grow(repository, date):
    """Commits a new line of a header, and returns the commit."""
    header = repository / "a.h"
    lines = len(header.read_text().splitlines()) if header.exists() else 0
    files = {"a.h": code(name="a", lines=lines + 1), "a.c": code("a.h")}
    return edit(
        repository, f"Work on {date}", files, date=date if "T" in date else f"{date}T12:00Z"
    )


def commits(home):
    return dict(query(home, "select release, commit from releases order by ordinal"))


@pytest.mark.parametrize(
    ("every", "expected"),
    [
        ("day", {"2024-03-03": 1, "2024-03-04": 2, "2024-03-10": 3, "2024-04-01": 4}),
        ("week", {"2024-02-26": 1, "2024-03-04": 3, "2024-04-01": 4}),
        ("month", {"2024-03-01": 3, "2024-04-01": 4}),
    ],
)
def test_a_period_is_its_last_commit_in_utc(repository, home, today, every, expected):
    dates = ("2024-03-03", "2024-03-04T00:30+01:00", "2024-03-04", "2024-03-10", "2024-04-01")
    made = [grow(repository, date) for date in dates]
    result = doxtrend(home, "run", repository, "--from-source", "--every", every)
    assert result.status == 0
    assert commits(home) == {name: made[place] for name, place in expected.items()}
    assert query(home, "from churn where status = 'modified'")
    assert "--every" not in result.out


def test_only_first_parents_count_and_last_applies(repository, home, today):
    grow(repository, "2024-03-01")
    second = grow(repository, "2024-03-02")
    git(repository, "switch", "--quiet", "--create", "side")
    edit(repository, "Aside", {"b.h": ""}, date="2024-03-03T12:00Z")
    git(repository, "switch", "--quiet", "main")
    git(repository, "merge", "--quiet", "--no-ff", "--no-edit", "side", date="2024-03-05T12:00Z")
    merge = git(repository, "rev-parse", "HEAD").strip()
    edit(repository, "Nothing", date="2024-03-06T12:00Z")
    assert doxtrend(home, "run", repository, *DAILY, "--ref", "main", "--last", "2").status == 0
    assert commits(home) == {"2024-03-02": second, "2024-03-05": merge}
    assert doxtrend(home, "run", repository, *DAILY, "--ref", "main").status == 0
    assert releases(home) == ["2024-03-01", "2024-03-02", "2024-03-05"]


def test_the_open_period_follows_the_branch_and_a_closed_one_stays(repository, home, today):
    today("2024-03-02")
    first, _ = grow(repository, "2024-03-01"), grow(repository, "2024-03-02T01:00Z")
    doxtrend(home, "run", repository, *DAILY)
    evening = grow(repository, "2024-03-02T22:00Z")
    today("2024-03-03")
    doxtrend(home, "run")
    assert commits(home) == {"2024-03-01": first, "2024-03-02": evening}
    late = grow(repository, "2024-03-02T23:00Z")  # It is pushed a day after it was made.
    doxtrend(home, "run")
    closed = {"2024-03-01": first, "2024-03-02": evening}
    assert commits(home) == closed | {"2024-03-03": late}

    git(repository, "reset", "--quiet", "--hard", first)
    forced = edit(repository, "Again", {"b.h": ""}, date="2024-03-02T05:00Z")
    result = doxtrend(home, "run")
    assert (result.status, commits(home)) == (0, closed | {"2024-03-03": forced})
    assert "forced push" in result.err
    before = dump(home)
    assert doxtrend(home, "run", "--force").status == 0
    assert dump(home) == before


@given(st.lists(st.integers(-3, 12), min_size=1, max_size=12), st.integers(0, 12))
def test_releases_keep_the_order_of_their_commits_whatever_the_dates(days, seen_first):
    start = datetime(2024, 3, 1, tzinfo=UTC)
    line = [Commit(f"{n:02}", start + timedelta(days=day)) for n, day in enumerate(days)]
    earlier = commits_of_periods(line[: seen_first + 1], "day", {})
    stored = {name: StoredPeriod("day", one, is_closed=True) for name, one in earlier.items()}
    chosen = commits_of_periods(line, "day", stored)
    assert all(old < new for old, new in pairwise(chosen.values()))
    assert list(chosen.values())[-1] == line[-1].id
    assert earlier.items() <= chosen.items()


@pytest.mark.parametrize("wrong", ["1975-01-01", "2090-01-01"])
def test_one_wrong_clock_moves_no_other_commit(repository, home, today, wrong):
    dates = ("2024-03-01", "2024-03-02", wrong, "2024-03-04", "2024-03-05")
    made = {date: grow(repository, date) for date in dates}
    doxtrend(home, "run", repository, *DAILY)
    assert commits(home) == {date: one for date, one in made.items() if date != wrong}


def test_a_shallow_clone_says_so_and_gains_its_past_later(repository, home, tmp_path, today):
    made = {day: grow(repository, day) for day in ("2024-03-01", "2024-03-02", "2024-03-03")}
    git(tmp_path, "clone", "--quiet", "--depth=2", repository.as_uri(), "clone")
    result = doxtrend(home, "run", tmp_path / "clone", *DAILY)
    assert "shallow clone, so its history starts on 2024-03-02" in result.err
    assert releases(home) == ["2024-03-02", "2024-03-03"]
    git(tmp_path / "clone", "fetch", "--quiet", "--unshallow")
    assert "shallow" not in doxtrend(home, "run").err
    assert commits(home) == made


def test_an_overwritten_gh_pages_has_its_sites_in_its_commits(tmp_path, home, today):
    pages = tmp_path / "pages"
    sites = [None, project_of(a_c="a.h", a_h=""), None, project_of(a_c="a.h", a_h="b.h", b_h="")]
    for day, files in enumerate(sites, start=1):
        shutil.rmtree(pages / "html", ignore_errors=True)
        pages.mkdir(exist_ok=True)
        (pages / "README").write_text(f"Deploy {day}")
        if files:
            write_site(pages / "html", files)
        commit(pages, "gh-pages", date=f"2024-03-0{day}T12:00Z")
    result = doxtrend(home, "run", pages, "--every", "day")
    assert (result.status, releases(home)) == (0, ["2024-03-02", "2024-03-04"])
    assert "skipped 2024-03-01, 2024-03-03: the last commit there has no Doxygen" in result.err
    assert query(home, "select includer, included from include_changes") == [("a.h", "b.h")]


@pytest.mark.parametrize("is_served", [False, True], ids=["folder", "URL"])
def test_a_source_without_a_past_keeps_what_differs(tmp_path, home, today, is_served):
    site = tmp_path / "www" / "html"

    def deploy(day, *arguments, **graph):
        today(day)
        if graph:
            shutil.rmtree(site, ignore_errors=True)
            write_site(site, project_of(**graph))
        assert doxtrend(home, "run", *arguments).status == 0
        return query(home, "select release, files from release_summary order by 1")

    site.parent.mkdir()
    with nginx(site.parent) as (address, _):
        source = f"{address}/html/" if is_served else site
        first = deploy("2024-03-01", source, "--every", "day", a_c="a.h", a_h="")
        assert first == [("2024-03-01", 2)]
        assert deploy("2024-03-02") == first
        assert deploy("2024-03-03", a_c="a.h", a_h="") == first
        assert deploy("2024-03-04", a_c="a.h", a_h="", b_h="") == [*first, ("2024-03-04", 3)]
        again = deploy("2024-03-04", a_c="a.h", a_h="", b_h="", c_h="")
        assert again == [*first, ("2024-03-04", 4)]


def test_half_a_deploy_does_not_become_a_period(tmp_path, home, today):
    files = {f"{name}.h": code(name=name) for name in "abcdefgh"}
    write_site(tmp_path / "html", files)
    doxtrend(home, "run", tmp_path / "html", "--every", "day")
    shutil.rmtree(tmp_path / "html")
    write_site(tmp_path / "html", {"a.h": files["a.h"]})
    today("2024-04-11")
    result = doxtrend(home, "run")
    assert (result.status, releases(home)) == (1, ["2024-04-10"])
    assert "poorer than the stored copy" in result.err


def test_another_length_is_refused_and_loses_nothing(repository, home, today):
    grow(repository, "2024-03-04"), grow(repository, "2024-03-05")
    doxtrend(home, "run", repository, *DAILY)
    before, settings = dump(home), (home / "doxtrend.toml").read_text()
    refused = doxtrend(home, "run", repository, "--from-source", "--every", "week")
    assert refused.status == 2 and "stored releases are days" in refused.err
    assert doxtrend(home, "run", repository, "--from-source").status == 2
    assert (home / "doxtrend.toml").read_text() == settings
    (home / "doxtrend.toml").write_text(settings.replace('"day"', '"week"'))
    result = doxtrend(home, "run")
    assert result.status == 1 and "stored releases are days" in result.err
    assert dump(home) == before


def test_tags_and_periods_are_two_projects(repository, home, today):
    grow(repository, "2024-03-04")
    git(repository, "tag", "v1.0")
    grow(repository, "2024-03-05")
    doxtrend(home, "run", repository, "--from-source", "--tags", "v*")
    refused = doxtrend(home, "run", repository, "--from-source", "--every", "day")
    assert refused.status == 2 and "engine-nightly" in refused.err
    doxtrend(home, "run", repository, *DAILY)
    grow(repository, "2024-03-06")
    assert doxtrend(home, "run", repository, "--from-source", "--every", "day").status == 0
    assert releases(home) == ["v1.0", "2024-03-04", "2024-03-05", "2024-03-06"]


@pytest.mark.parametrize("flags", [(), ("--ref", "main")], ids=["checkout", "branch"])
def test_a_moving_source_ends_with_the_way_to_its_history(repository, home, today, flags):
    grow(repository, "2024-03-04"), grow(repository, "2024-03-12")
    _, command, *words = (
        doxtrend(home, "run", repository, "--from-source", *flags).out.splitlines()[-1].split()
    )
    (moving,) = releases(home)
    result = doxtrend(home, command, *words)
    assert (result.status, releases(home)) == (0, ["2024-03-04", "2024-03-11"])
    assert f"{moving} is left out" in result.err
    assert (home / "store" / "releases" / "engine" / moving).is_dir()


def test_an_older_period_gets_its_advice_when_it_is_asked_for(repository, home, today):
    files = {"a.h": "#include <regex>\nint a();\n", "a.cpp": '#include "a.h"\nint b = a();\n'}
    edit(repository, "One", files, date="2024-03-01T12:00Z")
    edit(repository, "Two", {"b.h": ""}, date="2024-03-02T12:00Z")
    doxtrend(home, "run", repository, *DAILY)
    deferred = "select release from diagnostics where code = 'advice_deferred'"
    assert column(home, deferred) == ["2024-03-01"]
    assert column(home, "select distinct release from include_advice") == ["2024-03-02"]
    assert "cut <regex>" in doxtrend(home, "cuts", "--release", "2024-03-01").out
    shutil.rmtree(repository)
    doxtrend(home, "run")
    assert column(home, deferred) == []


def stored_files(home, release):
    (folder,) = home.glob(f"store/releases/*/{release}")
    return {path.name: path.read_bytes() for path in folder.glob("*.parquet")}


def test_force_never_writes_a_changed_site_into_a_closed_period(tmp_path, home, today):
    site = write_site(tmp_path / "www" / "html", project_of(a_c="a.h", a_h="", b_h=""))
    links = "".join(
        f'<a class="el" href="{page_name(p)}.html">{p}</a>' for p in ("a.c", "a.h", "b.h")
    )
    (site / "files.html").write_text(
        f"<html><body><!-- Generated by Doxygen 1.9.4 --><table>{links}</table></body></html>"
    )
    with nginx(site.parent) as (address, _):
        today("2024-03-01")
        assert doxtrend(home, "run", f"{address}/html/", "--every", "day").status == 0
        closed = stored_files(home, "2024-03-01")
        write_site(site, project_of(a_c="a.h", a_h="b.h", b_h=""))  # Its list of files stays.
        today("2024-04-10")
        assert doxtrend(home, "run", "--force").status == 0
    assert stored_files(home, "2024-03-01") == closed
    assert query(home, "select release, includer from include_changes") == [("2024-04-10", "a.h")]


@pytest.mark.parametrize("is_in_git", [False, True], ids=["folder", "git"])
@pytest.mark.parametrize("wrong_day", ["2024-03-01", "2024-03-02"])
def test_a_clock_that_is_set_back_is_refused(repository, home, today, is_in_git, wrong_day):
    for day in ("2024-03-01", "2024-03-02"):
        today(day)
        grow(repository, day)
        if not is_in_git:
            shutil.copytree(
                repository, home.parent / "plain", ignore=lambda *_: [".git"], dirs_exist_ok=True
            )
        doxtrend(home, "run", repository if is_in_git else home.parent / "plain", *DAILY)
    today("2024-03-03")
    doxtrend(home, "run")
    before = dump(home)
    today(wrong_day)
    grow(repository, wrong_day)
    write_files(home.parent / "plain", {"b.h": ""})
    result = doxtrend(home, "run")
    assert result.status == 1 and "Set the clock right" in result.err
    assert dump(home) == before


def test_no_budget_is_judged_across_settings_that_a_closed_period_cannot_follow(
    tmp_path, home, today
):
    files = {"a.cpp": "#ifdef FULL\n#include <regex>\n#endif\nint a;\n"}
    write_files(tmp_path / "code", files)
    source = "sources = { location = '../code', from_source = true, every = 'day' }"
    budgets = "budgets = { build_bytes_growth_percent = 5, build_bytes_drift_percent = 5 }"
    configure(home, f"[projects.p]\n{source}\n{budgets}\n")
    doxtrend(home, "run")
    closed = stored_files(home, "2024-04-10")
    today("2024-04-11")
    configure(home, f"[projects.p]\n{source}\n{budgets}\ndefines = 'FULL'\n")
    result = doxtrend(home, "run")
    assert "2024-04-10 was read with another value of defines" in result.err
    assert releases(home) == ["2024-04-10", "2024-04-11"]
    assert stored_files(home, "2024-04-10") == closed
    assert query(home, "from budget_findings") == []


def test_a_deploy_that_only_stamps_another_time_is_no_new_period(tmp_path, home, today):
    for day in (10, 11):
        today(f"2024-04-{day}")
        for page in write_site(tmp_path / "html", project_of(a_c="a.h", a_h="")).iterdir():
            footer = f"Generated on Wed Apr {day} 2024 02:00:00 for p by</body>"
            page.write_text(page.read_text().replace("</body>", footer))
        doxtrend(home, "run", tmp_path / "html", "--every", "day")
    assert query(home, "select release, released_at, generated_at from releases") == [
        ("2024-04-10", datetime(2024, 4, 10), datetime(2024, 4, 10, 2))
    ]
