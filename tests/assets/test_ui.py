"""`doxtrend ui` in a real browser."""

import os
import re
import signal
import socket

import pytest

from tests.support.browser import open_page
from tests.support.harness import SAMPLE, configure, doxtrend, dump, wait_for
from tests.support.ports import free_port
from tests.support.service import instance_of, runs, serve, ticks

RARELY = "[sensor]\ninterval_seconds = 86400\n"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("ui")
    configure(home, RARELY)
    assert doxtrend(home, "demo").status == 0
    (home / "sample" / "1.5.tar.xz").write_bytes((SAMPLE / "1.4.tar.xz").read_bytes()[:5000])
    assert doxtrend(home, "run").status == 1
    with open_page() as page, serve(home) as service:
        yield home, service, page


def button(page, name):
    return page.get_by_role("button", name=re.compile(name))


def next_run(home, before):
    def finished():
        new = runs(home)[before:]
        return new if new and all(run.is_finished for run in new) else None

    return wait_for(finished)[0]


def test_an_asset_is_materialised_from_its_page(served):
    home, service, page = served
    before, tables = len(runs(home)), dump(home)
    home.joinpath("warehouse.duckdb").unlink()
    page.goto(f"{service.url}/assets/hotspot_headers")
    page.get_by_text("change_rate times rebuild_cost.").wait_for()
    button(page, "Materialize$").click()
    run = next_run(home, before)
    page.goto(f"{service.url}/runs/{run.run_id}")
    page.get_by_text("Success", exact=True).first.wait_for()
    assert dump(home) == tables


def test_checks_run_by_themselves(served):
    home, service, page = served
    before = len(runs(home))
    page.goto(f"{service.url}/assets/warehouse?view=checks")
    button(page, "Execute all").click()
    assert next_run(home, before).is_success


@pytest.mark.parametrize("path", ["asset-groups", "locations/doxtrend/jobs/doxtrend_refresh"])
def test_a_backfill_of_every_release(served, path):
    home, service, page = served
    before, tables = len(runs(home)), dump(home)
    home.joinpath("warehouse.duckdb").unlink()
    page.goto(f"{service.url}/{path}")
    button(page, "Materialize all").click()
    button(page, "^All$").click()
    button(page, "Launch backfill").click()
    next_run(home, before)
    with instance_of(home) as instance:
        wait_for(lambda: all(b.status.value != "REQUESTED" for b in instance.get_backfills()))
        assert {b.status.value for b in instance.get_backfills()} == {"COMPLETED_SUCCESS"}
    assert all(run.is_success for run in runs(home)[before:])
    assert "DEBUG" not in service.log()
    assert dump(home) == tables


def test_a_failed_run_names_its_release_and_can_be_executed_again(served):
    home, service, page = served
    page.goto(f"{service.url}/assets/warehouse?view=checks&checkDetail=failed_releases")
    page.get_by_text("kestrel: 1.5: Not read: the archive is damaged").first.wait_for()
    before = len(runs(home))
    page.goto(f"{service.url}/runs/{next(r for r in runs(home) if r.is_failure).run_id}")
    button(page, "Re-execute all").click()
    assert next_run(home, before).is_failure


def test_a_second_ui_on_one_home_is_refused(served):
    result = doxtrend(served[0], "ui", "--port", free_port())
    assert result.status == 1 and "running on" in result.err


def test_a_port_in_use(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = doxtrend(home, "ui", "--port", taken.getsockname()[1])
    assert result.status == 1
    assert "already in use. Choose another with --port" in result.err


def test_the_first_page_is_dagsters_and_the_index_of_reports_is_served(served):
    _, service, page = served
    assert "no project yet" not in page.goto(service.url).text()
    page.goto(f"{service.url}/reports/index.html")
    page.get_by_role("link", name="kestrel").click()
    page.wait_for_selector("body[data-ready]")


def test_an_empty_home_says_how_to_add_a_source_and_ctrl_c_leaves_no_process(served, home):
    page = served[2]
    with serve(home) as service:
        page.goto(service.url)
        page.get_by_role("link", name="Add a source").click()
        page.get_by_text("/path/or/url").first.wait_for()
        page.goto("about:blank")
        wait_for(lambda: ticks(home, "doxtrend_folders"))  # The daemon and its code server run.
        os.killpg(service.process.pid, signal.SIGINT)
        assert service.process.wait() == 0
        assert service.alive() == []


def test_a_ui_that_is_killed_takes_its_daemon_along(home):
    with serve(home) as service:
        wait_for(lambda: ticks(home, "doxtrend_folders"))
        service.process.kill()
        wait_for(lambda: service.process.poll() and not service.alive())
