"""What Dagster knows of the tables, and that its records are true, on a real instance."""

import os
import re
import subprocess
import sys

import dagster as dg
import duckdb
import polars as pl
import pytest

from benchmarks.sites import write_site
from doxtrend.assets import build_definitions
from doxtrend.assets import instance as own_instance
from doxtrend.pipeline.store.table_folder import PackedTables, open_table_folder, write_table_folder
from doxtrend.pipeline.warehouse.models import BUILD_ORDER, STORED, inputs_of, model_sql
from doxtrend.pipeline.warehouse.schema import TABLES
from tests.support.harness import (
    REPOSITORY,
    build_history,
    configure,
    doxtrend,
    dump,
    project_of,
    query,
    releases,
)
from tests.support.service import instance_of, launch, partitions, runs, stale_assets

FILES = project_of(a_c="a.h", a_h="")
OTHERS = {"doxygen_output", "release_history", "warehouse", "report"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    site = write_site(home / "docs" / "9", FILES, listings=False)
    configure(home, f"[projects.tiny]\nsources = '{site.parent}'")
    assert doxtrend(home, "demo").status == doxtrend(home, "run").status == 0
    return home


@pytest.fixture
def known(tmp_path):
    """A home with two releases, of which its Dagster instance knows."""
    home = build_history(tmp_path, FILES, FILES)
    with own_instance.open_instance(own_instance.Home(home)):
        assert launch(home).success
    return home


def metadata(home, asset):
    """By partition, of the latest event."""
    with instance_of(home) as instance:
        records = instance.fetch_materializations(dg.AssetKey(asset), 100, ascending=True).records
    events = [record.asset_materialization for record in records]
    return {e.partition: {name: v.value for name, v in e.metadata.items()} for e in events}


def check_status(home, name):
    with instance_of(home) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("warehouse"), name)
        return instance.get_latest_asset_check_evaluation_record(key).status.value


def materialised(result):
    events = result.get_asset_materialization_events()
    return {(e.asset_key.path[-1], e.materialization.partition) for e in events}


