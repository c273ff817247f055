"""Comparing a release with the one before it. sql/tables/churn.sql takes it from here."""

from typing import NamedTuple

import polars as pl
from rapidfuzz.distance import LCSseq

from doxtrend.pipeline.history.edges import compare_edges
from doxtrend.pipeline.history.lost import LOST_SCHEMA, lost_includes
from doxtrend.pipeline.history.notices import evidence_change, scope_change
from doxtrend.pipeline.history.renames import line_list, match_files
from doxtrend.pipeline.history.snapshot import Snapshot
from doxtrend.pipeline.store.tables import diagnostics_table

_CHANGES = dict.fromkeys(("includer", "included", "change"), pl.String)
_PAIRS = pl.Schema(
    {
        "path": pl.String,
        "previous_path": pl.String,
        "fate": pl.String,
        "lines_added": pl.Int64,
        "lines_removed": pl.Int64,
        "are_includes_known": pl.Boolean,
        "are_externals_changed": pl.Boolean,
    }
)


class _Pair(NamedTuple):
    path: str
    previous_path: str | None
    fate: str | None  # added, removed, renamed or kept. None if one release cannot show the file.
    lines_added: int | None
    lines_removed: int | None
    are_includes_known: bool
    are_externals_changed: bool = False


def compare(old: Snapshot, new: Snapshot) -> dict[str, pl.DataFrame]:
    with_doc_comments = old.strips_comments == new.strips_comments
    before = old.listings(with_doc_comments=with_doc_comments)
    after = new.listings(with_doc_comments=with_doc_comments)
    paths, renamed = match_files(old, new, before, after)
    same_content = {b for a, b in paths.items() if a in before and before[a] == after.get(b)}
    edges = compare_edges(old, new, paths, same_content, external=False)
    externals = compare_edges(old, new, paths, same_content, external=True)
    other_externals = {includer for includer, _ in externals.added | externals.removed}
    pairs = [
        _Pair(
            b,
            a,
            "renamed" if b in renamed else "kept",
            *_line_changes(before.get(a), after.get(b)),
            are_includes_known=bool(old.files[a].evidence and new.files[b].evidence),
            are_externals_changed=b in other_externals,
        )
        for a, b in paths.items()
    ]
    vanished, appeared = old.files.keys() - paths.keys(), new.files.keys() - set(paths.values())
    unseen = _unseen(vanished, old, new) | _unseen(appeared, new, old)
    for found, release, fate in ((vanished, old, "removed"), (appeared, new, "added")):
        for path in found:
            previous = path if release is old else None
            if path in unseen:
                pairs.append(_Pair(path, previous, None, None, None, False))
                continue
            sides = (before.get(path), b"") if release is old else (b"", after.get(path))
            is_known = release.files[path].evidence is not None
            pairs.append(_Pair(path, previous, fate, *_line_changes(*sides), is_known))
    changes = [(*edge, "added") for edge in edges.added]
    changes += [(*edge, "removed") for edge in edges.removed]
    lost, diagnostics = lost_includes(new, paths.values(), edges, externals)
    diagnostics += evidence_change(old, new)
    diagnostics += scope_change(old, new, vanished - unseen, appeared - unseen)
    return {
        "pairs": pl.DataFrame(pairs, _PAIRS, orient="row").sort("path"),
        "include_changes": pl.DataFrame(sorted(changes), _CHANGES, orient="row"),
        "lost_includes": lost,
        "step_diagnostics": diagnostics_table(diagnostics),
    }


def no_comparison() -> dict[str, pl.DataFrame]:
    """What a project's first release has."""
    return {
        "pairs": _PAIRS.to_frame(),
        "include_changes": pl.DataFrame(schema=_CHANGES),
        "lost_includes": LOST_SCHEMA.to_frame(),
        "step_diagnostics": diagnostics_table([]),
    }


def _line_changes(before: bytes | None, after: bytes | None) -> tuple[int | None, int | None]:
    if before is None or after is None:
        return None, None
    if before == after:
        return 0, 0
    old, new = line_list(before), line_list(after)
    common = LCSseq.similarity(old, new)
    return len(new) - common, len(old) - common


def _unseen(paths: set[str], here: Snapshot, there: Snapshot) -> set[str]:
    """The files that the other release may have, though its evidence cannot show them."""
    if there.shows_every_file or not here.shows_every_file:
        return set()
    return paths - here.connected
