"""doxtrend.toml."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.sites import write_site
from doxtrend.assets import build_definitions
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Source, load_settings
from doxtrend.pipeline.config.settings_editor import record_source
from tests.support.harness import (
    build,
    build_history,
    column,
    configure,
    doxtrend,
    project_of,
    query,
)

FILES = project_of(
    lib__main_c="lib/a.h", lib__a_h="lib/third/z.h", lib__third__z_h="", lib__t_c="lib/a.h"
)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("jobs = 0", "jobs"),
        ("[schedule]\ncron = 'nightly'", "schedule.cron"),
        ("[schedule]\ntimezone = 'Mars/Olympus'", "schedule.timezone"),
        ("[projects.p]\nexcludes = []", "projects.p.excludes"),
        ("[projects.p]\nreleases = [1.10]", "projects.p.releases.0"),
        ("[projects.p.budgets]\nmax_depth = 'deep'", "projects.p.budgets.max_depth"),
        ("[projects.'../x']", "projects.../x"),
        ("[projects.p]\nexclude = ['[z-a]']", "projects.p.exclude"),
        ("[projects.p]\ndoxyfile = 'x'", "doxyfile: there is no such setting"),
        ("[projects", "line 1"),
    ],
)
def test_a_wrong_setting_names_its_key(home, text, key):
    configure(home, text + "\n")
    result = doxtrend(home, "run")
    assert result.status == 2
    assert key in result.err


def test_a_file_from_windows_keeps_its_comments_when_a_source_is_added(tmp_path, home):
    home.mkdir()
    (home / "doxtrend.toml").write_bytes("# Größe\r\njobs = 1 # few\r\n".encode("utf-8-sig"))
    build(home, write_site(tmp_path / "1.0", FILES))
    assert "# Größe\njobs = 1 # few" in (home / "doxtrend.toml").read_text(encoding="utf-8")
    assert list(load_settings(Home(home)).projects) == ["p"]


@pytest.mark.parametrize(
    ("setting", "paths"),
    [
        ("strip_prefix = 'lib'", ["a.h", "main.c", "t.c", "third/z.h"]),
        ("exclude = ['third/', 't.c']", ["lib/a.h", "lib/main.c"]),
        ("include = '*.h'", ["lib/a.h", "lib/third/z.h"]),
    ],
)
def test_scope(tmp_path, setting, paths):
    home = build_history(tmp_path, FILES, settings=setting)
    assert column(home, "select path from files order by path") == paths


def test_an_excluded_header_is_an_external(tmp_path):
    home = build_history(tmp_path, FILES, settings="exclude = 'lib/third/**'")
    assert query(home, "select included, is_external from includes where includer = 'lib/a.h'") == [
        ("lib/third/z.h", True)
    ]


@pytest.mark.parametrize(
    ("setting", "figures"),
    [("units = 'main.c'", (4, 1, 14)), ("exclude = 't.c'", (3, 1, 14)), ("", (4, 2, 28))],
)
def test_another_scope_needs_no_source(tmp_path, setting, figures):
    home = build_history(tmp_path, FILES, settings="include = '*.h'")
    shutil.rmtree(tmp_path / "docs")
    configure(home, f"[projects.p]\nsources = '../docs'\n{setting}")
    build(home)
    assert query(home, "select files, units, build_cost from release_summary") == [figures]


def test_a_scope_that_leaves_nothing_fails_and_loses_nothing(tmp_path):
    home = build_history(tmp_path, FILES, settings="exclude = '*'")
    result = doxtrend(home, "run")
    assert result.status == 1 and "leave none of" in result.err
    assert "leave none of" in doxtrend(home, "status").out
    configure(home, "[projects.p]")
    build(home)
    assert column(home, "select files from release_summary") == [4]


@pytest.mark.parametrize(
    ("cron", "is_taken"),
    [("0 2 * * 5L", None), ("@daily", True), ("*/5 1-3 * * MON", True), ("0 25 * * *", False)],
)
def test_a_schedule_is_taken_if_dagster_takes_it(home, cron, is_taken):
    configure(home, f"[schedule]\ncron = '{cron}'")
    status = doxtrend(home, "status").status
    assert is_taken in (None, status == 0)
    schedule = build_definitions(home).resolve_schedule_def("doxtrend_nightly")
    assert schedule.cron_schedule == (cron if status == 0 else "0 2 * * *")


PARTS = [
    "[projects.engine] # ours\n{sources}\nskip = ['9'] # bad\n",
    "[schedule]\n# at night\ncron = '1 2 * * *'\n",
    "[projects.engine.budgets]\nmax_depth = 3 # deep enough\n",
    "[projects.other]\nsources = 'far'\n",
    "[projects.other.budgets]\nforbidden_dependencies = [\n  {from = 'a', to = 'b'},\n]\n",
    "[sensor]\nsettle_seconds = 1\n",
    "[[projects.third.sources]]\nlocation = 'x' # long form\n",
]
SOURCES = [
    "",
    "sources = 'a' # the first",
    "sources = ['a', {location = 'b', release = 'main'}]",
    "sources = [\n  # old\n  'a', # kept\n  'c',\n]",
    "sources = {location = 'a', ref = 'pages'}",
]


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from(PARTS), unique=True),
    st.sampled_from(SOURCES),
    st.sampled_from(["engine", "other", "third", "new one"]),
    st.sampled_from([Source(location="d"), Source(location="a", release="9")]),
)
def test_an_edit_changes_what_it_should_and_nothing_else(parts, sources, name, source):
    with tempfile.TemporaryDirectory() as folder:
        home, text = Home(Path(folder)), "\n".join(parts).replace("{sources}", sources)
        configure(home.root, text)
        before = load_settings(home)
        record_source(home, name, source, ["9"])
        changed = {"sources": [*before.project(name).sources, source], "skip": []}
        projects = before.projects | {name: before.project(name).model_copy(update=changed)}
        assert (
            load_settings(home).model_dump()
            == before.model_copy(update={"projects": projects}).model_dump()
        )
        comments = [sorted(re.findall("#.*", t)) for t in (text, home.settings.read_text())]
        assert comments[0] == comments[1] or not text
