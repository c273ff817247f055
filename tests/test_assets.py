"""What Dagster knows of the tables, and what it shows after a run."""

import os
import subprocess
import sys

import dagster as dg
import polars as pl
import pytest

from doxtrend.assets import build_definitions
from doxtrend.pipeline.store.bundle import Payload, open_bundle, write_bundle
from doxtrend.pipeline.warehouse.schema import TABLES
from tests.support.harness import REPOSITORY, build_history, doxtrend, dump, project_of, query
from tests.support.service import instance_of, runs


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    assert doxtrend(home, "demo").status == 0
    return home


def metadata(home, asset):
    """By partition."""
    with instance_of(home) as instance:
        records = instance.fetch_materializations(dg.AssetKey(asset), 100).records
    events = [record.asset_materialization for record in records]
    return {e.partition: {name: v.value for name, v in e.metadata.items()} for e in events}


def check_status(home, name):
    with instance_of(home) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("warehouse"), name)
        return instance.get_latest_asset_check_evaluation_record(key).status.value


def test_workspace_yaml_loads(demo):
    line = [sys.executable, "-m", "dagster", "definitions", "validate", "-w", "workspace.yaml"]
    environment = {**os.environ, "DOXTREND_HOME": str(demo), "DAGSTER_HOME": str(demo / "dagster")}
    done = subprocess.run(line, cwd=REPOSITORY, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_each_table_is_a_described_asset(demo):
    specs = {s.key.to_user_string(): s for s in build_definitions(demo).resolve_all_asset_specs()}
    assert specs.keys() == {*TABLES, "warehouse", "report"}
    assert all(spec.description and spec.kinds and spec.group_name for spec in specs.values())
    assert "churn" in {dep.asset_key.to_user_string() for dep in specs["hotspot_headers"].deps}
    for name in TABLES:
        sql = "select column_name, data_type, comment from duckdb_columns() where table_name = ?"
        columns = specs[name].metadata["dagster/column_schema"].columns
        assert [(c.name, c.type, c.description) for c in columns] == query(demo, sql, name)
        assert all(column.description for column in columns)


def test_a_run_from_the_command_line_shows_with_figures_to_plot(demo):
    assert [run.is_success for run in runs(demo)] == [True]
    shown = metadata(demo, "include_depth")
    sql = "select 'kestrel@' || release, files, max_depth, build_cost from release_summary"
    names = ("dagster/partition_row_count", "max_depth", "build_cost")
    assert {(key, *(shown[key][n] for n in names)) for key in shown} == set(query(demo, sql))
    hotspots = metadata(demo, "hotspot_headers")[None]
    assert "config.hpp" in hotspots["preview"].splitlines()[2]
    assert len(hotspots["rows_per_release"].splitlines()) == 2 + 5


@pytest.mark.parametrize("check", ["unique_keys", "dangling_edges"])
def test_a_broken_key_or_edge_keeps_the_last_good_warehouse(tmp_path, check):
    home = build_history(tmp_path, project_of(a_c="a.h", a_h=""))
    good = dump(home)
    bundle = open_bundle(home / "store" / "releases" / "p" / "1")
    tables = {name: bundle.read(name) for name in bundle.rows}
    extra = {"unique_keys": "a.h", "dangling_edges": "gone.h"}[check]
    tables["includes"].extend(tables["includes"].with_columns(included=pl.lit(extra)))
    write_bundle(bundle.folder, Payload.of(tables, bundle.facts), bundle.fingerprint)
    result = doxtrend(home, "run")
    assert result.status == 1 and f"The check {check} failed" in result.err
    assert dump(home) == good
    assert check_status(home, check) == "FAILED"


def test_a_good_release_does_not_hide_a_failed_one(tmp_path):
    home = build_history(tmp_path, project_of(a_c="a.h", a_h=""))
    (tmp_path / "docs" / "2.zip").write_bytes(b"cut")
    assert doxtrend(home, "run").status == 1
    (tmp_path / "docs" / "1").rename(tmp_path / "docs" / "3")
    assert doxtrend(home, "run").status == 1
    assert check_status(home, "failed_releases") == "FAILED"
    assert metadata(home, "files").keys() == {"p@1", "p@3"}


def test_a_partition_key_cannot_lead_out_of_the_store(home):
    job = build_definitions(home).resolve_job_def("doxtrend_refresh")
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions("doxtrend_releases", ["p@../x"])
        result = job.execute_in_process(
            instance=instance, partition_key="p@../x", raise_on_error=False
        )
    assert not result.success
    assert not (home / "store").exists()


def test_it_joins_an_existing_deployment(home):
    @dg.asset(deps=["hotspot_headers"])
    def theirs():
        pass

    merged = dg.Definitions.merge(dg.Definitions(assets=[theirs]), build_definitions(home))
    dg.Definitions.validate_loadable(merged)
    assert len(merged.resolve_all_asset_specs()) == len(TABLES) + 3
