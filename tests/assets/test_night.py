"""Each release is judged against the one before, and the night says what went wrong."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import dagster as dg
import pytest

from doxtrend.assets import build_definitions
from doxtrend.pipeline.report import data
from tests.support.browser import opened, see
from tests.support.harness import REPOSITORY, build, configure, doxtrend, query, wait_for
from tests.support.repository import edit
from tests.support.service import instance_of

CORE = "#pragma once\n#include <vector>\nstruct Core { std::vector<int> all; };\n"
HEAVY = CORE.replace("<vector>\n", "<vector>\n#include <regex>\n")
CODE = {"core.hpp": CORE} | {f"u{n}.cpp": f'#include "core.hpp"\nCore c{n};\n' for n in range(4)}
SETTINGS = """[projects.p]
sources = { location = "../engine", from_source = true, every = "day" }
[projects.p.budgets]
build_bytes_growth_percent = 5
"""


@pytest.fixture
def engine(tmp_path, home):
    edit(tmp_path / "engine", "Start", CODE, date="2024-03-01T12:00Z")
    edit(tmp_path / "engine", "Tidy", {"core.hpp": CORE + "\n"}, date="2024-03-02T12:00Z")
    configure(home, SETTINGS)
    return tmp_path / "engine"


def blocks(name, language):
    text = (REPOSITORY / "docs" / f"{name}.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize(
    ("budget", "change"),
    [
        ("", {"core.hpp": HEAVY}),
        ("", {"core.hpp": CORE + "#include <QtWidgets>\n"}),
        ("", {"core.hpp": CORE + "struct More;\n"}),
        ("", {"core.hpp": CORE + '#include "loop.hpp"\n', "loop.hpp": '#include "core.hpp"\n'}),
        ("max_depth = 1", {"core.hpp": CORE + '#include "deep.hpp"\n', "deep.hpp": ""}),
        ('forbidden_includes = [{ name = "cstddef" }]', {"u0.cpp": "#include <cstddef>\n"}),
    ],
)
def test_the_findings_are_the_gates(engine, home, budget, change):
    configure(home, SETTINGS + budget)
    build(home, engine, "other", from_source=True, ref="main", release="2024-03-02")
    culprit = edit(engine, "Change", change, date="2024-03-03T12:00Z")
    build(home)
    flags = ("--from-source", "--baseline", "HEAD~", "--project", "p", "--format", "json")
    gate = doxtrend(home, "check", engine, *flags)
    answer = gate.json
    expected = [(one["rule"], one["includes"][0]) for one in answer["violations"]]
    expected += [("build_bytes_growth_percent", one) for one in answer["unpriced_includes"]]
    found = query(home, "select release, rule, includer, included, commit from budget_findings")
    assert found == [("2024-03-03", r, e["includer"], e["included"], culprit) for r, e in expected]
    assert gate.status == int(bool(found))


def test_a_changed_budget_judges_the_history_again(engine, home):
    edit(engine, "Parse", {"core.hpp": HEAVY}, date="2024-03-03T12:00Z")
    edit(engine, "Later", {"u9.cpp": ""}, date="2024-03-04T12:00Z")
    build(home)
    assert query(home, "select release from budget_findings") == [("2024-03-03",)]
    configure(home, SETTINGS.replace("= 5", "= 5000"))
    build(home)
    assert query(home, "from budget_findings") == []


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        self.send_response(204)
        self.end_headers()


@pytest.mark.dagster
def test_a_bad_commit_turns_the_check_red_and_reaches_a_webhook(engine, home, monkeypatch):
    def budgets_pass(instance):
        key = dg.AssetCheckKey(dg.AssetKey("warehouse"), "budgets")
        return instance.get_latest_asset_check_evaluation_record(key).evaluation.passed

    assert "breaks" not in doxtrend(home, "run").err
    culprit = edit(engine, "Parse names", {"core.hpp": HEAVY})
    definitions = build_definitions(home)
    with instance_of(home) as instance:
        assert budgets_pass(instance)
        with dg.build_sensor_context(instance, definitions=definitions) as context:
            tick = definitions.resolve_sensor_def("doxtrend_folders").evaluate_tick(context)
        (request,) = tick.run_requests
        run = definitions.resolve_job_def("doxtrend_refresh").execute_in_process(
            instance=instance, tags=request.tags, asset_selection=request.asset_selection
        )
        assert run.success and not budgets_pass(instance)

        example, cursor = {}, None
        exec(blocks("operations", "python")[0].replace("/var/lib/doxtrend", str(home)), example)
        with HTTPServer(("127.0.0.1", 0), Webhook) as server:
            server.received = []
            monkeypatch.setenv("WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/")
            threading.Thread(target=server.serve_forever, daemon=True).start()
            for _ in range(2):
                with dg.build_sensor_context(instance, cursor) as context:
                    cursor = example["tell_of_budgets"].evaluate_tick(context).cursor
                edit(engine, "Harmless", {"core.hpp": f"{HEAVY}struct More{len(cursor)};\n"})
                assert doxtrend(home, "run").status == 0 and not budgets_pass(instance)
            server.shutdown()
        assert example["defs"].resolve_sensor_def("tell_of_budgets")
    (sent,) = server.received
    words = rf"core.hpp:3 includes <regex>, which costs the build [\d.]+ MB, since commit {culprit[:10]} \(Parse names\)"
    assert re.search(words, sent["text"])
    result = doxtrend(home, "run")
    assert result.status == 0 and re.search(words, result.err)
    edit(engine, "Revert", {"core.hpp": CORE})
    assert "breaks" not in doxtrend(home, "run").err
    with instance_of(home) as instance:
        assert budgets_pass(instance)


def test_the_walk_through_follows_a_branch(tmp_path):
    script = blocks("walkthrough", "sh")[-1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    names = {
        f"GIT_{who}_{what}": "t" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    environment = os.environ | names | {"PATH": path}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert re.search(r"breaks build_bytes_growth_percent.*<regex>.*Match names", done.stderr)


IS_ON_TOP = """rect => {
    const box = rect.getBoundingClientRect();
    const heights = Array.from({ length: 45 }, (_, n) => box.top + 2 + 5 * n);
    return heights.every((y) => document.elementFromPoint(box.left + box.width / 2, y) === rect);
}"""


def test_any_rise_of_a_long_history_can_be_opened(engine, home, monkeypatch):
    monkeypatch.setattr(data, "MOST_RELEASES", 3)
    edit(engine, "Parse names", {"core.hpp": HEAVY}, date="2024-03-03T12:00Z")
    edit(engine, "Add a tool", {"tool.cpp": CODE["u0.cpp"]}, date="2024-03-04T12:00Z")
    for day in range(1, 21):
        edit(engine, "Notes", {"notes.txt": str(day)}, date=f"2024-09-{day:02}T12:00Z")
    build(home)

    def is_in_view(page, selector):
        return 0 <= page.locator(selector).bounding_box()["y"] < 500

    with opened(home / "reports" / "p.html") as page:
        points = page.locator("#trend > .chart circle")
        points.first.wait_for()
        places = [float(point.get_attribute("cx")) for point in points.all()]
        assert places[4] - places[3] == pytest.approx(181 * (places[1] - places[0]))
        assert page.locator("#trend .broken").count() == 1
        page.locator("#trend > .chart").scroll_into_view_if_needed()
        for rect in page.locator("#trend > .chart rect").all():  # Nothing covers a column.
            assert rect.evaluate(IS_ON_TOP)
        page.locator("#trend a", has=page.locator(".broken")).locator("rect").dispatch_event(
            "click"
        )
        see(page, "#change", "From 2024-03-02 to 2024-03-03")
        see(page, "#change .notice", "Parse names")
        wait_for(lambda: is_in_view(page, "#change"))
        rise = page.locator("#trend p a", has_text="2024-03-04")
        rise.scroll_into_view_if_needed()
        place = page.evaluate("scrollY")
        rise.click()
        see(page, "#change table[aria-label='New units']", "Add a tool")
        page.go_back()
        see(page, "#change", "From 2024-03-02 to 2024-03-03")
        wait_for(lambda: page.evaluate("scrollY") == place)
        page.get_by_role("navigation").get_by_text("Cycles").click()
        wait_for(lambda: page.locator("#cycles").bounding_box()["y"] < 900)
    with opened(home / "reports" / "p.html", "#release=2024-09-19&at=hotspots") as page:
        assert is_in_view(page, "#hotspots")
        see(page, "#advice", "not there yet")
