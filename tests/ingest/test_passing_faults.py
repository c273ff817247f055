"""A fault that passes leaves no lasting damage: in a restore, a calibration or a download."""

import errno
import gzip
import os
import shutil
import threading
from contextlib import contextmanager
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import count

import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.cli.commands import restore as restore_command
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.ingest.fetching import http
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.releases import Store
from tests.support.documenting import documented
from tests.support.harness import (
    build,
    build_history,
    codes,
    column,
    doxtrend,
    dump,
    program,
    project_of,
    releases,
    write_files,
)

KEY = ReleaseKey("p", "1")
CODE = {"main.c": '#include "a.h"\nint m;\n', "a.h": "#include <stdio.h>\nint a;\n"}


class Killed(BaseException):
    pass


@pytest.fixture
def replaced(tmp_path):
    """Release 1 had one file, and now has two."""
    build_history(tmp_path, project_of(a_h=""))
    return build_history(tmp_path, project_of(a_h="", b_h=""))


def files_in(home):
    return column(home, "select files from release_summary")[0]


def restore(home):
    store = Store(Home(home))
    stored = store.restore(KEY, store.inventory().stored[KEY])
    store.prune(store.inventory())
    return stored.rows["files"]


def test_a_restore_that_is_killed_anywhere_loses_neither_version(replaced, tmp_path, monkeypatch):
    for fatal in count(1):
        home, steps = shutil.copytree(replaced, tmp_path / str(fatal), symlinks=True), count(1)

        def dying(step, steps=steps, fatal=fatal):
            def die_or_go_on(*arguments, **options):
                if next(steps) >= fatal:
                    raise Killed
                return step(*arguments, **options)

            return die_or_go_on

        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink", "rmdir"):
                patch.setattr(os, name, dying(getattr(os, name)))
            try:
                restore(home)
                break
            except Killed:
                pass
        assert {restore(home), restore(home)} == {1, 2}
    assert fatal > 10


def test_a_restore_on_a_full_disk_is_finished_by_the_next(replaced, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(restore_command, "refresh_home", full)
        result = doxtrend(replaced, "restore", "--release", "1")
    assert result.status == 1 and "Give the command again" in result.err
    for files in (1, 2):
        assert doxtrend(replaced, "restore", "--release", "1").status == 0
        assert files_in(replaced) == files


@pytest.mark.parametrize(
    "death", ["kill -9 $$", "exit 1", "exit 0", "echo '<stdin>:1:1: error' >&2; exit 1"]
)
def test_a_compiler_that_dies_midway_changes_nothing(tmp_path, death):
    home = build_history(tmp_path, {"a.cpp": "#include <vector>\n"})
    tables, calls = dump(home), tmp_path / "calls"
    script = f'echo >> {calls}\nif [ $(wc -l < {calls}) -gt 8 ]; then {death}; fi\nexec {program("g++")} "$@"'
    write_files(tmp_path, {"cxx": script})
    result = doxtrend(home, "calibrate", "--compiler", f"sh {tmp_path}/cxx")
    assert result.status == 1 and "The compiler failed" in result.err
    assert dump(home) == tables and not (home / "store" / "profiles").exists()


def test_reset_brings_the_shipped_profile_back(tmp_path):
    home = build_history(tmp_path, {"a.cpp": "#include <vector>\n"})
    tables = dump(home)
    write_files(home, {"store/profiles/p.json": '{"compiler": "none", "languages": {}}'})
    build(home)
    assert dump(home) != tables
    assert doxtrend(home, "calibrate", "--reset").status == 0 and dump(home) == tables


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build(folder / "home", documented(folder, CODE))
    return folder / "docs", dump(folder / "home")


@contextmanager
def serving(root, answers):
    """`answers` has a status, headers and body for some endings of a path, and may change."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            ending = next(filter(self.path.endswith, answers), None)
            if ending is None:
                return super().do_GET()
            status, headers, body = answers[ending]
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), lambda *given: Handler(*given, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def quick_and_direct(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(http, "_BACK_OFF_SECONDS", 0)


def cut_gzip(page):
    packed = gzip.compress(page)[:-200]
    return 200, {"Content-Encoding": "gzip", "Content-Length": str(len(packed))}, packed


FAULTS = {
    "cut without a length": lambda page: (200, {}, page[:-700]),
    "cut gzip": cut_gzip,
    "not found": lambda page: (404, {}, b""),
}


@pytest.mark.parametrize(
    ("name", "fault"),
    [(n, f) for n in ("a_8h_source.html", "main_8c.html", "files.html") for f in FAULTS][:-1],
)
def test_a_page_that_does_not_arrive_fails_its_release_until_it_does(site, home, name, fault):
    answers = {name: FAULTS[fault]((site[0] / "1.0/html" / name).read_bytes())}
    with serving(site[0], answers) as address:
        run = build(home, f"{address}/1.0/")
        assert (run.errors or run.plan.troubles) and releases(home) == []
        answers.clear()
        build(home)
    assert dump(home) == site[1]


def test_a_dead_link_can_be_forced_and_is_still_looked_for(site, home):
    answers = {"a_8h_source.html": (404, {}, b"")}
    with serving(site[0], answers) as address:
        assert "--force" in build(home, f"{address}/1.0/").errors[0][1].message
        build(home, force=True)
        assert build(home).errors == [] and "damaged_file" in codes(home)
        answers.clear()
        build(home)
    assert dump(home) == site[1]


def test_whole_pages_need_no_length(site, home):
    pages = {path.name: path.read_bytes() for path in site[0].glob("1.0/html/*.html")}
    answers = {f"/html/{name}": (200, {}, page) for name, page in pages.items()}
    answers["/html/a_8h.html"] = (
        200,
        {"Content-Encoding": "gzip"},
        gzip.compress(pages["a_8h.html"]),
    )
    with serving(site[0], answers) as address:
        build(home, f"{address}/1.0/")
    assert dump(home) == site[1]


def test_an_archive_without_validators_is_compared_by_its_bytes(tmp_path, home):
    def archive(*names):
        folder = write_site(tmp_path / "site", project_of(**dict.fromkeys(names, "")))
        shutil.make_archive(tmp_path / "made", "gztar", folder)
        return (tmp_path / "made.tar.gz").read_bytes()

    whole = archive("a_h")
    answers = {"/1.0.tar.gz": (200, {}, whole[:-100])}
    with serving(tmp_path, answers) as address:
        assert build(home, f"{address}/1.0.tar.gz").errors
        answers["/1.0.tar.gz"] = 200, {}, whole
        assert build(home).new and not build(home).was_needed
        answers["/1.0.tar.gz"] = 200, {}, archive("a_h", "b_h")
        assert build(home).replaced and files_in(home) == 2
