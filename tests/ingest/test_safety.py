"""doxtrend deletes and overwrites only what it may, and never calls a failure a success."""

import errno
import os
import shutil
import signal
import subprocess

import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.ingest.fetching.local import LocalFolder
from tests.support.harness import (
    COMMAND,
    SAMPLE,
    build,
    build_history,
    code,
    column,
    configure,
    doxtrend,
    dump,
    finish,
    project_of,
    query,
    releases,
    start,
    write_files,
)

GOOD = {f"h{n}.h": code(f"h{n + 1}.h", name=f"h{n}_") for n in range(9)} | project_of(main_c="h0.h")
MORE = GOOD | project_of(extra_h="")


def files(home):
    return dict(query(home, "select release, files from release_summary"))


def test_a_working_folder_as_the_home_keeps_all_that_was_there(tmp_path, home):
    names = ["dagster/mine.py", "builds/debug/a.o", "cache/ccache/0/x", "mirrors/eu/list"]
    names += [
        "reports/coverage.html",
        "reports/.keep",
        "reports/p.html",
        "state/x",
        "sample/1.0.tar.xz",
    ]
    theirs = dict.fromkeys([*names, "store/receipts.txt", "cache/projects/notes.txt"], "theirs")
    write_files(home, theirs)
    assert doxtrend(home, "run", write_site(tmp_path / "1.0", GOOD), "--project", "p").status == 0
    assert doxtrend(home, "report", "--output", home / "reports" / "saved.html").status == 0
    assert doxtrend(home, "demo").status == doxtrend(home, "forget", "--project", "p").status == 0
    assert {name: (home / name).read_text() for name in theirs} == theirs
    assert (home / "reports" / "saved.html").exists()
    assert list((home / "dagster").iterdir()) == [home / "dagster" / "mine.py"]


def test_somebody_elses_warehouse_is_not_replaced(tmp_path, home):
    write_files(home, {"warehouse.duckdb": "theirs"})
    result = doxtrend(home, "run", write_site(tmp_path / "1.0", GOOD))
    assert result.status == 1 and "was not made by doxtrend" in result.err
    assert (home / "warehouse.duckdb").read_text() == "theirs"


def test_a_version_is_replaced_only_by_naming_it_and_a_branch_follows(tmp_path, home):
    for name in ("2.1", "main"):
        build(home, write_site(tmp_path / name / "html", GOOD), release=name)
        write_site(tmp_path / name / "html", MORE)
    assert "p@2.1 stays as it is" in build(home, force=True).plan.notes[0]
    assert files(home) == {"2.1": 10, "main": 11}
    assert doxtrend(home, "run", tmp_path / "2.1" / "html", "--release", "2.1").status == 0
    assert files(home) == {"2.1": 11, "main": 11}
    shutil.rmtree(tmp_path / "2.1")
    assert build(home).plan.troubles == []


@pytest.mark.parametrize("lost", ["[h][1-8]*", "h3_8h_source.html", "*_source.html"])
def test_a_poorer_copy_is_held_back(tmp_path, lost):
    home = build_history(tmp_path, GOOD)
    good = dump(home)
    for page in (tmp_path / "docs" / "1").glob(lost):
        page.unlink()
    assert "--force" in build(home).errors[0][1].message
    assert {**dump(home), "diagnostics": good["diagnostics"]} == good


def test_force_takes_a_poorer_copy_and_restore_undoes_that(tmp_path):
    home = build_history(tmp_path, GOOD)
    good = dump(home)
    assert "never replaced" in doxtrend(home, "restore", "--release", "1").err
    for page in (tmp_path / "docs" / "1").glob("h[1-8]*"):
        page.unlink()
    assert doxtrend(home, "run", "--force").status == 0
    assert files(home)["1"] < 5
    build(home, force=True)  # Reading the same again keeps what can be restored.
    assert doxtrend(home, "restore", "--project", "p", "--release", "1").status == 0
    assert not build(home).plan.tasks
    assert dump(home) == good


def test_an_earlier_source_does_not_stand_in_for_an_unmounted_one(tmp_path, home):
    write_site(tmp_path / "old" / "2.0", GOOD)
    write_site(tmp_path / "new" / "2.0", MORE)
    configure(home, "[projects.p]\nsources = ['../old', '../new']")
    build(home)
    (tmp_path / "new").rename(tmp_path / "away")
    result = doxtrend(home, "run")
    assert files(home) == {"2.0": 11}
    assert "Warning: p:" in result.err and "does not exist" in result.err
    assert "does not exist" in doxtrend(home, "status").out


