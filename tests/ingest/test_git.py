"""Git sources, on local repositories and a server on loopback."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks.sites import write_site
from tests.support.harness import build, column, configure, doxtrend, project_of, query
from tests.support.repository import commit, git

FILES = project_of(main_c="a.h", a_h="")


@pytest.fixture
def pages(tmp_path):
    repository = tmp_path / "lib"
    for name in ("1.0", "1.1", "latest"):
        write_site(repository / name, FILES)
    commit(repository, "gh-pages")
    return repository


def test_one_release_per_folder_of_a_branch(pages, home):
    write_site(pages / "9.9", FILES)  # Not committed.
    result = doxtrend(home, "run", pages, "--ref", "gh-pages")
    assert "lib: 2 new (1.0, 1.1)" in result.out
    assert "skipped latest" in result.err
    shutil.rmtree(pages / "1.0")
    commit(pages)
    assert [task.key.release for task in build(home).plan.tasks] == ["9.9"]
    assert column(home, "select release from releases") == ["1.0", "1.1", "9.9"]
    assert not list((home / "mirrors").rglob("*.html"))


def test_one_release_per_tag(tmp_path, home):
    for tag, extra in (("v1.9", {}), ("v1.10", project_of(b_h="")), ("nightly", {})):
        write_site(tmp_path / "lib" / "docs", FILES | extra)
        commit(tmp_path / "lib")
        git(tmp_path / "lib", "tag", "--annotate", "--message", tag, tag)
    build(home, (tmp_path / "lib").as_uri(), tags="v*", subfolder="docs/")
    assert query(home, "select release, files from release_summary") == [("v1.9", 2), ("v1.10", 3)]


def test_an_unreachable_remote_fails_its_project_alone(pages, tmp_path, home):
    build(home, pages.as_uri(), "remote")
    build(home, write_site(tmp_path / "local" / "1.0", FILES).parent, "local")
    shutil.rmtree(pages)
    write_site(tmp_path / "local" / "2.0", FILES)
    result = doxtrend(home, "run")
    assert result.status == 1
    assert "Error: remote: git cannot read" in result.err
    assert query(home, "select project, count(*) from releases group by all order by all") == [
        ("local", 2),
        ("remote", 2),
    ]
    assert "git cannot read" in doxtrend(home, "status").out


def test_a_missing_branch_is_named(pages, home):
    result = doxtrend(home, "run", pages, "--ref", "docs")
    assert result.status != 0
    assert "has no branch or tag docs" in result.err


@pytest.fixture
def server(pages, tmp_path):
    """Serves the repository as plain files, to the one user that it knows."""
    git(tmp_path, "clone", "--quiet", "--bare", pages, "lib.git")
    git(tmp_path / "lib.git", "update-server-info")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = tmp_path / self.path.partition("?")[0].lstrip("/")
            is_known = self.headers["Authorization"] == "Basic Y2k6czNjcmV0"
            self.send_response(401 if not is_known else 200 if path.is_file() else 404)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()
            if is_known and path.is_file():
                self.wfile.write(path.read_bytes())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever).start()
        yield f"127.0.0.1:{http.server_port}"
        http.shutdown()


def test_credentials_stay_in_the_settings(server, home, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    results = [doxtrend(home, "run", f"http://ci:s3cret@{server}/lib.git", "--ref", "gh-pages")]
    assert (home / "doxtrend.toml").stat().st_mode & 0o077 == 0
    configure(home, f"[projects.lib]\nsources = 'http://ci:s3cret-old@{server}/lib.git'")
    results += [doxtrend(home, "run"), doxtrend(home, "status")]
    assert [result.status for result in results] == [0, 1, 0]
    assert "s3cret" not in repr(results)
    holders = [p.name for p in home.rglob("*") if p.is_file() and b"s3cret" in p.read_bytes()]
    assert holders == ["doxtrend.toml"]


def test_a_plain_web_server_gives_each_new_release(server, pages, tmp_path, home, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    build(home, f"http://ci:s3cret@{server}/lib.git", ref="gh-pages")
    write_site(pages / "1.2", FILES)
    commit(pages)
    git(pages, "push", "--quiet", tmp_path / "lib.git", "gh-pages")
    git(tmp_path / "lib.git", "update-server-info")
    assert [key.release for key in build(home).new] == ["1.2"]
    (settings,) = home.glob("mirrors/*/config")
    assert "promisor" not in settings.read_text()


def test_git_never_prompts(server, home, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "ask").write_text(f"#!/bin/sh\ntouch '{tmp_path}/asked'\n")
    (tmp_path / "ask").chmod(0o700)
    monkeypatch.setenv("SSH_ASKPASS", str(tmp_path / "ask"))
    result = doxtrend(home, "run", f"http://{server}/lib.git")
    assert result.status == 1
    assert not (tmp_path / "asked").exists()


def test_a_tag_may_become_a_folder_of_tags_and_back(pages, home):
    for old, new in (
        (None, "release/1.3"),
        ("release/1.3", "release/1.3/final"),
        ("release/1.3/final", "release/1.3"),
    ):
        if old:
            git(pages, "tag", "--delete", old)
        commit(pages)
        git(pages, "tag", new)
        run = build(home, pages.as_uri(), tags="release/*", subfolder="1.0")
        assert run.errors == run.plan.troubles == []
    assert column(home, "select release from releases") == ["release-1.3", "release-1.3-final"]


def test_two_tags_of_one_name_get_a_note(pages, home):
    for tag in ("release/1.2", "release-1.2"):
        git(pages, "tag", tag)
    (note,) = build(home, pages, tags="release*", subfolder="1.0").plan.notes
    assert "skipped tag release-1.2: the tag release/1.2 gives the same name" in note


def test_a_partial_clone_gives_what_it_has_and_names_what_it_lacks(pages, tmp_path, home):
    git(pages, "config", "uploadpack.allowFilter", "true")
    git(pages, "tag", "v1")
    for name in ("1.0", "1.1", "latest"):
        write_site(pages / name, project_of(main_c="b.h", a_h="", b_h=""))
    commit(pages)
    git(pages, "tag", "v2")
    git(tmp_path, "clone", "--quiet", "--filter=blob:none", pages.as_uri(), "partial")
    ((key, error),) = build(home, tmp_path / "partial", tags="v*", subfolder="1.0").errors
    assert column(home, "select release from releases") == ["v2"]
    assert key.release == "v1" and "is a partial clone" in error.message
