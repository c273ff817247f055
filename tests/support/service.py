"""`doxtrend ui` as a real process, and the Dagster instance of a home."""

import tempfile
from contextlib import contextmanager
from typing import NamedTuple

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.definitions.partitions.context import partition_loading_context
from dagster._core.loader import LoadingContextForTest

from doxtrend.assets import build_definitions
from doxtrend.assets.partitions import run_for
from doxtrend.assets.specs import Keys
from tests.support.ports import free_port
from tests.support.processes import watched


class Service(NamedTuple):
    url: str
    process: object
    alive: object
    log: object


def read(log):
    log.seek(0)
    return log.read()


@contextmanager
def serve(home):
    port = free_port()
    with (
        tempfile.TemporaryFile("a+") as log,
        watched(home, "ui", "--port", port, stderr=log) as (process, alive),
    ):
        try:
            assert f"http://127.0.0.1:{port}" in process.stdout.readline()
            yield Service(f"http://127.0.0.1:{port}", process, alive, lambda: read(log))
        finally:
            print(read(log))  # pytest shows it if the test fails.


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


def partitions(home):
    with instance_of(home) as instance:
        return instance.get_dynamic_partitions("doxtrend_releases")


def launch(home, *assets, partition=None, job="doxtrend_refresh", **config):
    """A run as the UI would launch it, but in this process."""
    is_everything = not assets and not partition and job == "doxtrend_refresh"
    with instance_of(home) as instance:
        instance.add_dynamic_partitions("doxtrend_releases", [partition] if partition else [])
        tags, selection = {}, [dg.AssetKey(name) for name in assets] or None
        if is_everything:  # As the schedule asks for it.
            tags, selection = run_for(Keys(), partitions(home), [])
            tags["doxtrend/sources"] = "all"
        return (
            build_definitions(home)
            .resolve_job_def(job)
            .execute_in_process(
                {"resources": {"doxtrend_home": {"config": config}}},
                instance,
                partition,
                raise_on_error=False,
                tags=tags,
                asset_selection=selection,
            )
        )


def stale_assets(home):
    """Those that the UI shows as stale or missing, in any partition."""
    graph = build_definitions(home).resolve_asset_graph()
    with instance_of(home) as instance, partition_loading_context(None, instance):
        context = LoadingContextForTest(instance)
        resolver = CachingStaleStatusResolver(instance, graph, context)
        return {
            node.key.path[-1]
            for node in graph.asset_nodes
            for partition in (partitions(home) if node.is_partitioned else [None])
            if resolver.get_status(node.key, partition).value != "FRESH"
        }
