"""Published sites and object stores, on real servers on loopback."""

import json
import os
import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import fsspec
import pytest

from doxtrend.pipeline.ingest.fetching import web_site
from tests.support.documenting import documented
from tests.support.harness import build, configure, doxtrend, dump, releases, write_files
from tests.support.servers import nginx, s3_server

CODE = {"main.c": '#include "a.h"\nint m;\n', "a.h": "#include <stdio.h>\nint a;\n"}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Two releases, and the tables that their folder gives."""
    folder = tmp_path_factory.mktemp("published")
    documented(folder, CODE, GENERATE_XML="YES")
    documented(folder, CODE | {"b.h": '#include "a.h"\n'}, "NEW", "1.1", CREATE_SUBDIRS="YES")
    build(folder / "home", folder / "docs")
    return folder / "docs", dump(folder / "home")


@pytest.fixture
def root(published, tmp_path):
    return shutil.copytree(published[0], tmp_path / "www" / "docs").parent


@pytest.mark.parametrize(
    "index",
    [
        {},
        {
            "index.html": '<a href="1.0/html/index.html">a</a><a href="/docs/1.1/">b</a><a href="../x/2.0/">'
        },
        {
            "index.html": "<p>Ours",
            "versions.json": json.dumps([{"version": "1.0"}, {"url": "1.1/"}]),
        },
    ],
    ids=["listing", "links", "versions.json"],
)
def test_a_url_gives_the_tables_of_its_folder(published, root, home, index):
    write_files(root / "docs", index)
    with nginx(root) as (address, requests):
        build(home, f"{address}/docs/")
        asked = [path for _, path in requests()]
        assert dump(home) == published[1]
        assert all(path.startswith("/docs/") for path in asked)
        assert not [
            path for path in asked if path.endswith((".css", ".js", ".png", "globals.html"))
        ]
        assert not build(home).was_needed
        again = requests()
    assert [path for status, path in again if status == "200" and path != "/docs/"] == []
    of_releases = [status for status, path in again if path.startswith("/docs/1.")]
    # One for each list of files: 1.0 has HTML and XML, and 1.1 has HTML.
    assert of_releases == ["304"] * 3 and len(again) <= 12


def test_one_site_and_an_archive(published, root, tmp_path):
    shutil.make_archive(root / "engine-1.1", "gztar", root / "docs" / "1.1")
    with nginx(root) as (address, _):
        for name, path in (
            ("1.1", "docs/1.1/html/index.html"),
            ("engine-1.1", "engine-1.1.tar.gz"),
        ):
            build(tmp_path / name, f"{address}/{path}")
            assert releases(tmp_path / name) == [name]
            assert len(dump(tmp_path / name)["files"]) == 3
            assert not build(tmp_path / name).was_needed


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("return 200 '<html><title>Gone</title><body>Sorry</body></html>';", "another page"),
        ("return 503;", "the status 503"),
        ("return 302 /elsewhere/;", "outside the source"),
    ],
)
def test_a_bad_answer_is_never_stored(root, home, rule, message):
    with nginx(root, f"location ~ 1.1/.*main_8c_source {{ {rule} }}") as (address, requests):
        ((_, error),) = build(home, f"{address}/docs/").errors
        assert not [path for _, path in requests() if "elsewhere" in path]
    assert message in error.message and releases(home) == ["1.0"]


def test_a_cut_answer_and_retry_after_are_tried_again(published, root, home):
    troubled = set()

    class Flaky(SimpleHTTPRequestHandler):
        def do_GET(self):
            if "main_8c" not in self.path or self.path in troubled:
                return super().do_GET()
            troubled.add(self.path)
            self.send_response(200 if "source" in self.path else 429)
            self.send_header("Retry-After", "1")
            self.send_header("Content-Length", "5000")
            self.end_headers()
            self.wfile.write(b"<html>")
            return None

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), lambda *given: Flaky(*given, directory=root)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            build(home, f"http://127.0.0.1:{server.server_port}/docs")
        finally:
            server.shutdown()
    assert troubled and dump(home) == published[1]


def test_credentials_stay_in_the_settings(root, home):
    (root.parent / "users").write_text("ci:{PLAIN}s3cret\n")
    with nginx(root, f"auth_basic docs; auth_basic_user_file {root.parent}/users;") as (address, _):
        url = address.replace("//", "//ci:s3cret@") + "/docs/"
        results = [doxtrend(home, "run", url, "--project", "p")]
        configure(home, f"[projects.p]\nsources = '{url.replace('s3cret', 's3cret-old')}'")
        results += [doxtrend(home, "run"), doxtrend(home, "status")]
    assert [result.status for result in results] == [0, 1, 0] and "401" in results[1].err
    assert "s3cret" not in repr(results)
    holders = [p.name for p in home.rglob("*") if p.is_file() and b"s3cret" in p.read_bytes()]
    assert holders == ["doxtrend.toml"]


def test_a_download_past_the_limit_is_refused(root, home, monkeypatch):
    monkeypatch.setattr(web_site, "MAX_DOWNLOAD_BYTES", 100)
    shutil.make_archive(root / "2.0", "zip", root / "docs" / "1.1")
    with nginx(root) as (address, _):
        assert "past the limit" in build(home, f"{address}/2.0.zip").errors[0][1].message


def test_s3(published, tmp_path, home, monkeypatch):
    environment = {"ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b", "EC2_METADATA_DISABLED": "true"}
    for name, value in environment.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    with s3_server(tmp_path) as address:
        monkeypatch.setenv("AWS_ENDPOINT_URL", address)
        store = fsspec.filesystem("s3")
        store.mkdir("bucket")
        store.put(str(published[0] / "1.0"), "bucket/docs/1.0", recursive=True)
        store.put(
            shutil.make_archive(tmp_path / "1.1", "zip", published[0] / "1.1"),
            "bucket/docs/1.1.zip",
        )
        build(home, "s3://bucket/docs/")
        assert dump(home) == published[1]
        assert not build(home).was_needed
        assert "does not exist" in doxtrend(home, "run", "s3://bucket/nothing/").err
        assert doxtrend(home, "export", "s3://bucket/lake").status == 0
        doxtrend(home, "forget", "--release", "1.0")
        assert doxtrend(home, "export", "s3://bucket/lake").status == 0
        store.invalidate_cache()
        assert store.find("bucket/lake/files") == ["bucket/lake/files/p/1.1.parquet"]


def test_an_archive_behind_a_redirect_to_another_host(root, home):
    shutil.make_archive(root / "blob", "gztar", root / "docs" / "1.1")
    (root.parent / "front" / "www").mkdir(parents=True)
    signed = "if ($http_authorization) { return 400; } if ($arg_sig != 1) { return 403; }"
    with nginx(root, f"location /a1b2 {{ {signed} try_files /blob.tar.gz =404; }}") as (store, _):
        rule = f"location /1.1.tar.gz {{ return 302 {store}/a1b2?sig=1; }}"
        with nginx(root.parent / "front" / "www", rule) as (address, _):
            build(home, f"{address.replace('//', '//ci:s3cret@')}/1.1.tar.gz")
            assert releases(home) == ["1.1"] and not build(home).was_needed


@pytest.mark.parametrize(
    "rule",
    [
        "location = / { return 302 /en/latest/; }",
        "location ~ ^/([^/]*)$ { return 302 /en/latest/$1; }",
    ],
)
def test_a_root_that_redirects_to_the_site(root, home, rule):
    (root / "en").mkdir()
    (root / "docs" / "1.1" / "html").rename(root / "en" / "latest")
    with nginx(root, rule) as (address, _):
        build(home, f"{address}/", release="1.1")
    assert len(dump(home)["files"]) == 3


def test_a_redeploy_replaces_only_what_differs(published, root, home):
    def deploy(time):
        for path in root.rglob("*"):
            os.utime(path, (time, time))
        return build(home)

    with nginx(root) as (address, _):
        build(home, f"{address}/docs/")
        assert deploy(1e9).replaced == [] and not build(home).was_needed
        (page,) = root.glob("docs/1.1/**/main_8c_source.html")
        page.write_text(page.read_text().replace("int</span>", "long</span>"))
        assert [key.release for key in deploy(2e9).replaced] == ["1.1"]