def test_two_products_of_one_name_are_not_merged(tmp_path, home):
    build(home, write_site(tmp_path / "a" / "api" / "1.0", GOOD).parent, "api")
    result = doxtrend(home, "run", write_site(tmp_path / "b" / "api" / "1.0", MORE).parent)
    assert result.status == 2 and "--project" in result.err
    assert files(home) == {"1.0": 10}


def test_a_read_error_fails_the_release_and_it_is_tried_again(tmp_path, home, monkeypatch):
    read = LocalFolder.read

    def failing(folder, name):
        if name == "h3_8h_source.html":
            raise OSError(errno.EIO, os.strerror(errno.EIO), name)
        return read(folder, name)

    with monkeypatch.context() as patch:
        patch.setattr(LocalFolder, "read", failing)
        assert (
            "h3_8h_source.html"
            in build(home, write_site(tmp_path / "1", GOOD)).errors[0][1].message
        )
    assert releases(home) == []
    assert build(home).new == [("p", "1")]


def test_naming_one_release_of_a_folder_keeps_the_folder(tmp_path, home):
    for name in ("1.0", "main"):
        write_site(tmp_path / "lib" / name, GOOD)
    build(home, tmp_path / "lib")
    assert doxtrend(home, "run", tmp_path / "lib", "--release", "main").status == 0
    write_site(tmp_path / "lib" / "1.1", GOOD)
    build(home)
    assert releases(home) == ["1.0", "1.1", "main"]


def test_a_run_that_waited_does_not_undo_a_forget(tmp_path):
    home = build_history(tmp_path, GOOD, MORE)
    with Home(home).lock():
        waiting = start(home, "run")
        assert "Waiting" in waiting.stderr.readline()
        assert doxtrend(home, "forget", "--release", "2").status == 0
    assert finish(waiting).status == 0
    assert releases(home) == ["1"]


def test_the_advice_of_forget_brings_a_named_release_back(tmp_path, home):
    build(home, write_site(tmp_path / "html", GOOD), release="2.1")
    assert "remove it from `skip`" in doxtrend(home, "forget", "--release", "2.1").out
    configure(home, (home / "doxtrend.toml").read_text().replace('skip = ["2.1"]', ""))
    build(home)
    assert releases(home) == ["2.1"]


def test_check_names_the_listings_that_it_could_not_read(tmp_path):
    home = build_history(tmp_path, GOOD, settings="budgets.build_cost_growth_percent = 5")
    site = write_site(tmp_path / "pr", GOOD | {"h8.h": code(name="big", lines=60)})
    os.truncate(site / "h8_8h_source.html", 500)
    answer = doxtrend(home, "check", site, "--format", "json").json
    assert answer["verdict"] == "unknown"
    assert any("h8_8h_source.html" in note for note in answer["notes"])
    assert [doxtrend(home, "check", site, *flag).status for flag in ([], ["--strict"])] == [0, 1]


def test_a_closed_pipe_changes_neither_the_work_nor_the_status(tmp_path, home):
    def unread(*arguments):
        reader, writer = os.pipe()
        os.close(reader)
        line = [*COMMAND, *map(str, arguments), "--home", home]
        with os.fdopen(writer, "w") as closed:
            return subprocess.run(line, stdout=closed, stderr=closed).returncode

    assert unread("run", write_site(tmp_path / "1.0", GOOD)) == 0
    assert releases(home) == ["1.0"]
    assert unread("check", write_site(tmp_path / "pr", GOOD | project_of(h8_h="h0.h"))) == 1


@pytest.mark.parametrize("name", ["warehouse.duckdb", "reports/p.html"])
def test_a_truncated_result_is_shown_and_made_again(tmp_path, name):
    home = build_history(tmp_path, GOOD)
    tables = dump(home)
    os.truncate(home / name, 5000)
    assert doxtrend(home, "status", "--format", "json").json["warehouse"] != "current"
    assert build(home).was_needed
    assert (home / name).stat().st_size > 5000 and dump(home) == tables


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_the_build(home, number):
    process = start(home, "run", SAMPLE)
    while "Publishing" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(number)
    result = finish(process)
    assert result.status == 130 and "Traceback" not in result.err


@pytest.mark.dagster
def test_damaged_state_gives_messages(tmp_path):
    home = build_history(tmp_path, GOOD)
    write_files(home, {"state/last_run.json": "{}", "store/releases/p/Thumbs.db": "x"})
    (tmp_path / "docs" / "1" / "loop").symlink_to("loop")
    assert doxtrend(home, "status").status == doxtrend(home, "run").status == 0
    assert column(home, "select code from diagnostics") == ["unsafe_member"]
    assert "does not exist" in doxtrend(home, "run", "~nosuchuser/docs").err
    write_files(home, {"dagster/dagster.yaml": "telemetry: [\n"})
    result = doxtrend(home, "run", "--force")
    assert result.status == 1 and "dagster.yaml" in result.err
