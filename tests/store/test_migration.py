"""Homes of every format open whole, without their sources, whenever a migration is killed."""

import json
import os
import shutil

import polars as pl
import pytest

from doxtrend.pipeline.model.release import SCHEMAS
from doxtrend.pipeline.store import table_folder
from doxtrend.pipeline.store.migrations import FORMAT_VERSION, load_release
from tests.support.harness import (
    REPOSITORY,
    SAMPLE,
    build,
    column,
    configure,
    doxtrend,
    dump,
    query,
)

FIXTURES = REPOSITORY / "tests" / "fixtures"


def copy_of(version, folder):
    """A fixture is never made again. It has sample releases 1.2 and 1.3, and a failed 1.4."""
    return shutil.copytree(FIXTURES / f"format-{version}", folder)


def marker(home):
    return json.loads((home / "store" / "format.json").read_text())["version"]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_the_store_of_every_format_opens(home, version):
    build(copy_of(version, home))
    sql = "select release, files, includes, build_cost, cycles from release_summary order by all"
    assert query(home, sql) == [("1.2", 40, 58, 3869, 0), ("1.3", 40, 59, 3971, 1)]
    assert column(home, "select path from churn where status = 'renamed' order by all") == [
        "include/kestrel/text/strings.hpp",
    ]
    assert column(home, "select release from diagnostics where severity = 'error'") == ["1.4"]
    assert marker(home) == FORMAT_VERSION


@pytest.mark.parametrize("table", ["include_depth", "header_impact", "include_costs", "includes"])
def test_format_1_keeps_every_figure(home, table):
    build(copy_of(1, home))
    (path,) = FIXTURES.glob(f"format-1/store/releases/kestrel/1.3/{table}.*")
    stored = pl.read_parquet(path).drop("is_doubtful", "spelled", strict=False)
    sql = f"select {', '.join(stored.columns)} from {table} where release = '1.3'"
    assert sorted(query(home, sql)) == sorted(stored.rows())


def test_format_2_keeps_its_values_and_its_identity(home):
    build(copy_of(2, home))
    old, new = (
        table_folder.open_table_folder(top / "store/releases/kestrel/1.2")
        for top in (FIXTURES / "format-2", home)
    )
    assert new.packs and new.content_hash == old.content_hash
    before, after = load_release(old).tables, load_release(new).tables
    assert all(after[name].equals(table) for name, table in before.items())


def test_bytes_come_with_the_source_and_are_null_without(tmp_path, home):
    configure(copy_of(1, home), "[projects.kestrel]\nsources = '../docs'")
    (tmp_path / "docs").mkdir()
    shutil.copy(SAMPLE / "1.3.tar.xz", tmp_path / "docs")
    assert "the bytes of 1.2 are NULL" in build(home).plan.notes[0]
    assert column(home, "select build_bytes > 0 from release_summary order by release") == [
        None,
        True,
    ]
    assert "bytes of 1.2 are unknown" in doxtrend(home, "diff", "1.2", "1.3").err


class Killed(BaseException):
    pass


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "fatal"), [(1, 1), (1, 3), (1, 7), (1, 8), (2, 3), (2, 8), (2, 9)]
)
def test_a_migration_that_is_cut_short(tmp_path, home, monkeypatch, version, fatal):
    writes = iter(range(1, 100))

    def replace(source, target):
        if "/store/" in str(target) and next(writes) == fatal:
            raise Killed
        real(source, target)

    real = os.replace
    build(copy_of(version, tmp_path / "whole"))
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(os, "replace", replace)
        build(copy_of(version, home))
    build(home)
    assert dump(home) == dump(tmp_path / "whole")


def test_a_new_column_is_null_in_older_releases(monkeypatch):
    monkeypatch.setitem(SCHEMAS["files"], "colour", pl.String())
    stored = table_folder.open_table_folder(FIXTURES / "format-2/store/releases/kestrel/1.2")
    assert load_release(stored).tables["files"]["colour"].to_list() == [None] * 40
