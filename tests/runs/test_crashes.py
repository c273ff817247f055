"""Runs that are killed, interrupted, out of disk, or not alone. Each is a real process."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from typing import NamedTuple

import duckdb
import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.advice.kinds import advice_steps
from tests.support.harness import (
    REPOSITORY,
    SAMPLE,
    build,
    code,
    configure,
    doxtrend,
    dump,
    finish,
    start,
    wait_for,
)
from tests.support.processes import watched
from tests.support.service import runs

OF_ADVICE = {"diagnostics", *(name for step in advice_steps() for name in step.tables)}


class Change(NamedTuple):
    home: object  # Has the old tables, while its source has changed.
    old: dict
    new: dict


@pytest.fixture(scope="module")
def change(tmp_path_factory):
    """One release is replaced, and two are added."""
    folder = tmp_path_factory.mktemp("change")
    docs = folder / "docs"
    docs.mkdir()
    for name, release in {"1.0": "1.0", "1.2": "1.1"}.items():
        shutil.copy(SAMPLE / f"{release}.tar.xz", docs / f"{name}.tar.xz")
    for name in ("old", "new"):
        configure(folder / name, f'[projects.p]\nsources = "{docs}"\n')
    assert doxtrend(folder / "old", "run").status == 0
    for release in ("1.1", "1.2", "1.3"):
        shutil.copy(SAMPLE / f"{release}.tar.xz", docs)
    build(folder / "new")
    return Change(folder / "old", dump(folder / "old"), dump(folder / "new"))


@pytest.fixture
def home(change, tmp_path):
    return shutil.copytree(change.home, tmp_path / "home", symlinks=True)


def doomed(home, fatal, delay):
    script = REPOSITORY / "tests" / "support" / "doomed.py"
    line = [sys.executable, script, home, str(fatal), str(delay)]
    return subprocess.run(line, capture_output=True, text=True)


@pytest.fixture(scope="module")
def changes(change, tmp_path_factory):
    home = shutil.copytree(change.home, tmp_path_factory.mktemp("whole") / "home", symlinks=True)
    return int(doomed(home, 0, 0).stdout.split()[-1])


def without_advice(tables):
    return {name: rows for name, rows in tables.items() if name not in OF_ADVICE}


def assert_recovers(home, change):
    """The warehouse is the old one or the new one, which may still lack its advice."""
    assert without_advice(dump(home)) in map(without_advice, (change.old, change.new))
    assert doxtrend(home, "run").status == 0
    assert dump(home) == change.new
    assert not [*home.rglob(".*.tmp")]
    assert len([*home.glob("builds/*")]) == len([*home.glob("builds/*/overview.json")])


@pytest.mark.parametrize("seed", range(10))
def test_kill_9(change, changes, home, seed):
    chance = random.Random(seed)
    fatal = 1 + int((seed + chance.random()) / 10 * (changes - 1))  # One in each tenth.
    delay = chance.choice([0, chance.uniform(0, 0.2)]) if seed < 9 else 0
    assert doomed(home, fatal, delay).returncode == -signal.SIGKILL
    assert_recovers(home, change)


@pytest.mark.parametrize("kibibytes", [0, 2, 64, 600, 1500])
def test_a_write_that_fails(change, home, kibibytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kibibytes * 1024,) * 2)

    result = finish(start(home, "run", preexec_fn=limit))
    assert result.status == 1
    assert "Traceback" not in result.err
    assert result.err.splitlines()[-1].startswith("doxtrend: ")
    assert_recovers(home, change)


@pytest.mark.parametrize("read_only", [True, False])
def test_two_runs_at_once_beside_an_open_warehouse(change, home, read_only):
    with duckdb.connect(home / "warehouse.duckdb", read_only=read_only) as holder:
        if not read_only:
            holder.execute("create table mine as select 1")
        first, second = start(home, "run"), start(home, "run")
        assert (finish(first).status, finish(second).status) == (0, 0)
        assert holder.execute("select count(*) from releases").fetchall() == [(2,)]
    assert dump(home) == change.new


@pytest.mark.parametrize("progress", ["Reading", "[1/4]"])
def test_ctrl_c_stops_a_run_and_its_workers(tmp_path, progress):
    files = {f"h{n}.h": code(name="x", lines=4000) for n in range(40)}
    for release in range(4):
        write_site(tmp_path / "docs" / f"1.{release}", files)
    home = tmp_path / "other"
    with watched(home, "run", tmp_path / "docs", "--project", "p") as (process, alive):
        while progress not in process.stderr.readline():
            assert process.poll() is None
        wait_for(lambda: len(alive()) > 1 or len(os.sched_getaffinity(0)) == 1)
        os.killpg(process.pid, signal.SIGINT)
        result = finish(process)
        assert result.status == 130
        assert "Traceback" not in result.err
        wait_for(lambda: not alive(), 30)
    if progress != "Reading":  # Workers start before Dagster does.
        assert [run.is_finished for run in runs(home)] == [True]
    assert doxtrend(home, "run").status == 0


INTERRUPTED_IN_A_FINALISER = """
import logging, signal, threading, weakref
from doxtrend.pipeline.cli.commands import status
from doxtrend.pipeline.cli.main import main

def execute(**_):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        weakref.finalize(threading.Event(), signal.raise_signal, signal.SIGINT)
        threading.Event().wait(300)
    except KeyboardInterrupt:
        logging.getLogger("sqlalchemy.pool").exception("Exception closing connection")
        raise

status.status.callback = execute
raise SystemExit(main(["status"]))
"""


def test_ctrl_c_is_neither_dropped_nor_logged(tmp_path):
    line = [sys.executable, "-c", INTERRUPTED_IN_A_FINALISER]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 130
    assert result.stderr == "doxtrend: interrupted. What was stored so far stays.\n"


def test_an_interrupt_inside_a_generated_class_ends_with_130(tmp_path):
    lines = [
        "from doxtrend.pipeline.cli.commands import status",
        "from doxtrend.pipeline.cli.main import main",
        "status.status.callback = lambda **_: exec('raise KeyboardInterrupt')",
        "raise SystemExit(main(['status']))",
    ]
    (tmp_path / "interrupted.py").write_text("\n".join(lines))
    assert subprocess.run([sys.executable, "-m", "interrupted"], cwd=tmp_path).returncode == 130
