"""A new reading of a stored release: whether it is the same, newer or poorer, or adds its names."""

from collections.abc import Iterator
from dataclasses import replace

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.ingest.source.source_code import NamesWanted
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.plan import Plan, Task
from doxtrend.pipeline.runs.pool import Extracted
from doxtrend.pipeline.store.releases import Failure, Origin, Store
from doxtrend.pipeline.store.selection import Selection
from doxtrend.pipeline.store.table_folder import NAME_TABLES, PackedTables, TableFolder
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.text.wording import abridged, counted

_LOST_SHARE = 0.2
_LOST_FILES = 2
_STAMPS = ("version", "generated_at")

_CHANGED = "its source or its build has changed since it was read"


def has_same_content(old: TableFolder, new: PackedTables) -> bool:
    """Compares two readings, and ignores the time and version that each deploy stamps on them."""
    facts = {name: fact for name, fact in new.facts.items() if name not in _STAMPS}
    facts |= {name: old.facts[name] for name in _STAMPS if name in old.facts}
    return new._replace(facts=facts).content_hash == old.packed().content_hash


def is_of_another_input(task: Task, old: TableFolder) -> bool:
    """Tells whether the input has changed. Only then is the old version kept for `restore`."""
    # The pages of a site can change while its list of files, and so its fingerprint, does not.
    is_site_changed = bool(task.glance.validators) and old.fingerprint == task.fingerprint
    return is_site_changed or not task.is_same_input


def with_first_date(old: TableFolder, new: PackedTables) -> PackedTables:
    """Keeps a release's first date, since a deploy that rewrites its branch adds it again."""
    first = old.facts.get("released_at")
    is_dated_by_folder = not old.facts.get("commit") and not new.facts.get("commit")
    if first and is_dated_by_folder and new.facts["released_at"]:
        return new._replace(facts=new.facts | {"released_at": min(first, new.facts["released_at"])})
    return new


def failure_of_copy(task: Task, old: TableFolder | None, new: PackedTables) -> Failure | None:
    """Why what was read must not be stored, unless the user forces it."""
    key = task.key
    remedy = (
        f"To take it all the same, run with --force --project {key.project} --release {key.release}"
    )
    if pages := _newly_unfetched(task, old, new):
        return Failure(
            f"the server lacks {abridged(pages)}, which its list of files names. {remedy}"
        )
    is_suspect = not task.is_same_input or "unfetched" in new.facts
    if old and is_suspect and (loss := _loss(old, new)):
        message = f"it is held back, since it is poorer than the stored copy: {loss}. {remedy}"
        return Failure(message, None if "unfetched" in new.facts else task.attempt)
    return None


def _newly_unfetched(task: Task, old: TableFolder | None, new: PackedTables) -> list[str]:
    if old and Origin.of(old).reader != task.reader:
        return []  # An older reader may not have noted them, so only a loss can tell.
    known = set(old.facts.get("unfetched", ())) if old else set()
    # GitHub Pages never serves a name that starts with an underscore, unless it is told to.
    return [p for p in new.facts.get("unfetched", ()) if p not in known and "/_" not in f"/{p}"]


def _loss(old: TableFolder, new: PackedTables) -> str | None:
    rows = (side.read("files", "path", "lines", "evidence").rows() for side in (old, new))
    before, after = ({path: facts for path, *facts in side} for side in rows)
    if len(before) - len(after) > max(_LOST_FILES, _LOST_SHARE * len(before)) or (
        len(after) * 2 < len(before)
    ):
        return f"it has {counted(len(after), 'file')}, and that has {len(before):,}"
    for position, what in enumerate(("listing", "includes")):
        known = [
            {p for p, facts in side.items() if facts[position] is not None}
            for side in (before, after)
        ]
        if lost := sorted(known[0].intersection(after) - known[1]):
            return f"it lacks the {what} of {counted(len(lost), 'file')} ({abridged(lost)})"
        if known[0] and not known[1]:
            return f"it lacks the {what} of every file"
    return None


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
