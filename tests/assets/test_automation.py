"""The schedule and the sensor: single ticks in this process, then the real daemon."""

import os
import shutil

import dagster as dg
import pytest

from benchmarks.sites import write_site
from doxtrend.assets import build_definitions
from doxtrend.assets.instance import open_instance
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.system.errors import DoxtrendError
from tests.support.harness import build, column, configure, doxtrend, project_of, wait_for
from tests.support.repository import commit, edit
from tests.support.service import instance_of, partitions, runs, serve, ticks

FILES = project_of(a_c="a.h", a_h="b.h", b_h="")
PROJECT = '[projects.p]\nsources = "../docs"\n'
AT_ONCE = "[sensor]\ninterval_seconds = 1\nsettle_seconds = 0\n"
RANGE = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")


def tick(home, name, cursor=None):
    definitions = build_definitions(home)
    with instance_of(home) as instance:
        if name == "schedule":
            repository = definitions.get_repository_def()
            with dg.build_schedule_context(instance, repository_def=repository) as context:
                return definitions.resolve_schedule_def("doxtrend_nightly").evaluate_tick(context)
        with dg.build_sensor_context(instance, cursor, definitions=definitions) as context:
            return definitions.resolve_sensor_def("doxtrend_folders").evaluate_tick(context)


def asked(result):
    return [tuple(request.tags[tag] for tag in RANGE) for request in result.run_requests]


def published(home):
    sql = "select project || '@' || release from releases order by project, ordinal"
    return column(home, sql) if (home / "warehouse.duckdb").exists() else []


@pytest.fixture
def docs(tmp_path, home):
    write_site(tmp_path / "docs" / "1.0", FILES)
    configure(home, AT_ONCE + PROJECT)
    assert doxtrend(home, "run").status == 0
    return tmp_path / "docs"


def test_only_new_and_changed_releases_are_asked_for(docs, home):
    assert tick(home, "sensor").skip_message == tick(home, "schedule").skip_message
    assert tick(home, "sensor").skip_message == "Nothing is new."
    write_site(docs / "1.1", FILES)
    assert asked(tick(home, "sensor")) == [("p@1.1", "p@1.1")]
    write_site(docs / "1.0", project_of(c_h=""))
    assert asked(tick(home, "sensor")) == [("p@1.0", "p@1.1")]
    assert len(tick(home, "schedule").run_requests) == 1


@pytest.mark.parametrize("name", ["schedule", "sensor"])
def test_a_tick_changes_nothing_and_says_what_is_wrong(docs, home, name):
    def state():
        files = (p for p in home.rglob("*") if "dagster" not in p.parts)
        return partitions(home), {path: path.stat().st_mtime_ns for path in files}

    shutil.make_archive(docs / "final", "zip", docs / "1.0")
    assert "skipped final: not a version" in tick(home, name).skip_message
    shutil.rmtree(docs)
    assert doxtrend(home, "run").status == 0
    assert "does not exist. Bring that source back" in tick(home, name).skip_message
    write_site(docs / "1.1", FILES)
    before = state()
    assert tick(home, name).run_requests and state() == before
    configure(home, "[projects.p]\nsorces = 'docs'")
    with pytest.raises((DoxtrendError, dg.DagsterError)) as raised:
        tick(home, name)
    cause = raised.value.__cause__ if name == "schedule" else raised.value  # Dagster wraps it.
    assert "projects.p.sorces: there is no such setting" in str(cause)


def test_a_tick_on_an_empty_home_says_how_to_start(home):
    with open_instance(Home(home)):
        assert "doxtrend_add_source" in tick(home, "sensor").skip_message


def test_a_release_that_is_being_copied_waits(docs, home):
    configure(home, f"[sensor]\nsettle_seconds = 3600\n{PROJECT}")
    for page in write_site(docs / "1.1", FILES).iterdir():
        os.utime(page, (0, 0))  # As a copy that keeps times does.
    assert tick(home, "sensor").skip_message == "Still being written: p@1.1."


