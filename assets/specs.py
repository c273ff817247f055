"""What Dagster knows of each asset and check before any run."""

import dagster as dg

from doxtrend.assets.partitions import release_partitions
from doxtrend.pipeline.warehouse.checks import CHECKS
from doxtrend.pipeline.warehouse.schema import TABLES, Table

WAREHOUSE = "warehouse"
REPORT = "report"
UNPARTITIONED = [
    dg.AssetKey(name)
    for name in (*(n for n, table in TABLES.items() if not table.is_per_release), WAREHOUSE, REPORT)
]


def asset_specs() -> list[dg.AssetSpec]:
    """All may be skipped, so that one failed release holds back neither others nor publishing."""
    return [
        *map(_table_spec, TABLES.values()),
        dg.AssetSpec(
            WAREHOUSE,
            deps=list(TABLES),
            description="warehouse.duckdb: every table, built aside, checked, then swapped in.",
            group_name="published",
            kinds={"duckdb"},
            skippable=True,
        ),
        dg.AssetSpec(
            REPORT,
            deps=[WAREHOUSE],
            description="One self-contained HTML report per project, in the home's reports/.",
            group_name="published",
            kinds={"plotly"},
            skippable=True,
        ),
    ]


def check_specs() -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(
            c.name, asset=WAREHOUSE, description=c.description, blocking=c.is_blocking
        )
        for c in CHECKS
    ]


def _table_spec(table: Table) -> dg.AssetSpec:
    columns = [dg.TableColumn(c.name, c.type, c.description) for c in table.columns]
    return dg.AssetSpec(
        table.name,
        deps=table.inputs,
        description=table.description,
        group_name=table.group,
        kinds={"polars", "parquet", "duckdb"} if table.is_per_release else {"sql", "duckdb"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
        partitions_def=release_partitions if table.is_per_release else None,
        skippable=True,
    )
