"""Adding its names to a release that was stored without them, once it is to get advice."""

from collections.abc import Iterator
from dataclasses import replace

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.ingest.source.source_code import NamesWanted
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.plan import Plan, Task
from doxtrend.pipeline.runs.pool import Extracted
from doxtrend.pipeline.runs.replacement import has_same_content
from doxtrend.pipeline.store.releases import Failure, Origin, Store
from doxtrend.pipeline.store.selection import Selection
from doxtrend.pipeline.store.table_folder import NAME_TABLES, PackedTables
from doxtrend.pipeline.system.faults import Fault

_CHANGED = "its source or its build has changed since it was read"


def lacking_names(plan: Plan, selection: Selection) -> Iterator[tuple[ReleaseKey, Task | str]]:
    """Yields each such release with the task that reads its names, or with why none can."""
    for name, project in selection.projects.items():
        for release in sorted(project.lacking_names):
            key, stored = ReleaseKey(name, release), project.releases[release]
            task = plan.rereadings.get(key)
            if task is None:
                yield key, "none of the project's sources has it now"
            elif task.fingerprint_with(Origin.of(stored).reader) != stored.fingerprint:
                yield key, _CHANGED
            else:
                yield key, task


def for_names(task: Task, plan: Plan) -> Task:
    paths = plan.inventory.stored[task.key].read("files", "path")["path"]
    return replace(task, names=NamesWanted(lacking=frozenset(paths)))


def keep_names(home: Home, plan: Plan, task: Task, outcome: Extracted) -> str | None:
    """Stores a release's names, or returns why they cannot be kept."""
    stored = plan.inventory.stored[task.key]
    if isinstance(outcome, Fault):
        return outcome.recorded_in(home.faults)
    if isinstance(outcome, Failure):
        return outcome.message
    if "files" in outcome.rows and not has_same_content(stored, outcome):
        return _CHANGED
    tables = {name: data for name, data in outcome.tables.items() if name in NAME_TABLES}
    names = PackedTables(tables, {name: outcome.rows[name] for name in tables}, {})
    packed = stored.packed().with_tables(names)
    origin = Origin.of(stored)._replace(lacks_names=False)
    Store(home).put(task.key, packed, stored.fingerprint, origin, plan.inventory, same_as=stored)
    return None
