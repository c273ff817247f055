"""Reading on a real Dask scheduler with two worker processes, on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from distributed import Client

from benchmarks.sites import write_site
from tests.support.harness import (
    SAMPLE,
    SAMPLE_SETTINGS,
    build,
    code,
    configure,
    doxtrend,
    dump,
    finish,
    start,
    wait_for,
)
from tests.support.ports import free_port
from tests.support.repository import commit, edit

QUIET = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"]


@contextmanager
def dask(folder, *arguments):
    environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(folder)}
    line = [sys.executable, "-m", "dask", *arguments, *QUIET]
    with subprocess.Popen(line, cwd=folder, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def cluster(tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(dask(tmp_path, "scheduler", "--port", str(port)))
        worker = ("worker", address, "--nthreads", "1", "--no-nanny")
        workers = [stack.enter_context(dask(tmp_path, *worker)) for _ in range(2)]
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(2)
        yield address, client, workers


def test_the_tables_equal_a_local_runs(cluster, sample, home, tmp_path):
    address, client, _ = cluster
    configure(home, SAMPLE_SETTINGS)
    assert doxtrend(home, "run", SAMPLE, "--project", "kestrel", "--scheduler", address).status == 0
    assert dump(home) == dump(sample)
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 5

    write_site(tmp_path / "pages" / "1.0", {"a.c": code("a.h"), "a.h": ""})
    commit(tmp_path / "pages", "gh-pages")
    arguments = (tmp_path / "pages", "--ref", "gh-pages", "--project", "p")
    assert doxtrend(tmp_path / "far", "run", *arguments, "--scheduler", address).status == 0
    build(tmp_path / "near", tmp_path / "pages", ref="gh-pages")
    assert dump(tmp_path / "far") == dump(tmp_path / "near")

    for day in (1, 2, 3):
        edit(tmp_path / "code", "Work", {"a.c": code(lines=day)}, date=f"2024-03-0{day}T12:00Z")
    arguments = (tmp_path / "code", "--from-source", "--every", "day", "--project", "days")
    assert doxtrend(tmp_path / "far", "run", *arguments, "--scheduler", address).status == 0
    assert doxtrend(tmp_path / "near", "run", *arguments).status == 0
    assert dump(tmp_path / "far") == dump(tmp_path / "near")


def test_a_worker_that_is_killed_loses_nothing(cluster, home, tmp_path):
    address, client, workers = cluster
    for release in range(6):
        files = {f"h{n}.h": code(f"h{n + 1}.h", name=f"x{release}", lines=2000) for n in range(20)}
        write_site(tmp_path / "docs" / f"1.{release}", files)
    process = start(home, "run", tmp_path / "docs", "--project", "p", "--scheduler", address)
    wait_for(lambda: all(client.processing().values()) or process.poll() is not None)
    workers[0].kill()
    assert finish(process).status == 0
    build(tmp_path / "local", tmp_path / "docs")
    assert dump(home) == dump(tmp_path / "local")


def test_a_worker_of_another_version(cluster, home):
    address, client, _ = cluster
    one = [next(iter(client.nthreads()))]
    client.run(lambda: setattr(__import__("doxtrend"), "__version__", "0.0.1"), workers=one)
    result = doxtrend(home, "run", SAMPLE, "--scheduler", address)
    assert result.status == 1
    assert "0.0.1" in result.err and "Install the same version on every worker" in result.err


def test_a_scheduler_that_does_not_answer(home):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        result = finish(start(home, "run", SAMPLE, "--scheduler", address))
    assert result.status == 1
    assert f"Cannot reach the Dask scheduler at {address}" in result.err
    assert "Traceback" not in result.err
