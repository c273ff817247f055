"""The log and the owners, judged by git."""

import shutil

import pytest

from doxtrend.pipeline.commits.codeowners import Codeowners
from tests.support.harness import build, column, configure, doxtrend, query, write_files
from tests.support.repository import edit, git

LONG = "".join(f"int line{n};\n" for n in range(30))
SETTINGS = "[projects.p]\nsources = {location = '../code', tags = '*', from_source = true}\n"


def commit_as(code, author, files, tag=None):
    write_files(code, files)
    git(code, "add", "--all")
    git(code, "commit", "-qm", "Tell ann@example.org", f"--author={author}")
    if tag:
        git(code, "tag", tag)


@pytest.fixture
def code(tmp_path):
    (code := tmp_path / "code").mkdir()
    edit(code, "Start", {"a.h": LONG, "m.c": '#include "a.h"\n', "logo.png": b"\0\1"})
    commit_as(code, "Ann Old <old@example.org>", {"a.h": f"{LONG}int b;\n"}, tag="1")
    git(code, "checkout", "-qb", "side")
    commit_as(code, "tidy[bot] <bot@example.org>", {"m.c": '#include "a.h"\nint m;\n'})
    git(code, "checkout", "-q", "main")
    commit_as(code, "Ann Example <ann@example.org>", {"a.h": f"{LONG}int c;\n"})
    git(code, "mv", "a.h", "b.h")
    commit_as(
        code, "Ann Example <ann@example.org>", {"CODEOWNERS": "*.c @org/core x@example.org\n"}
    )
    git(code, "merge", "-qm", "Merge", "side")
    mailmap = "Ann Example <ann@example.org> <old@example.org>\n"
    edit(code, "Map", {".mailmap": mailmap, "m.c": '#include "b.h"\nint m;\n'}, tag="2")
    return code


def stored_bytes(home):
    kept = (path for path in home.rglob("*") if path.is_file() and "mirrors" not in path.parts)
    return b"".join(path.read_bytes() for path in kept)


def test_the_tables_equal_git_log(code, home):
    configure(home, SETTINGS)
    git(code, "tag", "--delete", "2")
    build(home)
    git(code, "tag", "2")
    build(home)
    log = git(code, "log", "--format=%H %aN").splitlines()
    assert sorted(column(home, "select commit || ' ' || author from commits")) == sorted(log)
    assert query(home, "select release, count(*) from commits group by 1 order by 1") == [
        ("1", 2),
        ("2", 5),
    ]
    lines = [line for line in git(code, "log", "--numstat", "--format=").splitlines() if line]
    counts = "coalesce(lines_added::text, '-'), coalesce(lines_removed::text, '-')"
    ours = column(home, f"select concat_ws(chr(9), {counts}, path) from commit_files")
    assert sorted(ours) == sorted(line.replace("a.h => ", "") for line in lines)
    of_header = "from commit_files join files using (file_id) where files.path = 'b.h'"
    assert column(home, f"select count(*) {of_header}") == [4]
    assert not column(home, "select subject from commits where subject like '%example.org%'")


def test_owners_and_authors_and_how_those_go(code, home):
    configure(home, SETTINGS)
    build(home)
    sql = (
        "select path, owners, main_author, main_share, authors from file_owners where release = '2'"
    )
    owners = ["@org/core", "x@…"]
    assert query(home, sql) == [("b.h", [], "Ann Example", 0.75, 2), ("m.c", owners, "test", 1, 1)]
    assert doxtrend(home, "hotspots", "--format", "json").json[0]["owner"] == "Ann Example"
    assert b"Ann Example" in stored_bytes(home) and b"example.org" not in stored_bytes(home)
    shutil.rmtree(code)
    configure(home, f"{SETTINGS}authors = false")
    build(home)
    assert query(home, sql) == [("b.h", [], None, None, None), ("m.c", owners, None, None, None)]
    assert column(home, "select distinct author from commits") == [None]
    assert b"Ann Example" not in stored_bytes(home)


GITHUB = """
*  @all
docs/*  @writers  # A comment @nobody
/build/logs/  @ops
apps/  @apps
/apps/free
!kept.c @never
"""
GITLAB = """
*.h  @headers
[Core][2] @core
src/
!src/generated/
lib/a\\ b.c @spaces
^[Docs]
*.h @writers
"""


@pytest.mark.parametrize(
    ("text", "path", "owners"),
    [
        (GITHUB, "kept.c", ["@all"]),
        (GITHUB, "docs/a.c", ["@writers"]),
        (GITHUB, "docs/deep/a.c", ["@all"]),
        (GITHUB, "x/build/logs/a.c", ["@all"]),
        (GITHUB, "x/apps/deep/a.c", ["@apps"]),
        (GITHUB, "apps/free/a.c", []),
        (GITLAB, "src/a.h", ["@headers", "@core", "@writers"]),
        (GITLAB, "src/generated/a.c", []),
        (GITLAB, "x/lib/a b.c", ["@spaces"]),
    ],
)
def test_the_rules_of_codeowners(text, path, owners):
    assert Codeowners(text, "CODEOWNERS").owners_of(path) == owners
