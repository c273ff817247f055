"""Reading and comparing on this machine's cores."""

import multiprocessing

import pytest

from benchmarks.projects import modular
from benchmarks.sites import write_site
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.history import work as compare
from doxtrend.pipeline.report import data
from doxtrend.pipeline.runs import pool, refresh
from doxtrend.pipeline.runs.plan import Request, make_plan
from doxtrend.pipeline.steps import runner as timeline
from doxtrend.pipeline.system import workers
from tests.support.harness import SAMPLE, build, configure, dump, write_files


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_usable_cores", lambda: 2)
    monkeypatch.setattr(pool, "_WORTH_A_POOL", 0)
    monkeypatch.setattr(pool, "_WORTH_SHARING", 0)
    for release in range(3):
        write_site(tmp_path / "docs" / f"1.{release}", modular(110 + release))
    home = Home(tmp_path / "home")
    configure(home.root, '[projects.p]\nsources = "../docs"')
    return make_plan(home, load_settings(home), Request()).tasks


def read(tasks, jobs, meanwhile=list):
    with workers.Workers(jobs) as cores:
        outcomes = pool.read_locally(tasks, cores)
        meanwhile()
        return {task.key: (payload.tables, payload.facts) for task, payload in outcomes}


@pytest.mark.parametrize("releases", [1, 3], ids=["shared", "a release each"])
def test_workers_give_what_one_process_gives_though_one_is_killed(tasks, releases):
    alone = read(tasks[:releases], 1)
    assert len(alone) == releases
    assert read(tasks[:releases], 2) == alone
    assert read(tasks[:releases], 2, lambda: multiprocessing.active_children()[0].kill()) == alone
    assert not multiprocessing.active_children()


def test_comparisons_and_reports_made_by_workers_are_the_same(tmp_path, monkeypatch):
    projects = "".join(f"[projects.{name}]\nsources = '{SAMPLE}'\n" for name in "ab")
    configure(tmp_path / "alone", projects)
    build(tmp_path / "alone")
    monkeypatch.setattr(workers, "_usable_cores", lambda: 2)
    monkeypatch.setattr(timeline, "_WORTH_A_POOL", 0)
    monkeypatch.setattr(data, "_PAIRS_WORTH_A_JOB", 1)
    # Only workers have these now.
    monkeypatch.setattr(compare, "Snapshot", None)
    monkeypatch.setattr(data, "compare_pairs", None)
    configure(tmp_path / "spread", projects)
    build(tmp_path / "spread")
    assert dump(tmp_path / "spread") == dump(tmp_path / "alone")
    for name in "ab":
        spread, alone = (tmp_path / home / f"reports/{name}.html" for home in ("spread", "alone"))
        assert spread.read_bytes() == alone.read_bytes()


def test_workers_that_restart_between_the_phases_give_the_same_tables(tmp_path, monkeypatch):
    for release in range(3):
        files = {
            f"u{n}.cpp": f'#include <map>\n#include "a.h"\nint u{n};\n' for n in range(release + 2)
        }
        write_files(tmp_path / "code" / f"1.{release}", files | {"a.h": "int a();\n"})
    settings = "[projects.p]\nsources = {location = '../code', from_source = true}"
    configure(tmp_path / "alone", settings)
    build(tmp_path / "alone")
    monkeypatch.setattr(workers, "_usable_cores", lambda: 2)
    monkeypatch.setattr(pool, "_WORTH_A_POOL", 0)
    monkeypatch.setattr(refresh, "_WORTH_A_RESTART", 0)
    configure(tmp_path / "spread", settings)
    assert len(build(tmp_path / "spread").new) == 3
    assert dump(tmp_path / "spread") == dump(tmp_path / "alone")
    assert not multiprocessing.active_children()