def test_workspace_yaml_loads(demo):
    line = [sys.executable, "-m", "dagster", "definitions", "validate", "-w", "workspace.yaml"]
    environment = {**os.environ, "DOXTREND_HOME": str(demo), "DAGSTER_HOME": str(demo / "dagster")}
    done = subprocess.run(line, cwd=REPOSITORY, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_each_table_is_a_described_asset(demo):
    specs = {s.key.to_user_string(): s for s in build_definitions(demo).resolve_all_asset_specs()}
    assert specs.keys() == {*TABLES, *OTHERS}
    assert all(spec.description and spec.kinds and spec.group_name for spec in specs.values())
    assert [name for name, spec in specs.items() if not spec.deps] == ["doxygen_output"]
    for name in TABLES:
        sql = "select column_name, data_type, comment from duckdb_columns() where table_name = ?"
        columns = specs[name].metadata["dagster/column_schema"].columns
        assert [(c.name, c.type, c.description) for c in columns] == query(demo, sql, name)
        assert all(column.description for column in columns)


@pytest.mark.parametrize("name", list(filter(model_sql, TABLES)))
def test_lineage_has_every_table_that_duckdb_finds_in_the_sql(name):
    (tree,) = duckdb.execute("select json_serialize_sql(?)", [model_sql(name)]).fetchone()
    read = set(re.findall(r'"table_name":"(\w+)"', tree))
    assert read & TABLES.keys() <= inputs_of(name) and inputs_of(name)
    assert inputs_of(name) - {STORED} <= set(BUILD_ORDER[: BUILD_ORDER.index(name)])


def test_each_project_has_its_own_plot_and_a_place_in_every_preview(demo):
    assert [run.is_success for run in runs(demo)] == [True, True]
    shown = metadata(demo, "include_depth")
    sql = "select 'kestrel@' || release, build_cost from release_summary where project = 'kestrel'"
    plotted = {key: one.get("kestrel: build cost (lines)") for key, one in shown.items()}
    assert plotted == {**dict(query(demo, sql)), "tiny@9": None}
    assert shown["tiny@9"]["tiny: build cost (files)"] == 2
    for name, last in (("include_depth", "tiny@9"), ("hotspot_headers", None)):
        facts = metadata(demo, name)[last]
        assert [(facts["dagster/row_count"],)] == query(demo, f"select count(*) from {name}")
        assert "`kestrel`" in facts["preview"] and "`tiny`" in facts["preview"]
    assert "docs" in metadata(demo, "warehouse")[None]["projects"]
    assert stale_assets(demo) == set()


def test_one_partition_of_one_table_publishes_its_release(tmp_path, known):
    for name in "34":
        write_site(tmp_path / "docs" / name, FILES)
    result = launch(known, "include_depth", partition="p@3")
    assert releases(known) == ["1", "2", "3"]
    made = materialised(result)
    assert {partition for _, partition in made} == {"p@3", None}
    assert {name for name, _ in made} == {*TABLES, *OTHERS} - {"report"}
    assert stale_assets(known) == {"report"}


@pytest.mark.parametrize("asset", ["churn", "directory_dependencies", "warehouse"])
def test_what_is_rebuilt_has_its_events_and_checks(known, asset):
    tables = dump(known)
    os.truncate(known / "warehouse.duckdb", 9000)
    result = launch(known, asset)
    assert dump(known) == tables
    assert {*TABLES, "warehouse"} == {name for name, _ in materialised(result)}
    assert [check.passed for check in result.get_asset_check_evaluations()] == [True] * 5


def test_a_selection_does_no_more_than_it_must(tmp_path, known):
    assert materialised(launch(known, "churn")) == {("churn", None)}
    write_site(tmp_path / "docs" / "2", FILES | project_of(b_h=""))
    assert materialised(launch(known, "doxygen_output", partition="p@2")) == {
        ("doxygen_output", "p@2")
    }
    assert query(known, "select distinct files from release_summary") == [(2,)]
    assert "release_history" in stale_assets(known)


def test_partitions_follow_order_skip_forget_and_a_deleted_archive(tmp_path, known):
    (tmp_path / "docs" / "4.zip").write_bytes(b"cut")
    for name in ("1.5", "3"):
        write_site(tmp_path / "docs" / name, FILES)
    result = launch(known)
    assert not result.success and releases(known) == ["1", "1.5", "2", "3"]
    assert "p@4: Not read: the archive is damaged" in str(result.get_step_failure_events()[0])
    assert check_status(known, "failed_releases") == "FAILED"
    assert partitions(known) == ["p@1", "p@1.5", "p@2", "p@3", "p@4"]
    (tmp_path / "docs" / "4.zip").unlink()
    configure(known, "[projects.p]\nsources = '../docs'\nskip = '2'")
    assert doxtrend(known, "forget", "--release", "1").status == doxtrend(known, "run").status == 0
    assert partitions(known) == ["p@1.5", "p@3"]
    assert stale_assets(known) == set()


def test_a_missing_source_fails_its_check(tmp_path, known):
    (tmp_path / "docs").rename(tmp_path / "away")
    assert doxtrend(known, "run").status == 0
    assert check_status(known, "sources") == "FAILED"


@pytest.mark.parametrize("check", ["unique_keys", "dangling_edges"])
def test_a_broken_key_or_edge_keeps_the_last_good_warehouse(tmp_path, check):
    home = build_history(tmp_path, FILES)
    good = dump(home)
    (cached,) = (path.parent for path in home.glob("cache/projects/p/*/includes.*"))
    measured = open_table_folder(cached)
    tables = {name: measured.read(name) for name in measured.rows}
    extra = {"unique_keys": "a.h", "dangling_edges": "gone.h"}[check]
    tables["includes"].extend(tables["includes"].with_columns(included=pl.lit(extra)))
    write_table_folder(cached, PackedTables.of(tables, measured.facts))
    (home / "warehouse.duckdb").resolve().with_name("overview.json").write_text("{}")
    result = doxtrend(home, "run")
    assert result.status == 1 and f"The check {check} failed" in result.err
    assert dump(home) == good
    assert check_status(home, check) == "FAILED"


def test_run_config_starts_an_empty_home_and_forces_a_refresh(tmp_path, home):
    write_site(tmp_path / "lib" / "1.0", FILES)
    with own_instance.open_instance(own_instance.Home(home)):
        refused = launch(home, job="doxtrend_add_source", source="https://u:secret@127.0.0.1/x.git")
        assert not refused.success and not (home / "doxtrend.toml").exists()
        assert launch(home, job="doxtrend_add_source", source=str(tmp_path / "lib")).success
    assert (releases(home), partitions(home), stale_assets(home)) == (["1.0"], ["lib@1.0"], set())
    assert ("doxygen_output", "lib@1.0") not in materialised(launch(home))
    assert ("doxygen_output", "lib@1.0") in materialised(launch(home, force=True))


def test_old_runs_are_pruned_and_no_partition_is_lost(known, monkeypatch):
    monkeypatch.setattr(own_instance, "RUNS_KEPT", 2)
    for _ in range(2):
        launch(known)
    assert len(runs(known)) == len(list(known.glob("dagster/history/runs/*-*.db"))) == 2
    assert metadata(known, "files").keys() == {"p@1", "p@2"}


def test_a_partition_key_cannot_lead_out_of_the_store(known):
    assert not launch(known, partition="p@../x").success
    assert sorted(path.name for path in (known / "store" / "releases").iterdir()) == ["p"]


def test_it_joins_a_deployment_that_has_files_of_its_own(tmp_path):
    @dg.asset(deps=[["dox", "hotspot_headers"]])
    def files():
        pass

    home = build_history(tmp_path, FILES)
    merged = dg.Definitions.merge(dg.Definitions(assets=[files]), build_definitions(home, "dox"))
    dg.Definitions.validate_loadable(merged)
    write_site(tmp_path / "docs" / "2", FILES)
    with dg.DagsterInstance.local_temp(str(tmp_path)) as theirs:
        theirs.add_dynamic_partitions("doxtrend_releases", ["p@2"])
        job = merged.resolve_job_def("doxtrend_refresh")
        assert job.execute_in_process(instance=theirs, partition_key="p@2").success
        assert theirs.get_materialized_partitions(dg.AssetKey(["dox", "files"])) == {"p@1", "p@2"}
    assert releases(home) == ["1", "2"]
