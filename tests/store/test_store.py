"""The store is the truth: it outlives sources, warehouses, moves and versions."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.store.migrations import FORMAT_VERSION
from doxtrend.pipeline.warehouse.schema import STEPS, TABLES
from tests.support.harness import (
    build,
    build_history,
    codes,
    column,
    doxtrend,
    dump,
    program,
    project_of,
    query,
)

OLD = project_of(a_c="a.h", a_h="", b_h="")
NEW = project_of(a_c="a.h", a_h="b.h", b_h="")


@pytest.fixture
def home(tmp_path):
    return build_history(tmp_path, OLD, NEW)


def test_the_store_alone_rebuilds_every_table(tmp_path, home):
    tables = dump(home)
    shutil.copytree(home / "store", tmp_path / "bare" / "store")
    shutil.rmtree(tmp_path / "docs")
    (home / "warehouse.duckdb").unlink()
    for rebuilt in (home, tmp_path / "bare"):
        assert doxtrend(rebuilt, "run").status == 0
        assert dump(rebuilt) == tables


@pytest.mark.parametrize("pattern", ["includes.*.parquet", "manifest.json"])
def test_a_damaged_file_is_named_and_read_again(home, pattern):
    tables = dump(home)
    (path,) = (home / "store" / "releases" / "p" / "2").glob(pattern)
    path.write_bytes(path.read_bytes()[:-20])
    result = doxtrend(home, "run")
    assert result.status == 0 and f"{path.name} is damaged" in result.err
    assert dump(home) == tables


def test_a_damaged_file_without_a_source_costs_only_its_release(tmp_path, home):
    shutil.rmtree(tmp_path / "docs" / "2")
    (path,) = (home / "store" / "releases" / "p" / "2").glob("files.*.parquet")
    whole = path.read_bytes()
    path.write_bytes(b"")
    result = doxtrend(home, "run")
    assert result.status == 1 and path.name in result.err
    assert column(home, "select release from releases") == ["1"]
    assert "store_damaged" in codes(home)
    path.write_bytes(whole)
    assert doxtrend(home, "run").status == 0
    assert column(home, "select release from releases order by ordinal") == ["1", "2"]


@pytest.mark.parametrize("way", ["move", "copy", "copy without links"])
def test_a_home_can_be_moved_or_copied(tmp_path, home, way):
    assert doxtrend(home, "demo").status == 0
    tables, other = dump(home), tmp_path / "other [1] 'home'"
    if way == "move":
        home.rename(other)
    else:
        shutil.copytree(home, other, symlinks=way == "copy")
    assert dump(other) == tables
    write_site(tmp_path / "docs" / "3", OLD)
    assert doxtrend(other, "run").status == 0
    assert column(other, "select max(release) from releases where project = 'p'") == ["3"]
    assert dump(home) == tables if home.exists() else way == "move"


@pytest.mark.parametrize("command", ["run", "demo", "status", "ui"])
def test_a_newer_format_is_refused(home, command):
    (home / "store" / "format.json").write_text(json.dumps({"version": FORMAT_VERSION + 1}))
    before = {path: path.stat().st_mtime_ns for path in (home / "store").rglob("*")}
    result = doxtrend(home, command)
    assert result.status == 1 and "Upgrade to a newer doxtrend" in result.err
    assert {path: path.stat().st_mtime_ns for path in (home / "store").rglob("*")} == before


def test_old_builds_and_files_are_pruned(tmp_path, home):
    for lines in range(5):
        write_site(tmp_path / "docs" / "2", {"a.c": "int a;\n" * lines})
        build(home)
    assert len([*(home / "builds").iterdir()]) == 3
    # Both releases have their figures, comparison and architecture, and the newest has its advice.
    advice = sum(step.is_advice for step in STEPS)
    assert len([*(home / "cache" / "projects" / "p").iterdir()]) == 3 * 2 + advice
    manifests = "".join(path.read_text() for path in home.glob("store/releases/p/*/manifest.json"))
    assert all(path.name in manifests for path in home.glob("store/packs/p/*"))
    assert len([*(home / "store" / "releases" / "p" / "2").glob("files.*")]) == 1


def test_releases_share_their_files_and_outlive_each_other(tmp_path):
    large = {f"f{n}.h": "".join(f"int f{n}_{i};\n" for i in range(2000)) for n in range(9)}
    home = build_history(tmp_path, *({**large, "a.c": f"int a{n};\n"} for n in range(4)))
    assert sum(path.stat().st_size for path in home.glob("store/packs/p/*")) < 2 * 9 * 8000 + 99_000
    churn = "from churn where release = '4' order by all"
    before = query(home, churn)
    shutil.rmtree(tmp_path / "docs")
    assert doxtrend(home, "forget", "--release", "1").status == 0
    shutil.rmtree(home / "cache")
    (home / "warehouse.duckdb").unlink()
    assert not build(home).errors and query(home, churn) == before
    assert doxtrend(home, "forget", "--project", "p").status == 0
    assert not list(home.glob("store/packs/*"))


def test_a_damaged_pack_is_named_and_made_again(home):
    tables = dump(home)
    for path in home.glob("store/packs/p/*"):
        path.write_bytes(path.read_bytes()[::-1])
    result = doxtrend(home, "run")
    assert result.status == 0 and "store/packs/p/" in result.err
    assert dump(home) == tables and not build(home).plan.tasks


def test_a_damaged_cache_is_made_again_when_it_is_needed(home):
    tables = dump(home)
    for path in home.glob("cache/projects/p/*/*.parquet"):
        path.write_bytes(b"")
    (home / "warehouse.duckdb").unlink()
    assert not build(home).errors and dump(home) == tables


def test_duckdb_1_opens_the_warehouse(sample):
    def ask(sql):
        line = [program("duckdb", "DOXTREND_OLD_DUCKDB"), "-readonly", "-json"]
        done = subprocess.run([*line, sample / "warehouse.duckdb", sql], capture_output=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert ask("select version() as v")[0]["v"].startswith("v1.")
    assert ask("select count(*) as n from duckdb_tables() where comment is not null") == [
        {"n": len(TABLES)}
    ]
    header = "include/kestrel/core/config.hpp"
    assert len(ask(f"from header_history('kestrel', '{header}')")) == 5
    assert (
        len(ask(f"from include_chain('kestrel', '1.2', '{header}', 'include/kestrel/io/json.hpp')"))
        == 2
    )
    assert ask("from release_diff('kestrel', '1.0', '1.4')")
    assert ask("from include_diff('kestrel', '1.0', '1.4')")


@pytest.mark.dagster
def test_damaged_records_of_runs_cost_no_table(tmp_path, home):
    write_site(tmp_path / "docs" / "3", OLD)
    assert doxtrend(home, "run").status == 0
    (home / "dagster" / "history" / "runs.db").write_bytes(b"not a database" * 99)
    write_site(tmp_path / "docs" / "4", OLD)
    result = doxtrend(home, "run")
    assert result.status == 1 and "delete that folder" in result.err
    shutil.rmtree(home / "dagster")
    assert doxtrend(home, "run").status == 0
    assert column(home, "select count(*) from releases") == [4]


def test_each_replacement_is_durable_before_the_old_copy_goes(tmp_path, monkeypatch):
    home = build_history(tmp_path, project_of(a_c=""))
    write_site(tmp_path / "docs" / "1", project_of(a_c="a.h", a_h=""))
    unsynced, deleted, real = set(), [], {n: getattr(os, n) for n in ("replace", "fsync", "unlink")}

    def replace(source, target):
        real["replace"](source, target)
        unsynced.add(Path(target).parent)

    def fsync(descriptor):
        real["fsync"](descriptor)
        unsynced.discard(Path(f"/proc/self/fd/{descriptor}").readlink())

    def unlink(path, **options):
        if str(path).endswith(".parquet") and "/store/" in str(path):
            deleted.append(set(unsynced))
        real["unlink"](path, **options)

    for spy in (replace, fsync, unlink):
        monkeypatch.setattr(os, spy.__name__, spy)
    assert doxtrend(home, "run", tmp_path / "docs", "--project", "q").status == 0
    assert doxtrend(home, "run").status == 0
    assert deleted and not any(deleted) and not unsynced
