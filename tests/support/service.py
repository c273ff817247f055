"""`doxtrend ui` as a real process, and the Dagster instance of a home."""

import tempfile
from contextlib import contextmanager
from typing import NamedTuple

import dagster as dg

from tests.support.harness import free_port
from tests.support.processes import watched


class Service(NamedTuple):
    url: str
    process: object
    alive: object


@contextmanager
def serve(home):
    port = free_port()
    with (
        tempfile.TemporaryFile("w+") as log,
        watched(home, "ui", "--port", port, stderr=log) as (process, alive),
    ):
        try:
            assert f"http://127.0.0.1:{port}" in process.stdout.readline()
            yield Service(f"http://127.0.0.1:{port}", process, alive)
        finally:
            log.seek(0)
            print(log.read())  # pytest shows it if the test fails.


def instance_of(home):
    return dg.DagsterInstance.from_config(str(home / "dagster"))


def runs(home):
    """The oldest first."""
    with instance_of(home) as instance:
        return instance.get_runs(ascending=True)


def ticks(home, name):
    with instance_of(home) as instance:
        return [
            tick
            for state in instance.all_instigator_state()
            if state.instigator_name == name
            for tick in instance.get_ticks(state.instigator_origin_id, state.selector_id)
        ]
