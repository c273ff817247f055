"""The commit behind each include, and revisions as releases, on real git repositories."""

import random
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest

from doxtrend.pipeline.commits.reading import commit_page
from doxtrend.pipeline.commits.repository import Repository
from tests.support.harness import (
    build,
    code,
    codes,
    column,
    configure,
    doxtrend,
    dump,
    query,
    releases,
    wait_for,
)
from tests.support.ports import free_port
from tests.support.repository import edit, git

HOSTILE = "<b>x</b> | [y](https://example.org) \x1b[31m"


def file(name, *lines):
    """The body is long enough for a rename with an edit to count as one."""
    return "".join(f"{line}\n" for line in lines) + code(name=name, lines=30)


def subjects(home):
    sql = "from (from include_changes union all from external_changes)"
    rows = query(home, f"select includer, included, change, commit_subject {sql}")
    return {
        f"{a} {'+' if change == 'added' else '-'}{b}": subject for a, b, change, subject in rows
    }


def read(home, source, **options):
    run = build(home, source, from_source=True, **options or {"tags": "v*"})
    assert run.errors == run.plan.troubles == []
    return home


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Between v1 and v2, each commit that brings an include is followed by one that might seem to."""
    top = tmp_path_factory.mktemp("git") / "lib"
    a, b, main = '#include "a.h"', '#include "b.h"', "src/main.cpp"
    first = {"src/a.h": file("a", "#include <set>"), "src/b.h": file("b"), main: file("m", a)}
    first |= {"src/c.h": file("c", "#include <list>", "#include <deque>"), "src/still.h": file("s")}
    edit(top, "Start", first | {"src/gone.h": file("g", "#include <array>")}, "v1")
    git(top, "branch", "side")
    edit(top, "Use b", {main: file("m", a, b)})
    edit(top, "Reformat", {main: file("m", "#  include <src/b.h> // Why.", a)})
    edit(
        top,
        "Rename b",
        {"src/b.h": None, "src/new/b2.h": file("b"), main: file("m", '#include "new/b2.h"', a)},
    )
    edit(top, "Rename a file with a side branch", {"src/c.h": None, "src/c2.h": first["src/c.h"]})
    edit(top, "Try map", {"src/a.h": file("a", "#include <set>", "#include <map>")})
    edit(top, "Hide both", {"src/a.h": file("a", "/*", "#include <set>", "#include <map>", "*/")})
    edit(top, "Tidy", {"src/a.h": file("a", "#if 0", "#include <map>", "#endif")})
    edit(top, HOSTILE, {"src/a.h": file("a", "#include <map>")})
    edit(top, "Delete a file", {"src/gone.h": None})
    git(top, "switch", "--quiet", "side")
    edit(
        top,
        "On the side",
        {"src/c.h": file("c", "#include <regex>", "#include <list>", "#include <deque>")},
    )
    git(top, "switch", "--quiet", "main")
    git(top, "merge", "--quiet", "--no-commit", "side")
    edit(
        top, "Merge, with an edit", {main: file("m", '#include "new/b2.h"', a, "#include <tuple>")}
    )
    guarded = (
        "#include <regex>",
        "#ifdef NEVER_SET",
        "#include <list>",
        "#endif",
        "#include <deque>",
    )
    edit(top, "Guard list", {"src/c2.h": file("c", *guarded)}, "v2")
    edit(top, "Later", {"src/still.h": file("s", "#include <stack>")}, "v3")
    git(top, "remote", "add", "origin", "https://me:s3cret@github.com/some/lib.git")
    return top


EXPECTED = {
    "src/main.cpp +src/new/b2.h": "Use b",
    "src/main.cpp +tuple": "Merge, with an edit",
    "src/a.h -set": "Hide both",
    "src/a.h +map": HOSTILE,
    "src/gone.h -array": "Delete a file",
    "src/c2.h +regex": "On the side",
    "src/c2.h -list": "Guard list",
    "src/still.h +stack": "Later",
}


@pytest.fixture(scope="module")
def traced(repository, tmp_path_factory):
    return read(tmp_path_factory.mktemp("home"), repository)


@pytest.fixture
def remote(repository):
    """git's own server, which gives commits and files apart, as the usual hosts do."""
    port = free_port()
    options = (
        "--listen=127.0.0.1",
        f"--port={port}",
        "--export-all",
        f"--base-path={repository.parent}",
    )
    daemon = git(repository, "--exec-path").strip() + "/git-daemon"
    git(repository, "config", "uploadpack.allowFilter", "true")

    def is_up():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([daemon, *options], stderr=subprocess.DEVNULL) as server:
        wait_for(is_up)
        yield f"git://127.0.0.1:{port}/lib"
        server.terminate()


