"""Pairing a release's files with those of the one before. sql/tables/churn.sql goes on from it."""

from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from doxtrend.pipeline.history.notices import scope_change, settings_change
from doxtrend.pipeline.history.renames import line_list, match_files
from doxtrend.pipeline.history.snapshot import TABLES_COMPARED, ComparedFile, Snapshot
from doxtrend.pipeline.history.step import TABLES
from doxtrend.pipeline.steps.step import Job, Made


class _Pair(NamedTuple):
    path: str
    previous_path: str | None
    fate: str | None
    lines_added: int | None
    lines_removed: int | None
    are_includes_known: bool
    is_code_different: bool | None = None


def compare(job: Job) -> Made:
    """Pairs the files. The fact `arrivals` has each new path, with its file's previous path."""
    pairs, findings = [], []
    if job.previous:
        sides = job.previous, job.placed
        old, new = (Snapshot(p.key.release, p.load(*TABLES_COMPARED)) for p in sides)
        pairs = _pairs(old, new)
        gone, come = ({p.path for p in pairs if p.fate == fate} for fate in ("removed", "added"))
        findings = [*scope_change(old, new, gone, come), *settings_change(*sides)]
    arrivals = sorted((p.path, p.previous_path) for p in pairs if p.path != p.previous_path)
    return Made(
        {"pairs": TABLES["pairs"].frame(pairs).sort("path")}, findings, {"arrivals": arrivals}
    )


def _pairs(old: Snapshot, new: Snapshot) -> list[_Pair]:
    with_doc_comments = old.strips_comments == new.strips_comments
    before = old.listings(with_doc_comments=with_doc_comments)
    after = new.listings(with_doc_comments=with_doc_comments)
    paths, renamed = match_files(old, new, before, after)
    pairs = [
        _Pair(
            b,
            a,
            "renamed" if b in renamed else "kept",
            *_line_changes(before.get(a), after.get(b)),
            are_includes_known=bool(old.files[a].evidence and new.files[b].evidence),
            is_code_different=_is_code_different(old.files[a], new.files[b]),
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
    return pairs


def _is_code_different(old: ComparedFile, new: ComparedFile) -> bool | None:
    return (
        None if None in (old.code_digest, new.code_digest) else old.code_digest != new.code_digest
    )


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
