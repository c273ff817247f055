"""Which releases get advice, and that no other table waits for it."""

import shutil

import pytest

from doxtrend.pipeline.advice.cuts import work
from doxtrend.pipeline.database.connection import open_database
from doxtrend.pipeline.runs import plan
from tests.support.harness import build, build_history, column, configure, doxtrend, dump
from tests.support.harness import write_files as write

FILES = {"a.cpp": '#include "a.h"\n#include <regex>\nA a;\n', "a.h": "struct A {};\n"}
ADVISED = "select distinct release from include_advice order by 1"


def with_names(home):
    return sorted(path.parent.name for path in home.glob("store/releases/p/*/names.*"))


def from_source(folder, settings=""):
    for release in "123":
        write(folder / "code" / release, FILES | {"b.h": f"int b{release};\n"})
    sources = (f"{{location = '../code/{r}', release = '{r}', from_source = true}}" for r in "123")
    configure(folder / "home", f"[projects.p]\nsources = [{', '.join(sources)}]\n{settings}")
    return folder / "home"


@pytest.mark.parametrize(
    ("setting", "advised"), [("", ["2"]), ("advice = 'all'", ["1", "2"]), ("advice = 'none'", [])]
)
def test_only_advised_releases_have_their_names_scanned(tmp_path, setting, advised):
    home = build_history(tmp_path, FILES, FILES, settings=setting)
    assert column(home, ADVISED) == with_names(home) == advised


@pytest.mark.parametrize("is_large", [False, True])
def test_advice_that_comes_later_is_that_of_all(tmp_path, monkeypatch, is_large):
    build(everything := from_source(tmp_path / "all", "advice = 'all'"))
    if is_large:
        monkeypatch.setattr(plan, "_SLOW_TO_SCAN_BYTES", 0)
    build(home := from_source(tmp_path))
    assert column(home, ADVISED) == with_names(home) == ["3"]
    assert "regex" in doxtrend(home, "cuts", "--release", "1").out
    assert column(home, ADVISED) == ["1", "3"]
    from_source_again = (home / "doxtrend.toml").read_text() + "advice = 'all'"
    configure(home, from_source_again)
    run = build(home)
    assert (run.replaced, run.rebuilt) == ([], []) and dump(home) == dump(everything)


def test_names_stay_and_serve_without_the_source(tmp_path):
    home = build_history(tmp_path, FILES, FILES)
    build_history(tmp_path, FILES, FILES, FILES)
    shutil.rmtree(tmp_path / "docs")
    assert column(home, ADVISED) == ["3"] and with_names(home) == ["2", "3"]
    assert "regex" in doxtrend(home, "cuts", "--release", "2").out
    refusal = doxtrend(home, "cuts", "--release", "1")
    assert refusal.status == 1 and "none of the project's sources has it now" in refusal.err
    assert build(home).without_names == {}


def test_the_tables_are_published_before_advice_starts(tmp_path, monkeypatch):
    seen, real = [], work.judge_includes

    def judge(job):
        with open_database(tmp_path / "home" / "warehouse.duckdb") as published:
            seen.extend(published.execute("select count(*) from hotspot_headers").fetchall())
        return real(job)

    monkeypatch.setattr(work, "judge_includes", judge)
    assert column(build_history(tmp_path, FILES, FILES), ADVISED) == ["2"] and seen == [(2,)]
