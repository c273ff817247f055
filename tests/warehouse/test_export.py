"""`doxtrend export`, judged by what DuckDB reads back from the files."""

import shutil

import duckdb
import polars as pl
import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.warehouse import export
from doxtrend.pipeline.warehouse.schema import TABLES
from tests.support.harness import build, build_history, doxtrend, dump, project_of, write_files

FILES = project_of(a_c="a.h", a_h="b.h", b_h="")


def read_back(lake):
    return {
        name: duckdb.execute(f"from '{lake}/{name}/*/*.parquet' order by all").fetchall()
        for name in TABLES
    }


def inodes(lake):
    return {str(p.relative_to(lake)): p.stat().st_ino for p in lake.glob("*/*/*")}


@pytest.fixture
def exported(tmp_path):
    home = build_history(tmp_path, FILES, FILES)
    assert doxtrend(home, "export", tmp_path / "lake").status == 0
    return home, tmp_path / "lake"


def test_the_files_have_every_row_and_type(sample, tmp_path):
    doxtrend(sample, "export", tmp_path)
    assert read_back(tmp_path) == dump(sample)
    for name, table in TABLES.items():
        found = duckdb.execute(f"describe '{tmp_path}/{name}/*/*.parquet'").fetchall()
        assert [row[:2] for row in found] == [column[:2] for column in table.columns]


def test_a_later_call_writes_what_changed_and_removes_what_was_forgotten(exported, tmp_path):
    home, lake = exported
    before = inodes(lake)
    assert ": 0 files written" in doxtrend(home, "export", lake).out and inodes(lake) == before
    write_site(tmp_path / "docs" / "3", project_of(a_c="a.h", a_h=""))
    build(home)
    doxtrend(home, "export", lake)
    assert inodes(lake)["files/p/1.parquet"] == before["files/p/1.parquet"]
    assert read_back(lake) == dump(home)
    doxtrend(home, "forget", "--release", "1")
    doxtrend(home, "export", lake)
    assert read_back(lake) == dump(home) and not list(lake.glob("*/*/1.parquet"))


def test_a_deleted_file_is_written_again(exported):
    home, lake = exported
    shutil.rmtree(lake / "files")
    assert ": 2 files written" in doxtrend(home, "export", lake).out
    assert read_back(lake) == dump(home)


def test_no_file_of_the_user_is_deleted_or_replaced(exported, tmp_path):
    home, lake = exported
    own = {"files/p/notes.txt": "a", "files/p/3.parquet": "b", "includes/p/1.parquet": "c"}
    write_files(lake, own)
    doxtrend(home, "forget", "--release", "1")
    assert "includes/p/1.parquet" in doxtrend(home, "export", lake).err
    write_site(tmp_path / "docs" / "3", FILES)
    build(home)
    result = doxtrend(home, "export", lake)
    assert result.status == 1 and "did not write: files/p/3.parquet" in result.err
    assert {name: (lake / name).read_text() for name in own} == own


def test_another_home_cannot_take_over_the_folder_but_a_moved_one_can(exported, sample, tmp_path):
    home, lake = exported
    assert "another home" in doxtrend(sample, "export", lake).err
    assert ": 0 files written" in doxtrend(home.rename(tmp_path / "moved"), "export", lake).out


def test_an_interrupted_export_leaves_whole_files_and_is_finished_later(tmp_path, monkeypatch):
    home, lake, encoded = build_history(tmp_path, FILES, FILES), tmp_path / "lake", export._encoded

    def until_the_disk_is_full(rows, form):
        if len(inodes(lake)) == 7:
            raise OSError("No space left on device")
        return encoded(rows, form)

    with monkeypatch.context() as patch:
        patch.setattr(export, "_encoded", until_the_disk_is_full)
        assert "cannot write" in doxtrend(home, "export", lake).err
    assert [pl.read_parquet(path).columns[0] for path in lake.glob("*/*/*")] == ["project"] * 7
    assert doxtrend(home, "export", lake).status == 0 and read_back(lake) == dump(home)


def test_csv_has_the_cells_of_the_sql_command(tmp_path, home):
    write_site(tmp_path / "docs" / "1 #2", {"=a,b.c": '#include "b.h"\n', "b.h": "int b;\n"})
    build(home, tmp_path / "docs")
    doxtrend(home, "export", (tmp_path / "lake").as_uri(), "--format", "csv")
    text = (tmp_path / "lake/include_depth/p/1%20%232.csv").read_text()
    assert '"\'=a,b.c"' in text
    assert text == doxtrend(home, "sql", "from include_depth order by path", "--format", "csv").out
