"""What the recent commits tell, against plain counts over `git log`."""

import random
from collections import Counter
from itertools import permutations

import pytest

from tests.support.browser import opened, see
from tests.support.harness import REPOSITORY, build, code, column, doxtrend, query
from tests.support.repository import edit, git

HEADERS = [f"h{n}.h" for n in range(6)]
CODE = {name: code(name=name[:2], lines=12) for name in HEADERS} | {
    f"u{n}.c": code(HEADERS[n], HEADERS[n // 2], name=f"u{n}") for n in range(5)
}


def touch(folder, paths, **options):
    files = {path: (folder / path).read_text() + "int more;\n" for path in paths}
    return edit(folder, "Work", files, **options)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """It has an old commit, a large one, a merge, and commits that touch no code."""
    folder, chance = tmp_path_factory.mktemp("activity") / "p", random.Random(1)
    edit(folder, "Start", CODE | {"README": ""}, date="2020-01-01T12:00Z")
    for _ in range(30):
        touch(folder, chance.sample([*CODE, "README"], chance.randint(1, 4)))
    for _ in range(4):
        touch(folder, ["h5.h", "u0.c"])
    large = {f"doc/{n}.txt": "" for n in range(50)} | {"h0.h": "int a;\n", "h1.h": "int b;\n"}
    edit(folder, "Large", large)
    git(folder, "switch", "--quiet", "--create", "side")
    touch(folder, ["h2.h"])
    git(folder, "switch", "--quiet", "main")
    touch(folder, ["h3.h"])
    git(folder, "merge", "--quiet", "--no-edit", "side")
    return folder


def logged(folder):
    log = git(folder, "log", "--no-merges", "--since=2021-01-01", "--name-only", "--format=%x00")
    return [entry.split() for entry in log.split("\0")[1:]]


@pytest.mark.parametrize("settings", [{}, {"ref": "main"}], ids=["checkout", "branch"])
def test_the_tables_equal_a_plain_count(checkout, home, settings):
    build(home, checkout, from_source=True, **settings)
    log = logged(checkout)
    counts = Counter(path for paths in log for path in paths)
    assert query(home, "select path, commits, share from file_activity order by 1") == [
        (path, counts[path], counts[path] / len(log)) for path in sorted(CODE)
    ]
    small = (CODE.keys() & paths for paths in log if len(paths) <= 50)
    together = Counter(pair for paths in small for pair in permutations(paths, 2))
    assert set(query(home, "select path, other_path, commits, share from co_changes")) == {
        (a, b, both, both / counts[a])
        for (a, b), both in together.items()
        if both >= 3 and both >= 0.2 * min(counts[a], counts[b])
    }
    sizes = dict(query(home, "select path, expanded_bytes from include_depth"))
    rebuilt = sum(
        sizes[f"u{n}.c"]
        for paths in log
        for n in range(5)
        if {f"u{n}.c", HEADERS[n], HEADERS[n // 2]}.intersection(paths)
    )
    assert column(home, "select commit_bytes from release_summary") == [round(rebuilt / len(log))]


def test_hotspots_rank_by_commits_and_say_so(checkout, home):
    ending = doxtrend(home, "run", checkout, "--from-source").out
    assert "in lines rebuilt by a typical commit" in ending
    counted = "select path from file_activity join header_impact using (path) order by commits * "
    by_commits = doxtrend(home, "hotspots", "--by", "commits", "--format", "json")
    assert [row["path"] for row in by_commits.json] == column(home, f"{counted}rebuild_bytes desc")
    ranked = column(home, "select path from hotspot_headers order by rank")
    assert ranked == column(home, f"{counted}rebuild_cost desc, rebuild_cost desc, path")
    result = doxtrend(home, "hotspots", "--format", "json")
    assert [row["path"] for row in result.json] == ranked and "no history" not in result.out
    assert sorted(ranked[:5], key=ending.index) == ranked[:5]

    cookbook = (REPOSITORY / "docs" / "cookbook.md").read_text()
    sql = next(one for one in cookbook.split("```") if "co_changes" in one).removeprefix("sql")
    assert ("h5.h", "u0.c") in [row[1:3] for row in query(home, sql)]
    with opened(home / "reports" / "p.html", "#file=h5.h") as page:
        see(page, "#hotspots", "a typical commit rebuilds")
        see(page, "table[aria-label='What changes with it']", "u0.c")


def test_renames_new_commits_and_untracked_files(tmp_path, home):
    folder = tmp_path / "p"
    edit(folder, "Start", {"lib/old.h": CODE["h0.h"], "lib/a.c": code()})
    touch(folder, ["lib/old.h"])
    git(folder, "mv", "lib/old.h", "lib/new.h")
    edit(folder, "Rename")
    edit(folder, "Another of that name", {"lib/old.h": "int other;\n"}, date="2030-01-02T03:04Z")
    (folder / "lib" / "loose.h").write_text("")
    git(folder, "commit", "--quiet", "--amend", "--no-edit")
    build(home, folder / "lib", from_source=True)
    sql = "select path, commits from file_activity order by 1"
    assert query(home, sql) == [("a.c", 1), ("loose.h", None), ("new.h", 3), ("old.h", 1)]
    edit(folder, "Only the commit is new")
    build(home)
    assert query(home, sql) == [("a.c", 1), ("loose.h", 1), ("new.h", 3), ("old.h", 1)]


def test_a_shallow_clone_has_no_counts_and_says_why(checkout, tmp_path, home):
    git(tmp_path, "clone", "--quiet", "--depth=3", checkout.as_uri(), "clone")
    result = doxtrend(home, "run", tmp_path / "clone", "--from-source")
    assert result.status == 0 and "shallow clone" in result.err
    assert query(home, "from file_activity") == []
    assert column(home, "select commit_bytes from release_summary") == [None]
