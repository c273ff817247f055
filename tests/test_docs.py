"""The manual says what the product does."""

import re
import shlex
import subprocess
import sys

import pytest
from pydantic import BaseModel

from doxtrend.pipeline.cli.main import COMMANDS
from doxtrend.pipeline.cli.main import doxtrend as group
from doxtrend.pipeline.config import settings
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.warehouse.checks import CHECKS
from scripts.data_dictionary import data_dictionary
from tests.support.harness import REPOSITORY, SEVERITIES, configure, doxtrend

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
COOKBOOK_FIRST_ROWS = [
    ["1.0", 1805, None],
    ["include/kestrel/core/config.hpp", 2301, 13],
    ["regex", 7970041, 14],
    ["kestrel", "1.4", "include/kestrel/core/config.hpp", 1902],
    ["1.0", "include/kestrel/core/string_util.hpp", None, 206, 18],
    [0, "src/renderer.cpp"],
    ["include/kestrel/scene/camera.hpp", 139, 320],
    ["added", "src/config.cpp", "include/kestrel/io/json.hpp", 148],
    ["1.3", ["include/kestrel/scene/node.hpp", "include/kestrel/scene/scene.hpp"]],
    ["cctype", 12],
    ["include/kestrel/core/config.hpp", "include/kestrel/io/json.hpp", "1.2", "1.3"],
    ["1.0", ["page", "listing"], 1, True, 0],
]


def page(name):
    return (REPOSITORY / "docs" / f"{name}.md").read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_data_dictionary_is_current():
    assert page("tables") == data_dictionary(), "run `make docs`"


def test_every_command_and_flag():
    assert set(re.findall(r"### `doxtrend (\w+)", page("commands"))) == set(COMMANDS)
    commands = [group.get_command(None, name) for name in COMMANDS]
    flags = {f for c in commands for p in c.params for f in p.opts if f.startswith("--")}
    documented = set(re.findall(r"--[a-z][a-z-]*", page("commands")))
    assert documented - {"--version", "--help"} == flags


def test_every_setting():
    models = [m for m in vars(settings).values() if isinstance(m, type(BaseModel))]
    keys = {field.alias or name for m in models for name, field in m.model_fields.items()}
    spans = re.findall(r"`([^`\n]+)`", page("settings"))
    assert keys <= {word for span in spans for word in re.findall(r"\w+", span)}


def test_every_diagnostic_and_check():
    rows = re.findall(r"^\| `(\w+)` \| (error|warning|info) \|", page("inputs"), re.MULTILINE)
    assert dict(rows) == SEVERITIES
    code = "".join(file.read_text() for file in (REPOSITORY / "pipeline").rglob("*.py"))
    assert set(re.findall(r'(?:Diagnostic|Failure)\(\s*"([a-z_]+)",', code)) <= SEVERITIES.keys()
    rows = re.findall(r"^\| `(\w+)` \|.*\| (yes|no) \|$", page("operations"), re.MULTILINE)
    assert dict(rows) == {check.name: "yes" if check.is_blocking else "no" for check in CHECKS}


@pytest.mark.parametrize("text", [b for p in PAGES for b in blocks(p.read_text(), "toml")])
def test_example_settings_load(home, text):
    configure(home, text)
    is_for_a_home = "[projects." in text  # The others are for `check --config`.
    loaded = (
        settings.load_settings(Home(home))
        if is_for_a_home
        else settings.load_settings_file(Home(home).settings)
    )
    assert loaded.projects


def test_the_cookbook(sample):
    *of_sample, _ = blocks(page("cookbook"), "sql")  # test_activity.py runs the last.
    for sql, first in zip(of_sample, COOKBOOK_FIRST_ROWS, strict=True):
        rows = doxtrend(sample, "sql", sql, "--format", "json").json
        assert list(rows[0].values()) == first, sql


@pytest.mark.parametrize("text", [b for p in PAGES for b in blocks(p.read_text(), "console")])
def test_shown_output_is_real(sample, text):
    command, output = text.split("\n", 1)
    assert doxtrend(sample, *shlex.split(command.removeprefix("$ doxtrend "))).out == output


def test_the_walk_through_shows_the_end_of_a_run(sample, monkeypatch):
    monkeypatch.setenv("DOXTREND_HOME", str(sample))
    (ending,) = blocks(page("walkthrough"), "text")
    assert ending in doxtrend(sample, "run").out


def test_merging_into_a_deployment(home):
    code = blocks(page("querying"), "python")[0].replace("/var/lib/doxtrend", str(home))
    code += "dg.Definitions.validate_loadable(defs)\n"
    code += "print(defs.resolve_job_def('doxtrend_refresh').name)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "doxtrend_refresh\n"


def test_the_asset_in_the_readme_gets_the_hotspots(sample, monkeypatch):
    monkeypatch.setenv("DOXTREND_HOME", str(sample))
    (code,) = blocks(PAGES[0].read_text(), "python")
    code += "job = defs.resolve_implicit_global_asset_job_def()\n"
    code += "job.execute_in_process(asset_selection=[top_hotspots.key])"
    assert "include/kestrel/core/config" in subprocess.check_output(
        [sys.executable, "-c", code], text=True
    )


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links(path):
    for name, anchor in re.findall(r"\]\(([^)#:]+)(?:#([^)]+))?\)", path.read_text()):
        target = path.parent / name
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w ]", "", h).lower().replace(" ", "-") for h in headings}
    assert path.name == "README.md" or f"(docs/{path.name})" in PAGES[0].read_text()
