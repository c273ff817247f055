"""Folders and archives: what is found in them, and what is refused."""

import io
import os
import shutil
import tarfile
import zipfile

import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.config.versions import is_version, version_key
from doxtrend.pipeline.model import limits
from tests.support.harness import (
    build,
    codes,
    column,
    configure,
    doxtrend,
    edges,
    project_of,
    query,
    releases,
)

FILES = project_of(main_c="a.h", a_h="b.h", b_h="")
EDGES = {("main.c", "a.h"), ("a.h", "b.h")}


def failure(home):
    return column(home, "select message from diagnostics where code = 'release_failed'")[0]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize("nesting", ["", "html", "lib-1.0/docs/html"])
def test_archives(tmp_path, home, kind, nesting):
    write_site(tmp_path / "site" / nesting, FILES)
    archive = shutil.make_archive(tmp_path / "1.10", kind, tmp_path / "site")
    build(home, archive)
    assert (releases(home), edges(home)) == (["1.10"], EDGES)


def test_version_order():
    names = ["0.9", "v1.9", "1.10", "yajl-1.11", "2.0-beta2", "2.0-rc1", "2.0-rc10", "2.0", "22.05"]
    names += ["22.05.01", "22.08"]
    assert sorted(set(names), key=version_key) == names
    assert not any(map(is_version, ["latest", "main", "html", "pr-12", "1.x"]))


def test_aliases_are_skipped_unless_asked_for(tmp_path, home):
    for name in ("1.9", "1.10", "main"):
        write_site(tmp_path / "docs" / name, FILES)
    (tmp_path / "docs" / "2").symlink_to("1.10")
    notes = build(home, tmp_path / "docs").plan.notes
    assert releases(home) == ["1.9", "1.10"]
    assert [note.split(": ")[1] for note in notes] == ["skipped 2", "skipped main"]
    configure(
        home, '[projects.p]\nsources = "../docs"\nreleases = ["main", "1.1*"]\norder = "listed"'
    )
    build(home)
    assert releases(home) == ["main", "1.10"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing", "does not exist"),
        ("empty", "is empty"),
        ("photos", "no Doxygen output"),
        ("photos.zip", "no Doxygen output"),
        ("photos/index.html", "neither a folder nor"),
    ],
)
def test_bad_input_gets_one_message_and_is_not_recorded(tmp_path, home, name, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "index.html").write_text("<html>Holiday</html>")
    shutil.make_archive(tmp_path / "photos", "zip", tmp_path / "photos")
    result = doxtrend(home, "run", tmp_path / name)
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert message in result.err
    assert not home.exists()


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_a_cut_archive_fails_as_a_whole(tmp_path, home, kind):
    archive = shutil.make_archive(tmp_path / "1.0", kind, write_site(tmp_path / "site", FILES))
    os.truncate(archive, os.stat(archive).st_size // 3)  # noqa: PTH116
    build(home, archive)
    assert releases(home) == []
    assert "damaged or incomplete" in failure(home)


def test_members_and_links_cannot_escape(tmp_path, home):
    outside = write_site(tmp_path / "outside", project_of(secret_h="a.h")) / "secret_8h.html"
    site = write_site(tmp_path / "docs" / "1", FILES)
    with tarfile.open(tmp_path / "docs" / "2.tar", "w") as archive:
        archive.add(site, "html")
        archive.add(outside, "../html/secret_8h.html")
        (site / "secret_8h.html").symlink_to(outside)
        archive.add(site / "secret_8h.html", "html/secret_8h.html")
    before = set(tmp_path.rglob("*"))
    build(home, tmp_path / "docs")
    assert set(column(home, "select path from files")) == FILES.keys()
    assert column(home, "select release from diagnostics where code = 'unsafe_member'") == [
        "1",
        "2",
    ]
    assert {path for path in tmp_path.rglob("*") if not path.is_relative_to(home)} == before


def test_an_archive_that_expands_too_far_is_refused_unread(tmp_path, home):
    header = tarfile.TarInfo("a_8h.html")
    header.size = 2**40
    (tmp_path / "1.0.tar").write_bytes(header.tobuf())
    build(home, tmp_path / "1.0.tar")
    assert "expands past the limit" in failure(home)


def test_too_many_files_are_refused(tmp_path, home, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 5)
    write_site(tmp_path / "docs" / "1", FILES)
    with zipfile.ZipFile(tmp_path / "docs" / "2.zip", "w") as archive:
        for page in (tmp_path / "docs" / "1").iterdir():
            archive.write(page, page.name)
    build(home, tmp_path / "docs")
    messages = column(home, "select message from diagnostics")
    assert messages == ["Not read: it holds more files than the limit of 5."] * 2


def test_a_file_past_the_limit_is_skipped(tmp_path, home):
    os.truncate(write_site(tmp_path / "1.0", FILES) / "b_8h_source.html", limits.MAX_FILE_BYTES + 1)
    build(home, tmp_path / "1.0")
    assert edges(home) == EDGES
    assert "file_too_large" in codes(home)
    assert query(home, "select lines from files where path = 'b.h'") == [(None,)]


def test_file_names_that_are_not_utf8(tmp_path, home):
    site = write_site(tmp_path / "site", FILES)
    with tarfile.open(tmp_path / "1.0.tar", "w") as archive:
        archive.add(site, ".")
        archive.addfile(tarfile.TarInfo("gr\udcf6_8h.html"), io.BytesIO())
    build(home, tmp_path / "1.0.tar")
    assert edges(home) == EDGES
    assert "damaged_file" in codes(home)
