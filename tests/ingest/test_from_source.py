"""Releases that are source code: tags, checkouts and archives."""

import json
import os
import shutil
import subprocess
import tempfile

import pytest

from sample.regenerate import check_out
from tests.support.harness import (
    build,
    codes,
    column,
    configure,
    doxtrend,
    edges,
    query,
    releases,
    write_files,
)
from tests.support.repository import commit, git

CODE = {
    "include/lib/api.hpp": '#pragma once\n#include <lib/version.hpp>\n#ifdef __cplusplus\n#include "cpp.hpp"\n#endif\n',
    "include/lib/cpp.hpp": "struct Api { int size = 1'000; };\n",
    "src/a.cpp": '#include <lib/api.hpp>\n#ifdef FAST\n#include "fast.inc"\n#endif\nint a;\n',
    "src/b.cpp": '#include "lib/api.hpp"\n#if __has_include(<windows.h>)\n#include "win.h"\n#endif\n',
    "src/fast.inc": "int fast;\n",
    "src/win.h": "int win;\n",
}
API = "include/lib/api.hpp"
EDGES = {("src/a.cpp", API), ("src/b.cpp", API), (API, "include/lib/cpp.hpp")}


def test_tags_give_what_the_published_output_gives(tmp_path, home, sample):
    repository = tmp_path / "kestrel"

    def tag(release):
        shutil.rmtree(repository / "include", ignore_errors=True)
        check_out(release, tmp_path / release)
        shutil.copytree(
            tmp_path / release, repository, dirs_exist_ok=True, ignore=lambda *_: [".git"]
        )
        commit(repository)
        git(repository, "tag", release)

    for release in ("1.1", "1.2", "1.3"):
        tag(release)
    line = ("run", repository, "--from-source", "--tags", "1.*", "--last", 2)
    assert doxtrend(home, *line).status == 0
    tag("1.4")
    assert [key.release for key in build(home).new] == ["1.4"]
    # Only code from git has commits.
    sql = "select * exclude commit_bytes from release_summary where release >= '1.3' order by all"
    assert query(home, sql) == query(sample, sql) and releases(home) == ["1.2", "1.3", "1.4"]
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repository, text=True).strip()
    dated = "select commit, released_at is not null from releases where release = '1.4'"
    assert query(home, dated) == [(head, True)]


def test_a_checkout_stays_untouched_and_none_of_it_runs(tmp_path, home, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(write_files(tmp_path / "tmp", {".keep": ""})))
    harm = f"INPUT_FILTER = touch {tmp_path}/ran"
    extra = {"Doxyfile": harm, ".gitignore": "out/\n", "out/made.cpp": "int made;\n"}
    commit(write_files(tmp_path / "lib", CODE | extra))
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "lib").rglob("*")}
    source = "{location = '../lib', from_source = true}"
    configure(home, f"[projects.p]\nsources = {source}")
    build(home)
    assert not (tmp_path / "ran").exists()
    assert edges(home) == EDGES and "out/made.cpp" not in column(home, "select path from files")
    assert column(home, "select is_exact from release_summary") == [True]
    assert query(home, "select code, path from diagnostics") == [
        ("generated_include", "lib/version.hpp")
    ]
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "lib").rglob("*")} == before
    assert not (tmp_path / "ran").exists() and os.listdir(tmp_path / "tmp") == [".keep"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("setting", "meant"),
    [("", "core/common.h"), ("include_paths = ['cli', 'core', 'util']", "cli/common.h")],
)
def test_the_include_path_tells_namesakes_apart(tmp_path, home, setting, meant):
    headers = "core/common.h core/a.h cli/common.h cli/b.h util/os.h util/win/os.h util/c.h"
    files = {path: f"int x{n};\n" for n, path in enumerate(headers.split())}
    files["core/net/http.c"] = '#include "common.h"\n#include "os.h"\n'
    files["tests/all.c"] = '#include "a.h"\n#include "b.h"\n#include "c.h"\n'
    write_files(tmp_path / "code", files)
    source = "{location = '../code', release = '1', from_source = true}"
    configure(home, f"[projects.p]\nsources = {source}\n{setting}")
    build(home)
    assert {b for a, b in edges(home) if a == "core/net/http.c"} == {meant, "util/os.h"}
    assert codes(home) == set()


def test_compile_commands_give_macros_units_and_generated_headers(tmp_path, home):
    code = write_files(tmp_path / "lib", CODE)
    out = write_files(tmp_path / "out", {"made/lib/version.hpp": "int version;\n"})
    command = {"directory": str(out), "file": "../lib/src/a.cpp"}
    command["command"] = f"c++ -DFAST -I {code}/include -Imade -c ../lib/src/a.cpp"
    write_files(out, {"compile_commands.json": json.dumps([command])})
    build(home, code, from_source=True, compile_commands=str(out / "compile_commands.json"))
    assert edges(home) == EDGES | {
        ("src/a.cpp", "src/fast.inc"),
        (API, "generated/made/lib/version.hpp"),
    }
    assert column(home, "select path from files where is_unit") == ["src/a.cpp"]
    assert codes(home) == set()


def test_a_release_that_takes_too_long_fails_alone(tmp_path, home):
    doubling = "".join(f"#define M{n} (M{n - 1}+M{n - 1})\n" for n in range(1, 14))
    slow = doubling + "".join(f"#if M13 + {n}\n#endif\n" for n in range(20_000))
    for name, extra in (("1.0", {"skipped/slow.h": slow}), ("1.1", {"slow.h": slow})):
        code = write_files(tmp_path / name / f"lib-{name}", CODE | extra)
        shutil.make_archive(tmp_path / "archives" / f"lib-{name}", "gztar", code.parent)
    source = "{location = '../archives', from_source = true}"
    configure(
        home, f"[projects.p]\nsources = {source}\ndoxygen_timeout_seconds = 5\nexclude = 'skipped/'"
    )
    assert "did not end within 5 s" in build(home).errors[0][1].message
    assert (releases(home), edges(home)) == (["lib-1.0"], EDGES)


def test_it_needs_no_other_program(tmp_path, home, monkeypatch):
    code = write_files(tmp_path / "lib", CODE)
    assert "add --from-source" in doxtrend(home, "run", code).err
    monkeypatch.setenv("PATH", str(tmp_path))
    build(home, code, from_source=True, release="1")
    assert edges(home) == EDGES


def test_git_fetches_only_what_is_read(tmp_path, home):
    repository = write_files(tmp_path / "lib", CODE | {"logo.png": os.urandom(2**20)})
    commit(repository)
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(repository, "tag", "v1.0")
    build(home, repository.as_uri(), from_source=True)
    assert edges(home) == EDGES
    assert sum(path.stat().st_size for path in (home / "mirrors").rglob("*")) < 2**19
