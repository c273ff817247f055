"""`demo`, `run`, `status` and `forget`, through Dagster."""

import shutil

import dagster as dg
import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.config.settings import Source
from doxtrend.pipeline.runs.adding import default_project
from tests.support.harness import column, doxtrend, dump, project_of, query

FILES = project_of(main_c="a.h", a_h="b.h", b_h="")


def runs(home):
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        return [run.status.value for run in reversed(instance.get_runs())]


def test_the_demo_tells_its_story(home):
    result = doxtrend(home, "demo")
    assert result.status == 0
    assert "kestrel: 5 new" in result.out
    assert str(home / "warehouse.duckdb") in result.out
    assert "[5/5]" in result.err
    top = "select path from hotspot_headers where release = '1.4' and rank = 1"
    assert column(home, top) == ["include/kestrel/core/config.hpp"]
    assert column(home, "select distinct release from include_cycles where is_new") == ["1.3"]
    assert column(home, "select release from churn where status = 'renamed'") == ["1.3"]
    cost = dict(query(home, "select release, build_cost from release_summary"))
    assert cost["1.2"] > 2 * cost["1.1"]
    assert cost["1.4"] < 0.6 * cost["1.3"]
    for line in result.out.split("Try next:\n")[1].splitlines()[:2]:
        assert doxtrend(home, *line.split()[1:]).status == 0
    again = doxtrend(home, "demo")
    assert "5 skipped" in again.out
    assert runs(home) == ["SUCCESS"]


def test_a_failed_release_stops_no_other_and_is_retried_when_it_changes(tmp_path, home):
    docs = tmp_path / "lib"
    for name in ("1.0", "3.0"):
        write_site(docs / name, FILES)
    (docs / "2.0.tar.gz").write_bytes(b"not an archive")
    result = doxtrend(home, "run", docs)
    assert result.status == 1
    assert "lib: 2 new (1.0, 3.0), 1 failed (2.0)" in result.out
    assert "lib@2.0: Not read: the archive is damaged" in result.err

    again = doxtrend(home, "run")
    assert (again.status, "Reading" in again.err) == (1, False)
    (status,) = doxtrend(home, "status", "--format", "json").json["projects"]
    assert [release["state"] for release in status["releases"]] == ["stored", "failed", "stored"]

    shutil.make_archive(docs / "2.0", "gztar", docs / "1.0")
    assert doxtrend(home, "run").status == 0
    assert column(home, "select previous_release from releases order by ordinal") == [
        None,
        "1.0",
        "2.0",
    ]
    assert runs(home) == ["FAILURE", "SUCCESS"]

    before = dump(home)
    (docs / "2.0.tar.gz").write_bytes(b"broken again")
    assert doxtrend(home, "run").status == 1
    after = dump(home)
    assert [row[3] for row in after.pop("diagnostics") if row[2] != "info"] == ["release_failed"]
    assert after == {name: before[name] for name in after}


def test_releases_that_are_no_neighbours_are_replaced_in_one_command(tmp_path, home):
    for name in "123":
        write_site(tmp_path / "lib" / name, FILES)
    doxtrend(home, "run", tmp_path / "lib")
    for name in "13":
        write_site(tmp_path / "lib" / name, FILES | project_of(c_h=""))
    assert "2 replaced (1, 3), 1 skipped" in doxtrend(home, "run").out
    assert column(home, "select files from release_summary order by release") == [4, 3, 4]


def test_one_folder_that_is_rebuilt_for_each_release(tmp_path, home):
    for name, files in (("1.9", FILES), ("1.10", FILES | project_of(c_h=""))):
        site = write_site(tmp_path / "build" / "html", files)
        assert doxtrend(home, "run", site, "--project", "lib", "--release", name).status == 0
    assert query(home, "select release, files from release_summary") == [("1.9", 3), ("1.10", 4)]


def test_forget_is_the_only_way_to_lose_a_release(tmp_path, home):
    for name in "123":
        write_site(tmp_path / "lib" / name, FILES)
    doxtrend(home, "run", tmp_path / "lib")
    shutil.rmtree(tmp_path / "lib" / "1")
    assert doxtrend(home, "forget").status == doxtrend(home, "forget", "--release", "9").status == 2
    assert doxtrend(home, "forget", "--release", "2").status == 0
    assert doxtrend(home, "run").status == 0
    assert column(home, "select release from releases") == ["1", "3"]
    assert doxtrend(home, "forget", "--project", "lib").status == 0
    assert not any(dump(home).values())
    assert not list((home / "store").rglob("*.parquet"))
    assert not list((home / "reports").iterdir())


@pytest.mark.parametrize(
    "flags", [("--project", "../x"), ("--release", "a/b"), ("--project", "a@b")]
)
def test_names_cannot_leave_the_store(tmp_path, home, flags):
    result = doxtrend(home, "run", write_site(tmp_path / "1.0", FILES), *flags)
    assert result.status == 2
    assert "cannot name a" in result.err


def test_odd_names_stay_text(tmp_path):
    home = tmp_path / "it's a [home]*"
    name = "1.0 [x]'; drop table files; --"
    result = doxtrend(
        home, "run", write_site(tmp_path / "site", FILES), "--project", "a=b?", "--release", name
    )
    assert result.status == 0, result.err
    assert query(home, "select distinct project, release from files") == [("a=b?", name)]


@pytest.mark.parametrize(
    ("location", "is_single", "project"),
    [
        ("/srv/armnn", False, "armnn"),
        ("/srv/armnn/22.05.tar.xz", True, "armnn"),
        ("/src/lib/build/html", True, "lib"),
        ("https://user:secret@example.org/org/lib.git", False, "lib"),
    ],
)
def test_the_default_project(location, is_single, project):
    assert default_project(Source(location=location), is_single=is_single) == project
