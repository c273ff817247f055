"""What Dagster knows of each asset and check before any run."""

from enum import IntEnum
from typing import NamedTuple

import dagster as dg

from doxtrend.pipeline.warehouse.checks import CHECKS
from doxtrend.pipeline.warehouse.models import BUILD_ORDER, STORED, inputs_of, model_sql
from doxtrend.pipeline.warehouse.schema import ADVICE_TABLES, TABLES

PARTITIONS_NAME = "doxtrend_releases"
LOADER = "doxtrend_tables"  # The resource key of the I/O manager.
OUTPUT, HISTORY, WAREHOUSE, REPORT = "doxygen_output", "release_history", "warehouse", "report"
WITH_ADVICE = {*ADVICE_TABLES, "diagnostics"}
# Each comes after its inputs, and those that wait for advice come last.
TABLE_NAMES = sorted((name for name in BUILD_ORDER if name in TABLES), key=WITH_ADVICE.__contains__)
PARTITIONED = [OUTPUT, HISTORY, *(name for name in TABLE_NAMES if TABLES[name].is_per_release)]

UNPARTITIONED = [*(name for name in TABLE_NAMES if name not in PARTITIONED), WAREHOUSE, REPORT]


class Phase(IntEnum):
    """Each phase of a run is one step in Dagster."""

    INGEST, DERIVE, PUBLISH, REPORT = range(4)

    @property
    def step(self) -> str:
        return f"doxtrend_{self.name.lower()}"

    @property
    def assets(self) -> list[str]:
        return [[OUTPUT], [HISTORY], [*TABLE_NAMES, WAREHOUSE], [REPORT]][self]


_OTHERS = {  # The group, kinds and description of each asset that is no table.
    OUTPUT: (
        "store",
        {"lxml", "parquet"},
        "What was read from the Doxygen output or the code of a release.",
    ),
    HISTORY: (
        "store",
        {"polars", "parquet"},
        "A release within the project's scope: measured, and paired file by file with the release"
        " before.",
    ),
    WAREHOUSE: (
        "published",
        {"duckdb"},
        "warehouse.duckdb: every table, built aside, checked, then swapped in. Its metadata lists"
        " the projects and their sources.",
    ),
    REPORT: ("published", {"html"}, "One self-contained HTML report for each project."),
}


class Keys(NamedTuple):
    prefix: tuple[str, ...] = ()

    def of(self, name: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, name])

    @property
    def partitions_name(self) -> str:
        """Partitions belong to the whole instance, so each prefix has a set of its own."""
        return "_".join([*self.prefix, PARTITIONS_NAME])

    @property
    def partitions(self) -> dg.DynamicPartitionsDefinition:
        return dg.DynamicPartitionsDefinition(name=self.partitions_name)


def parents_of(name: str) -> list[str]:
    if name in TABLES:
        return sorted(HISTORY if read == STORED else read for read in inputs_of(name))
    return {OUTPUT: [], HISTORY: [OUTPUT], WAREHOUSE: TABLE_NAMES, REPORT: [WAREHOUSE]}[name]


def asset_spec(keys: Keys, name: str) -> dg.AssetSpec:
    metadata = {}
    if table := TABLES.get(name):
        kinds = {"sql" if model_sql(name) else "polars", "duckdb"}
        group, description = table.group, table.description
        columns = [dg.TableColumn(c.name, c.type, c.description) for c in table.columns]
        metadata["dagster/column_schema"] = dg.TableSchema(columns)
    else:
        group, kinds, description = _OTHERS[name]
    return dg.AssetSpec(
        keys.of(name),
        deps=list(map(keys.of, parents_of(name))),
        description=description,
        group_name=group,
        kinds=kinds,
        metadata=metadata,
        partitions_def=keys.partitions if name in PARTITIONED else None,
        skippable=True,
    ).with_io_manager_key(LOADER)


def check_specs(keys: Keys) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(
            c.name, asset=keys.of(WAREHOUSE), description=c.description, blocking=c.is_blocking
        )
        for c in CHECKS
    ]
