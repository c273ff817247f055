"""A user's own assets, with doxtrend's tables as their inputs."""

import dagster as dg
import polars as pl
import pytest

from doxtrend.assets import build_definitions
from doxtrend.assets.specs import Keys
from doxtrend.pipeline.warehouse.schema import TABLES
from tests.support.harness import build_history, dump, project_of, query

FILES = project_of(a_c="a.h", a_h="")
pytestmark = [pytest.mark.slow, pytest.mark.dagster]


def materialise(home, prefix, asset, upstream=(), **options):
    """The user's default I/O manager is one in memory, and the result has what it got."""
    own = dg.Definitions([asset], resources={"io_manager": dg.InMemoryIOManager()})
    job = dg.Definitions.merge(own, build_definitions(home, prefix))
    job = job.resolve_implicit_global_asset_job_def()
    with dg.DagsterInstance.local_temp(str(home.parent)) as instance:
        instance.add_dynamic_partitions(Keys(prefix).partitions_name, ["p@1", "p@2", "p@3"])
        selection = [asset.key, *map(Keys(prefix).of, upstream)]
        result = job.execute_in_process(instance=instance, asset_selection=selection, **options)
        return result.output_for_node(asset.op.name)


@pytest.fixture
def home(tmp_path):
    return build_history(tmp_path, FILES, FILES, FILES, FILES)


@pytest.mark.parametrize("prefix", [(), ("dox", "a")])
def test_every_table_loads_whole(home, prefix):
    @dg.asset(ins={name: dg.AssetIn(Keys(prefix).of(name)) for name in TABLES})
    def mine(**tables):
        return tables

    frames = materialise(home, prefix, mine)
    assert {name: sorted(frame.rows(), key=str) for name, frame in frames.items()} == {
        name: sorted(rows, key=str) for name, rows in dump(home).items()
    }


@pytest.mark.parametrize(
    ("options", "releases"),
    [
        ({"partition_key": "p@2"}, ["2"]),
        ({"partition_key": "p@2", "upstream": ["hotspot_headers"]}, ["2"]),
        (
            {
                "tags": {
                    "dagster/asset_partition_range_start": "p@2",
                    "dagster/asset_partition_range_end": "p@3",
                }
            },
            ["2", "3"],
        ),
    ],
)
def test_a_partitioned_asset_gets_the_releases_of_its_run(home, options, releases):
    @dg.asset(
        partitions_def=dg.DynamicPartitionsDefinition(name="doxtrend_releases"),
        ins={"churn": dg.AssetIn(partition_mapping=dg.AllPartitionMapping())},
    )
    def mine(hotspot_headers: pl.DataFrame, files, churn):
        return [sorted(set(frame["release"])) for frame in (hotspot_headers, files, churn)]

    assert materialise(home, (), mine, **options) == [releases, releases, ["2", "3", "4"]]


def test_an_asset_in_the_same_run_sees_what_that_run_has_published(home):
    @dg.asset
    def mine(hotspot_headers: pl.DataFrame):
        return hotspot_headers.height

    home.joinpath("warehouse.duckdb").unlink()
    rows = materialise(home, (), mine, ["hotspot_headers"], partition_key="p@1")
    assert [(rows,)] == query(home, "select count(*) from hotspot_headers") == [(4,)]
