"""The four steps. Each does what its assets need, and records all that it rebuilt."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster._core.definitions.source_asset import SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION

from doxtrend.assets.resource import RESOURCE
from doxtrend.assets.session import PHASES, Phase, Session
from doxtrend.assets.specs import (
    HISTORY,
    OUTPUT,
    REPORT,
    TABLE_NAMES,
    WAREHOUSE,
    Keys,
    asset_spec,
    check_specs,
)

_ASSETS: dict[Phase, list[str]] = {
    "ingest": [OUTPUT],
    "history": [HISTORY],
    "warehouse": [*TABLE_NAMES, WAREHOUSE],
    "report": [REPORT],
}
# An output lets the next step start, and would also record every partition of the run as
# materialised, the failed ones too. With this mark it records nothing: the ledger does.
_ONLY_A_SIGNAL = {SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION: True}


def build_steps(keys: Keys) -> list[dg.AssetsDefinition]:
    return [_build_step(keys, phase) for phase in PHASES]


def _build_step(keys: Keys, phase: Phase) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=f"doxtrend_{phase}",
        specs=[asset_spec(keys, name) for name in _ASSETS[phase]],
        check_specs=check_specs(keys) if phase == "warehouse" else None,
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={RESOURCE},
    )
    def step(context: dg.AssetExecutionContext) -> Iterator[Any]:
        session: Session = getattr(context.resources, RESOURCE)
        nodes = context.job_def.graph.node_names()
        in_run = [one for one in PHASES if f"doxtrend_{one}" in nodes]
        yield from session.run_phase(context.op_execution_context, keys, phase, in_run)
        for key in filter(context.selected_asset_keys.__contains__, map(keys.of, _ASSETS[phase])):
            name = context.assets_def.get_output_name_for_asset_key(key)
            yield dg.Output(None, name, metadata=_ONLY_A_SIGNAL)

    return step