def test_the_commit_is_the_one_that_made_the_change(traced):
    assert subjects(traced) == EXPECTED
    assert dict(query(traced, "select path, commits from churn where release = 'v2'")) == {
        "src/a.h": 4,
        "src/c2.h": 3,
        "src/gone.h": 1,
        "src/main.cpp": 3,
        "src/new/b2.h": 1,
        "src/still.h": 0,
    }


def test_a_remote_gives_the_same_one_release_at_a_time(remote, traced, home):
    for tags in ("v1", "v3", "v2"):
        read(home, remote, tags=tags)
    assert dump(home) == dump(traced)


def test_diff_and_why_show_it_with_a_link(traced, repository):
    commit = git(repository, "rev-parse", ":/Use b").strip()
    url = f"https://github.com/some/lib/commit/{commit}"
    for question in (("diff", "v1", "v3"), ("diff", "v3", "v1"), ("why", "main.cpp", "b2.h")):
        out = doxtrend(traced, *question).out
        assert f"{commit[:10]} Use b" in out and url in out and "\x1b" not in out
    markdown = doxtrend(traced, "diff", "v1", "v2", "--format", "markdown").out
    assert f"[`{commit[:10]}`]({url}) Use b" in markdown
    assert "<b>" not in markdown and "[y]" not in markdown
    assert commit in doxtrend(traced, "diff", "v1", "v2", "--format", "csv").out
    assert not any(b"s3cret" in path.read_bytes() for path in traced.rglob("*") if path.is_file())


def test_commits_outlive_their_source_and_follow_the_releases(repository, tmp_path, home):
    read(home, shutil.copytree(repository, tmp_path / "lib"))
    assert not build(home).was_needed
    assert doxtrend(home, "forget", "--release", "v2").status == 0
    assert "commits_unknown" in codes(home)
    assert build(home).was_needed and subjects(home) == EXPECTED
    for folder in (tmp_path / "lib", home / "cache", home / "mirrors", home / "builds"):
        shutil.rmtree(folder)
    build(home)
    assert subjects(home) == EXPECTED


def test_a_subfolder_and_a_stripped_prefix(repository, tmp_path):
    wanted = {change.replace("src/", ""): subject for change, subject in EXPECTED.items()}
    assert subjects(read(tmp_path / "one", repository, tags="v*", subfolder="src")) == wanted
    configure(tmp_path / "two", "[projects.p]\nstrip_prefix = 'src'")
    assert subjects(read(tmp_path / "two", repository)) == wanted


def test_a_shallow_clone_has_none_until_it_is_whole(repository, tmp_path, home):
    git(tmp_path, "clone", "--quiet", "--depth=1", repository.as_uri(), "lib")
    git(tmp_path / "lib", "fetch", "--quiet", "--depth=1", "--tags")
    read(home, tmp_path / "lib")
    assert set(subjects(home).values()) == set(column(home, "select commits from churn")) == {None}
    assert (
        "since v1 are unknown: the repository is a shallow clone"
        in doxtrend(home, "diff", "v1", "v2").err
    )
    assert not build(home).was_needed
    git(tmp_path / "lib", "fetch", "--quiet", "--unshallow")
    build(home)
    assert subjects(home) == EXPECTED and "commits_unknown" not in codes(home)


