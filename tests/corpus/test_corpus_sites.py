"""Other projects' sites, with no settings."""

import pytest

from tests.support.harness import build, codes, column, query

SITES = ["air-ctl", "arduino-midi", "cmsis-nn", "libfranka", "mach3", "plssvm", "taskflow", "yajl"]


@pytest.fixture(scope="module")
def sites(corpus, tmp_path_factory):
    homes = {name: tmp_path_factory.mktemp(name) for name in SITES}
    for name, home in homes.items():
        build(home, corpus / "sites" / name)
    return homes


@pytest.mark.parametrize("name", SITES)
def test_every_release_has_relative_distinct_paths(sites, corpus, name):
    home = sites[name]
    assert len(query(home, "from releases")) == len(list((corpus / "sites" / name).iterdir()))
    assert not query(home, "from files where regexp_matches(path, '^/|^[.][.]|:|hosthome|Users')")
    assert not query(home, "select 1 from files group by release, lower(path) having count(*) > 1")
    assert not codes(home) & {"release_failed", "damaged_file", "duplicate_path"}


def test_files_keep_their_identity_when_the_root_goes(sites):
    sql = "select file_id from files where release = ?"
    before, after = (set(column(sites["mach3"], sql, name)) for name in ("v2.2.0", "v2.4.1"))
    assert len(before & after) >= 70


def test_a_site_that_says_nothing_gives_nulls(sites):
    home = sites["cmsis-nn"]
    assert query(home, "select distinct depth, transitive_includes from include_depth") == [
        (None, None)
    ]
    figures = "includes, max_depth, mean_depth, build_cost, propagation_cost, cycles"
    assert query(home, f"select {figures} from release_summary") == [(None,) * 6]
    (message,) = column(home, "select message from diagnostics where code = 'no_include_evidence'")
    assert "SHOW_INCLUDE_FILES = YES" in message
