"""A code location with doxtrend's assets, and the dbt models downstream of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dagster as dg
from dagster_dbt import DbtCliResource, dbt_assets

from doxtrend.assets import build_definitions

PROJECT = Path(__file__).absolute().parent


@dbt_assets(manifest=PROJECT / "target" / "manifest.json")
def include_models(context: dg.AssetExecutionContext, dbt: DbtCliResource) -> Iterator[Any]:
    yield from dbt.cli(["build"], context=context).stream()


dbt = DbtCliResource(PROJECT, dbt_executable=str(PROJECT / ".dbt" / "bin" / "dbt"))
defs = dg.Definitions.merge(
    build_definitions(), dg.Definitions([include_models], resources={"dbt": dbt})
)