def test_unrelated_releases_have_none(tmp_path, home):
    edit(tmp_path / "lib", "One", {"a.cpp": file("a")}, "v1")
    git(tmp_path / "lib", "checkout", "--quiet", "--orphan", "anew")
    edit(tmp_path / "lib", "Two", {"a.cpp": file("a", "#include <map>")}, "v2")
    assert subjects(read(home, tmp_path / "lib")) == {"a.cpp +map": None}
    assert "share no history" in doxtrend(home, "why", "a.cpp", "map").err


def test_a_fault_in_the_commits_takes_nothing_else(repository, home, monkeypatch):
    configure(home, "jobs = 1")  # The planted fault would not reach a worker.
    with monkeypatch.context() as patch:
        patch.setattr(Repository, "changes", lambda *_: 1 / 0)
        assert subjects(read(home, repository)) == dict.fromkeys(EXPECTED)
        assert "ZeroDivisionError" in doxtrend(home, "diff", "v1", "v2").err
    build(home)
    assert subjects(home) == EXPECTED


@pytest.mark.parametrize("seed", range(2))
def test_generated_branches(tmp_path, home, seed):
    """Each include has a line of its own, and one branch that may change it."""
    chance, top = random.Random(seed), tmp_path / "lib"
    lines = {name: [f"int {name}{n};" for n in range(40)] for name in "abc"}
    edit(top, "Start", {f"{name}.cpp": "\n".join(own) for name, own in lines.items()}, "v1")
    last = {}
    for turn in range(3):
        git(top, "branch", f"side{turn}")
        for branch, places in ((f"side{turn}", (5, 25)), ("main", (15, 35))):
            git(top, "switch", "--quiet", branch)
            for step in range(5):
                name, place = chance.choice("abc"), chance.choice(places)
                (path,) = top.rglob(f"{name}*.cpp")
                own, subject = path.read_text().split("\n"), f"{branch} {turn} {step}"
                is_added = not own[place].startswith("#")
                own[place] = f"#include <e{place}.h>" if is_added else lines[name][place]
                last[name, f"e{place}.h"] = subject if is_added else None
                edit(top, subject, {path.name: "\n".join(own)})
        path = chance.choice(sorted(top.glob("*.cpp")))
        git(top, "mv", path.name, f"{path.name[0]}{turn}.cpp")
        edit(top, "Rename")
        git(top, "merge", "--quiet", "--no-edit", f"side{turn}")
    git(top, "tag", "v2")
    sql = "select includer[1], included, commit_subject from external_changes"
    assert set(query(read(home, top), sql)) == {(*key, s) for key, s in last.items() if s}


@pytest.mark.parametrize("is_remote", [False, True])
def test_ref_takes_any_revision(repository, remote, home, is_remote):
    source = remote if is_remote else repository
    short = git(repository, "rev-parse", "--short", "v2~3").strip()
    for ref in ("v2~5", "v2", "v2^", "HEAD~1", short):
        read(home, source, ref=ref)
    assert releases(home)[:3] == ["v2~5", "v2^", "v2"] and len(releases(home)) == 5
    for name, commit in query(home, "select release, commit from releases"):
        assert commit == git(repository, "rev-parse", name).strip()
    refused = doxtrend(home, "run", source, "--from-source", "--ref", "v2~500")
    assert refused.status and "has no revision v2~500" in refused.err


@pytest.mark.parametrize(
    ("address", "page"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/commit/"),
        ("ssh://git@GitLab.com:22/a/b/c", "https://gitlab.com/a/b/c/-/commit/"),
        ("https://u:p@bitbucket.org/a/b)/?token=1", "https://bitbucket.org/a/b%29/commits/"),
        ("https://github.com.example.org/a/b", None),
        ("/srv/github.com/a/b", None),
    ],
)
def test_only_a_known_host_gets_a_link(address, page):
    assert commit_page(address) == page


@pytest.mark.parametrize(
    "variable", ["GIT_LITERAL_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_GLOB_PATHSPECS"]
)
def test_gits_variables_change_no_commit(tmp_path, repository, monkeypatch, variable):
    usual = subjects(read(tmp_path / "usual", repository))
    monkeypatch.setenv(variable, "1")
    assert subjects(read(tmp_path / "home", repository)) == usual
