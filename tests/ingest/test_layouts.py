"""Every release is found, wherever it is, and put in order."""

import shutil
import subprocess

import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.config.versions import in_order, is_version
from tests.support.harness import build, doxtrend, program, project_of, query, releases, write_files
from tests.support.repository import commit, git

FILES = project_of(main_c="a.h", a_h="")


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize(
    ("folders", "found"),
    [
        (["docs/1.0.0", "docs/2.4.0/html"], ["1.0.0", "2.4.0"]),
        (["", "docs/1.0.0", "docs/2.4.0"], ["1.0.0", "2.4.0", "site"]),
        (["", "v1.0"], ["v1.0", "site"]),
        (["gh-pages/1.0", "gh-pages/1.2", "gh-pages/latest"], ["1.0", "1.2"]),
        (["2.0", "older/1.0", "v3/3.0", "v3/3.1"], ["1.0", "2.0", "3.0", "3.1"]),
        (["", "third_party/zlib-1.2.11"], ["site"]),
    ],
)
def test_version_folders(tmp_path, home, folders, found, is_packed):
    for folder in folders:
        write_site(tmp_path / "site" / folder, FILES)
    source = tmp_path / "site"
    build(home, shutil.make_archive(source, "zip", source) if is_packed else source)
    assert releases(home) == found
    assert query(home, "select distinct files from release_summary") == [(2,)]


def test_several_products_in_one_folder_are_refused(tmp_path, home):
    for name in ("a/1.0", "b/1.0"):
        write_site(tmp_path / "all" / name, FILES)
    assert "several sets of releases" in doxtrend(home, "run", tmp_path / "all").err


@pytest.mark.parametrize(
    "name", ["1.4.bak", "1.4-old", "1.4 (1)", "1.4~", "fix-42", "9f86d08", "backup-2024-01-01"]
)
def test_a_copy_or_a_branch_is_no_version(name):
    assert not is_version(name)


@pytest.mark.parametrize(
    "names",
    [
        "1.4.bak 1.2-ea 1.2-cr1 1.2 2.0b 2.0-M1 2.0-rc1 2.0 2.0-p1",
        "1.0.0 1.0.0a 1.0.0b 1.0.0c 1.1.1 1.1.1a",
        "llvm-9 llvm-17 20240101",
    ],
)
def test_order(names):
    assert in_order(sorted(names.split()), ProjectSettings()) == names.split()


def test_what_looks_like_a_release_is_read_or_noted(tmp_path, home):
    docs = tmp_path / "docs"
    for name in ("1.0", "redesign-2"):
        write_site(docs / name, FILES)
    shutil.make_archive(docs / "1.1", "tar", docs / "1.0")
    subprocess.run([program("zstd"), "-q", "--rm", docs / "1.1.tar"], check=True)
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    write_files(docs, {"1.2.7z": "7z", "1.3.zip": pointer, "1.4/README": ""})
    (docs / "1.5").symlink_to("1.5")
    run = build(home, docs)
    assert releases(home) == ["1.0", "1.1"]
    assert "Git LFS pointer" in run.errors[0][1].message
    assert sorted(note.split()[2] for note in run.plan.notes) == [
        "1.2.7z:",
        "1.4:",
        "1.5:",
        "redesign-2:",
    ]


def test_a_submodule_is_noted(tmp_path, home):
    write_site(tmp_path / "pages" / "1.0", FILES)
    commit(write_site(tmp_path / "pages" / "2.0", FILES))
    commit(tmp_path / "pages", "gh-pages")
    assert "2.0: it is a submodule" in build(home, tmp_path / "pages", ref="gh-pages").plan.notes[0]


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_shallow_clone_with_the_branch_only_at_its_remote(tmp_path, home, object_format):
    origin = tmp_path / "origin"
    origin.mkdir()
    git(origin, "init", "--quiet", "--initial-branch=main", f"--object-format={object_format}")
    commit(origin)
    git(origin, "switch", "--quiet", "--create", "gh-pages")
    write_site(origin / "1.0", FILES)
    commit(origin)
    git(
        tmp_path,
        "clone",
        "-q",
        "--depth=1",
        "--no-single-branch",
        "-b",
        "main",
        origin.as_uri(),
        "clone",
    )
    build(home, tmp_path / "clone", ref="gh-pages")
    for name in ("1.1", "1.2"):
        write_site(origin / name, FILES)
        commit(origin)
    git(tmp_path / "clone", "fetch", "--quiet", "--depth=1")
    build(home)
    assert releases(home) == ["1.0", "1.1", "1.2"]
