"""What Dagster knows of the tables, and that its records are true, on a real instance."""

import os
import re
import subprocess
import sys
from collections import defaultdict

import dagster as dg
import polars as pl
import pytest

from benchmarks.sites import write_site
from doxtrend.assets import build_definitions
from doxtrend.assets import instance as own_instance
from doxtrend.assets.partitions import run_for
from doxtrend.assets.specs import UNPARTITIONED, Keys
from doxtrend.pipeline.config.settings import Source
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.store.table_folder import PackedTables, open_table_folder, write_table_folder
from doxtrend.pipeline.warehouse.models import BUILD_ORDER, STORED, inputs_of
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
from tests.support.repository import commit, git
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


def logs(home, result):
    """What each step has logged itself."""
    found = defaultdict(str)
    with instance_of(home) as instance:
        for entry in instance.all_logs(result.run_id):
            if not entry.is_dagster_event:
                found[entry.step_key] += f"{entry.user_message}\n"
    return found


def test_each_phase_is_a_step_that_does_its_own_work(tmp_path, known):
    write_site(tmp_path / "docs" / "3", FILES)
    result = launch(known)
    steps = {e.asset_key.path[-1]: e.step_key for e in result.get_asset_materialization_events()}
    assert steps == dict.fromkeys([*TABLES, "warehouse"], "doxtrend_publish") | {
        "doxygen_output": "doxtrend_ingest",
        "release_history": "doxtrend_derive",
        "report": "doxtrend_report",
    }
    said = logs(known, result)
    assert "p@3: 2 files" in said["doxtrend_ingest"]
    for step in ("comparison", "figures", "architecture"):
        assert f"{step} for 1 release" in said["doxtrend_derive"]
    assert "The rows of 1 release are new" in said["doxtrend_publish"]
    assert "Reports written: p." in said["doxtrend_report"]
    (known / "reports" / "p.html").unlink()
    assert logs(known, launch(known, "report")).keys() == {"doxtrend_report"}
    assert (known / "reports" / "p.html").exists()


def definitions_of(home):
    theirs = dg.Definitions(jobs=[dg.define_asset_job("theirs")])
    return dg.Definitions.merge(build_definitions(home), theirs).resolve_job_def("theirs")


def test_an_executor_may_give_each_step_a_process(tmp_path, known):
    write_site(tmp_path / "docs" / "3", FILES)
    tags = {"doxtrend/sources": "all", "dagster/partition": "p@2"}
    job = dg.build_reconstructable_job(__name__, "definitions_of", (str(known),))
    config = {"resources": {"doxtrend_home": {"config": {"force": True}}}}
    with instance_of(known) as instance:
        result = dg.execute_job(job, instance, config, tags=tags)
    said = logs(known, result)
    assert result.success and releases(known) == ["1", "2", "3"] and stale_assets(known) == set()
    assert [step for step in said if "p@3: 2 files" in said[step]] == ["doxtrend_ingest"]


def test_a_run_whose_partition_has_gone_can_be_executed_again(tmp_path, known):
    (tmp_path / "docs" / "3.zip").write_bytes(b"cut")
    tags = {f"dagster/asset_partition_range_{end}": "p@3" for end in ("start", "end")}
    job = build_definitions(known).resolve_job_def("doxtrend_refresh")
    with instance_of(known) as instance:
        instance.add_dynamic_partitions("doxtrend_releases", ["p@3"])
        failed = job.execute_in_process(instance=instance, tags=tags, raise_on_error=False)
        # Dagster shows an asset as failed if its latest run has failed without an event of it.
        assert {name for name, _ in materialised(failed)} == {*TABLES, *OTHERS}
        (check,) = (c for c in failed.get_asset_check_evaluations() if not c.passed)
        assert check.description.startswith("p: 3: Not read: the archive is damaged")
        (tmp_path / "docs" / "3.zip").unlink()
        write_site(tmp_path / "docs" / "3", FILES)
        again = instance.get_run_by_id(failed.run_id).tags
        assert not failed.success and job.execute_in_process(instance=instance, tags=again).success
    assert releases(known) == ["1", "2", "3"]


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


def test_lineage_follows_the_sql():
    assert inputs_of("include_changes") >= {"includes", "files"}
    assert inputs_of("include_depth") == {STORED}
    for name in TABLES:
        assert inputs_of(name)
        assert inputs_of(name) - {STORED} <= set(BUILD_ORDER[: BUILD_ORDER.index(name)])


