"""How a new reading of a release relates to the stored one: the same, a new build, or poorer."""

from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.store.releases import Failure, Origin
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.text.wording import abridged, counted

_LOST_SHARE = 0.2
_LOST_FILES = 2
_STAMPS = ("version", "generated_at")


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