def test_a_failed_release_is_retried_only_when_its_input_changes(docs, home):
    (docs / "1.1.zip").write_bytes(b"half an archive")
    assert doxtrend(home, "run").status == 1
    assert not tick(home, "sensor").run_requests
    assert "failed" in doxtrend(home, "status").out
    (docs / "1.1.zip").write_bytes(b"more than half an archive")
    assert asked(tick(home, "sensor")) == [("p@1.1", "p@1.1")]


def test_the_sensor_does_not_ask_twice_in_a_row(docs, home):
    write_site(docs / "1.1", FILES)
    first = tick(home, "sensor")
    assert first.run_requests and not tick(home, "sensor", first.cursor).run_requests


def test_the_schedule_takes_its_time_from_the_settings(home):
    configure(home, '[schedule]\ncron = "30 4 * * 1"\ntimezone = "Europe/Berlin"\n')
    schedule = build_definitions(home).resolve_schedule_def("doxtrend_nightly")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 4 * * 1", "Europe/Berlin")


def test_the_daemon_publishes_what_the_sensor_and_the_schedule_find(tmp_path, home):
    settings = f'{AT_ONCE}[schedule]\ncron = "* * * * *"\n{PROJECT}'
    write_site(tmp_path / "docs" / "1.0", FILES)
    configure(home, settings)
    build(home)
    write_site(tmp_path / "aside" / "1.1", FILES).rename(tmp_path / "docs" / "1.1")
    write_site(tmp_path / "pages" / "2.0", FILES)
    commit(tmp_path / "pages", "gh-pages")
    with serve(home) as service:
        wait_for(lambda: "p@1.1" in published(home))
        # A new project, and in git, which only the schedule fetches.
        configure(
            home, settings + '[projects.q]\nsources = [{location = "../pages", ref = "gh-pages"}]'
        )
        wait_for(lambda: "q@2.0" in published(home))
        wait_for(lambda: all(run.is_finished for run in runs(home)))
        done, seen = runs(home), len(ticks(home, "doxtrend_folders"))
        wait_for(lambda: len(ticks(home, "doxtrend_folders")) >= seen + 3)
        assert len(runs(home)) == len(done)
        (tmp_path / "docs" / "1.2.zip").write_bytes(b"half an archive")
        wait_for(lambda: "p@1.2: Not read" in service.log() and runs(home)[-1].is_finished)
        configure(home, "[projects.p]\nsorces = 'docs'")
        wait_for(lambda: "there is no such setting" in service.log())
        assert "Traceback" not in service.log() and "Stack Trace" not in service.log()
    assert published(home) == ["p@1.0", "p@1.1", "q@2.0"]
    assert all(run.is_success for run in done)
    assert any("dagster/sensor_name" in run.tags for run in done)
    assert done[-1].tags["dagster/schedule_name"] == "doxtrend_nightly"


def test_a_run_for_a_new_commit_is_about_that_release_alone(tmp_path, docs, home):
    edit(tmp_path / "code", "Start", FILES, date="2024-03-01T12:00Z")
    source = "{ location = '../code', from_source = true, every = 'day' }"
    configure(home, f"{AT_ONCE}{PROJECT}[projects.a]\nsources = {source}\n")
    assert doxtrend(home, "run").status == 0
    edit(tmp_path / "code", "More", {"c.h": ""}, date="2024-03-02T12:00Z")
    (request,) = (nightly := tick(home, "schedule")).run_requests
    assert asked(nightly) == [("a@2024-03-01", "a@2024-03-01")]
    job = build_definitions(home).resolve_job_def("doxtrend_refresh")
    with instance_of(home) as instance:
        result = job.execute_in_process(instance=instance, tags=request.tags)
    assert [runs(home)[-1].tags[tag] for tag in RANGE] == ["a@2024-03-02"] * 2
    events = result.get_asset_materialization_events()
    recorded = {(e.asset_key.path[-1], e.materialization.partition) for e in events}
    assert {partition for asset, partition in recorded if asset == "doxygen_output"} == {
        "a@2024-03-02"
    }
    assert all(not partition or partition.startswith("a@") for _, partition in recorded)