def test_each_project_has_its_own_plot_and_each_partition_its_own_preview(demo):
    assert [run.is_success for run in runs(demo)] == [True, True]
    shown = metadata(demo, "include_depth")
    sql = "select 'kestrel@' || release, build_cost from release_summary where project = 'kestrel'"
    plotted = {key: one.get("kestrel: build cost (lines)") for key, one in shown.items()}
    assert plotted == {**dict(query(demo, sql)), "tiny@9": None}
    assert shown["tiny@9"]["tiny: build cost (files)"] == 2
    ((total,),), last = query(demo, "select count(*) from include_depth"), shown["tiny@9"]
    assert (last["all releases"], last["dagster/partition_row_count"]) == (f"{total} rows", 2)
    assert "dagster/row_count" not in last and "`kestrel`" not in last["preview"]
    hotspots = metadata(demo, "hotspot_headers")[None]
    assert [(hotspots["dagster/row_count"],)] == query(demo, "select count(*) from hotspot_headers")
    ranks = re.findall(r"`(kestrel|tiny)` *\| *`[\d.]+` *\| *(\d+)", hotspots["preview"])
    assert ranks == [*(("kestrel", rank) for rank in "12345"), ("tiny", "1")]
    assert set(re.findall(r"`(1\.\d)`", shown["kestrel@1.2"]["preview"])) == {"1.2"}
    assert "docs" in metadata(demo, "warehouse")[None]["projects"]
    assert stale_assets(demo) == set()


def test_one_partition_of_one_table_publishes_its_release(tmp_path, known):
    for name in "34":
        write_site(tmp_path / "docs" / name, FILES)
    result = launch(known, "include_depth", partition="p@3")
    assert releases(known) == ["1", "2", "3"]
    made = materialised(result)
    assert {partition for _, partition in made} == {"p@3", None}
    assert {name for name, _ in made} == {*TABLES, *OTHERS}
    assert stale_assets(known) == set()


@pytest.mark.parametrize("asset", ["churn", "directory_dependencies", "warehouse"])
def test_what_is_rebuilt_has_its_events_and_checks(known, asset):
    tables = dump(known)
    os.truncate(known / "warehouse.duckdb", 9000)
    result = launch(known, asset)
    assert dump(known) == tables
    assert {*TABLES, "warehouse", "report"} == {name for name, _ in materialised(result)}
    assert [check.passed for check in result.get_asset_check_evaluations()] == [True] * 6


def test_a_selection_does_no_more_than_it_must(tmp_path, known):
    assert materialised(launch(known, "churn")) == {(name, None) for name in UNPARTITIONED}
    write_site(tmp_path / "docs" / "2", FILES | project_of(b_h=""))
    assert materialised(launch(known, "doxygen_output", partition="p@2")) == {
        ("doxygen_output", "p@2")
    }
    assert query(known, "select distinct files from release_summary") == [(2,)]
    assert "release_history" in stale_assets(known)
    assert launch(known).success and stale_assets(known) == set()


def test_partitions_follow_order_skip_forget_and_a_deleted_archive(tmp_path, known):
    (tmp_path / "docs" / "4.zip").write_bytes(b"cut")
    for name in ("1.5", "3"):
        write_site(tmp_path / "docs" / name, FILES)
    result = launch(known)
    assert not result.success and releases(known) == ["1", "1.5", "2", "3"]
    assert "p@4: Not read: the archive is damaged" in str(result.get_step_failure_events()[0])
    assert check_status(known, "failed_releases") == "FAILED"
    assert partitions(known) == ["p@1", "p@1.5", "p@2", "p@3"]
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
    assert "Releases: 0 new, 0 replaced" in logs(home, launch(home))["doxtrend_ingest"]
    assert "0 new, 1 replaced" in logs(home, launch(home, force=True))["doxtrend_ingest"]


def test_old_runs_are_pruned_and_every_table_stays_current(tmp_path, known, monkeypatch):
    monkeypatch.setattr(own_instance, "RUNS_KEPT", 1)
    first = runs(known)[0].run_id
    write_site(tmp_path / "docs" / "3", FILES)
    later = [launch(known).run_id for _ in range(3)]
    # The first two hold the latest events of some partitions.
    assert [run.run_id for run in runs(known)] == [first, later[0], later[2]]
    assert len(list(known.glob("dagster/history/runs/*-*.db"))) == 3
    assert metadata(known, "files").keys() == {"p@1", "p@2", "p@3"}
    assert stale_assets(known) == set()


def shown_as(home, asset):
    with instance_of(home) as instance:
        found = instance.get_status_by_partition(
            dg.AssetKey(asset), partitions(home), Keys().partitions
        )
    return {name: status and status.value for name, status in found.items()}


def test_a_failure_is_never_green_or_missing_and_leaves_nothing_red(tmp_path, known):
    write_site(tmp_path / "docs" / "3", FILES)
    assert doxtrend(known, "run").status == 0
    (tmp_path / "docs" / "1").rename(tmp_path / "1")
    for name in ("1.zip", "4.zip"):
        (tmp_path / "docs" / name).write_bytes(b"cut")
    assert not launch(known, partition="p@1").success and doxtrend(known, "run").status == 1
    assert shown_as(known, "doxygen_output") == dict.fromkeys(["p@2", "p@3"], "MATERIALIZED")
    assert check_status(known, "failed_releases") == "FAILED"
    for name in ("1.zip", "4.zip"):
        (tmp_path / "docs" / name).unlink()
    assert doxtrend(known, "run").status == 0
    for asset in ("doxygen_output", "include_depth"):
        assert shown_as(known, asset) == dict.fromkeys(["p@1", "p@2", "p@3"], "MATERIALIZED")
    assert (check_status(known, "failed_releases"), stale_assets(known)) == ("SUCCEEDED", set())


