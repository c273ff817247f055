"""doxtrend.toml."""

import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.settings import load_settings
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


def test_changed_settings_read_the_release_again(tmp_path):
    home = build_history(tmp_path, FILES)
    assert column(home, "select units from release_summary") == [2]
    configure(home, "[projects.p]\nsources = '../docs'\nunits = 'main.c'")
    assert len(build(home).replaced) == 1
    assert query(home, "select units, build_cost from release_summary") == [(1, 14)]
