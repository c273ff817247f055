"""Telling a poorer copy of a release, such as a half-made upload, from a new build of it."""

from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.wording import abridged, counted

_LOST_SHARE = 0.2
_LOST_FILES = 2


def reason_to_hold_back(key: ReleaseKey, old: TableFolder, new: PackedTables) -> str | None:
    if loss := _loss(old, new):
        return (
            f"it is held back, since it is poorer than the stored copy: {loss}. To take it all the"
            f" same, run with --force --project {key.project} --release {key.release}"
        )
    return None


def _loss(old: TableFolder, new: PackedTables) -> str | None:
    before, after = (
        {
            path: facts
            for path, *facts in side.read("files", "path", "lines", "evidence").iter_rows()
        }
        for side in (old, new)
    )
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