def test_each_projects_partitions_stay_together(tmp_path, known):
    configure(known, "[projects.p]\nsources = '../docs'\n[projects.q]\nsources = '../other'")
    for release in ("other/1", "docs/3"):
        write_site(tmp_path / release, FILES)
        assert launch(known).success
    assert (partitions(known), stale_assets(known)) == (["p@1", "p@2", "p@3", "q@1"], set())


def test_a_terminated_run_is_no_clean_one(known, monkeypatch):
    def terminate(_):
        raise dg.DagsterExecutionInterruptedError

    monkeypatch.setattr(Refresh, "ingest", terminate)
    assert not launch(known).success
    assert (
        doxtrend(known, "status", "--format", "json").json["last_run"]["outcome"] == "interrupted"
    )


def test_the_launchpad_takes_every_key_of_a_source_and_forgets(tmp_path, known):
    for tag in ("v1", "v2"):
        commit(write_site(known / "lib" / "html", FILES).parent)
        git(known / "lib", "tag", tag)
    config = build_definitions(known).resources["doxtrend_home"].config_schema.config_type
    assert {"source", *Source.model_fields} - {"location"} <= config.fields.keys()
    assert launch(known, job="doxtrend_add_source", source="lib", tags="v*", last=1).success
    assert partitions(known) == ["lib@v2", "p@1", "p@2"]
    forget = build_definitions(known).resolve_job_def("doxtrend_forget")
    with instance_of(known) as instance:
        for names, is_done in (
            ({}, False),
            ({"project": "p", "release": "2"}, True),
            ({"project": "lib"}, True),
        ):
            config = {"ops": {"doxtrend_delete": {"config": names}}}
            result = forget.execute_in_process(config, instance, raise_on_error=False)
            assert result.success == is_done
    assert (releases(known), partitions(known), stale_assets(known)) == (["1"], ["p@1"], set())


def test_one_module_has_all_private_use_of_dagster():
    private = re.compile(r"dagster(?:_\w+)?\._|dagster_webserver|dagster/(?:data_version|input_)")
    sources = [*REPOSITORY.glob("assets/*.py"), *REPOSITORY.glob("pipeline/**/*.py")]
    lines = {(p.name, line.strip()) for p in sources for line in p.read_text().splitlines()}
    users = {
        name for name, line in lines if private.search(line) and not line.startswith("module:")
    }
    assert users == {"private_dagster.py"}


def test_a_check_that_is_not_selected_is_about_the_latest_build(known):
    launch(known, "churn")
    with instance_of(known) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("warehouse"), "coverage")
        event = instance.get_latest_asset_check_evaluation_record(key).event.dagster_event
        (latest,) = instance.fetch_materializations(key.asset_key, 1).records
    assert event.event_specific_data.target_materialization_data.storage_id == latest.storage_id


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
        theirs.add_dynamic_partitions("dox_doxtrend_releases", ["p@2"])
        job = merged.resolve_job_def("doxtrend_refresh")
        assert job.execute_in_process(instance=theirs, partition_key="p@2").success
        assert theirs.get_materialized_partitions(dg.AssetKey(["dox", "files"])) == {"p@1", "p@2"}
        both = [dg.AssetKey(["dox", "hotspot_headers"]), dg.AssetKey("files")]
        job = merged.resolve_implicit_global_asset_job_def()
        result = job.execute_in_process(instance=theirs, asset_selection=both)
        keys = [event.asset_key for event in result.get_asset_materialization_events()]
        assert [key for key in keys if key in both] == both
    assert releases(home) == ["1", "2"]


def test_a_bad_archive_fails_the_step_that_reads_it(tmp_path, known):
    (tmp_path / "docs" / "4.zip").write_bytes(b"cut")
    write_site(tmp_path / "docs" / "3", FILES)
    result = launch(known)
    assert [event.step_key for event in result.get_step_failure_events()] == ["doxtrend_ingest"]
    assert releases(known) == ["1", "2", "3"] and stale_assets(known) == set()


def test_two_homes_in_one_instance_keep_their_own_partitions(tmp_path):
    homes = {
        "a": build_history(tmp_path / "a", FILES),
        "b": build_history(tmp_path / "b", FILES, FILES),
    }
    with dg.DagsterInstance.local_temp(str(tmp_path)) as theirs:
        for prefix, home in homes.items():
            job = build_definitions(home, prefix).resolve_job_def("doxtrend_refresh")
            tags, selection = run_for(Keys((prefix,)), [], [])
            assert job.execute_in_process(
                instance=theirs, tags=tags, asset_selection=selection
            ).success
        found = [theirs.get_dynamic_partitions(f"{prefix}_doxtrend_releases") for prefix in homes]
    assert found == [["p@1"], ["p@1", "p@2"]]
