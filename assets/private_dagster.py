"""All that doxtrend uses of Dagster beyond its public API, each part with its reason.

The tests check that no other module does, and try each part against the real Dagster.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData,
)
from dagster._core.definitions.source_asset import SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteRepositoryOrigin

if TYPE_CHECKING:
    from starlette.applications import Starlette


def silent_output(name: str) -> dg.Output[None]:
    """An output that lets a user's assets downstream start, and records no materialisation.

    A plain one would record every partition of the run, also that of a release that failed.
    """
    return dg.Output(None, name, metadata={SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION: True})


def unselected_check(about: dg.EventLogRecord | None, **result: Any) -> dg.AssetCheckEvaluation:
    """The result of a check that the run did not select, since each build runs every check.

    Without its materialisation, for which there is no public type, the UI shows it as not run.
    """
    target = about and AssetCheckEvaluationTargetMaterializationData(
        storage_id=about.storage_id, run_id=about.run_id, timestamp=about.timestamp
    )
    return dg.AssetCheckEvaluation(**result, target_materialization_data=target)


def loading_partitions(context: dg.InputContext, of: dg.PartitionsDefinition) -> list[str] | None:
    """Returns the run's partitions, if the asset that loads an input is partitioned by `of`.

    An input's public context tells only about the partitions of the asset that is loaded.
    """
    step = context.step_context
    if step.assets_def is None or step.assets_def.partitions_def != of:
        return None
    if isinstance(step.assets_def.get_partition_mapping(context.asset_key), dg.AllPartitionMapping):
        return None
    if context.has_asset_partitions:
        return list(context.asset_partition_keys)
    return list(dg.OpExecutionContext(step).partition_keys)


def load_instance(folder: Path) -> dg.DagsterInstance:
    """The public way to open an instance goes through a variable of the whole process."""
    return dg.DagsterInstance.from_config(str(folder))


def place_runs_in(location: str, job: str, instance: dg.DagsterInstance) -> None:
    """Names a code location in each new run, since the UI can re-execute only such runs."""
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(location), "__repository__")
    create = partial(instance.create_run_for_job, remote_job_origin=repository.get_job_origin(job))
    vars(instance)["create_run_for_job"] = create


def tag_run(instance: dg.DagsterInstance, run_id: str, tags: dict[str, str]) -> None:
    """Adds tags to a run that has started, such as the id of its process."""
    instance.add_run_tags(run_id, tags)


def fail_run(instance: dg.DagsterInstance, run: dg.DagsterRun, reason: str) -> None:
    """Marks a run as failed. Dagster does not notice when a local process is killed."""
    instance.report_run_failed(run, reason)


@contextmanager
def web_application(instance: dg.DagsterInstance, workspace: Path) -> Iterator["Starlette"]:
    """Dagster's web server as an application. Its own command cannot serve the reports too."""
    # Not at the top: these take a second to import, and only `doxtrend ui` needs them.
    from dagster._core.workspace.context import WorkspaceProcessContext
    from dagster._core.workspace.load_target import WorkspaceFileTarget
    from dagster_webserver.app import create_app_from_workspace_process_context

    target = WorkspaceFileTarget([str(workspace)])
    with WorkspaceProcessContext(instance, target, code_server_log_level="error") as context:
        yield create_app_from_workspace_process_context(context)
