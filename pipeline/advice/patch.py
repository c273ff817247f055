"""A unified diff of cuts, for a checkout of the release. No file is changed."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from doxtrend.pipeline.advice.advisor import Advice, Advisor, Edit
from doxtrend.pipeline.advice.editing import EditedFile
from doxtrend.pipeline.advice.tables import ranked
from doxtrend.pipeline.analysis.scope import ScopedRelease
from doxtrend.pipeline.config.path_patterns import alignment
from doxtrend.pipeline.cpp.lexing import as_utf_8
from doxtrend.pipeline.readers.scans import scan
from doxtrend.pipeline.system.errors import UsageError


@dataclass
class Patch:
    diff: bytes = b""
    cuts: int = 0
    net_bytes: int = 0
    public_cuts: int = 0
    notes: list[str] = field(default_factory=list)


class _Checkout:
    def __init__(self, folder: Path, release: ScopedRelease) -> None:
        self._folder = folder
        files, listings = release.tables["files"], release.tables["listings"]
        self._stored = {
            row["path"]: row for row in files.join(listings, on="path").iter_rows(named=True)
        }
        self._strips_comments = release.facts["strips_comments"]
        self._dropped, self._added = self._alignment(files["path"].to_list())
        self._problems: dict[str, str | None] = {}

    def name(self, path: str) -> str:
        return self._added + path.removeprefix(self._dropped)

    def read(self, path: str) -> bytes:
        return (self._folder / self.name(path)).read_bytes()

    def problem(self, path: str) -> str | None:
        if path not in self._problems:
            self._problems[path] = self._problem(path)
        return self._problems[path]

    def _problem(self, path: str) -> str | None:
        on_disk = self._folder / self.name(path)
        if not on_disk.is_file() or not on_disk.resolve().is_relative_to(self._folder.resolve()):
            return "is not in the checkout"
        if on_disk.is_symlink() or not self.name(path).isprintable() or b"\0" in self.read(path):
            return "is a link, or is not plain text"
        stored, found = self._stored[path], scan(as_utf_8(self.read(path))).listing
        is_same = found.digests == stored["digests"]
        if self._strips_comments:  # Then only the code, and the place of its last line, can tell.
            bare = found.undocumented_digests or found.digests
            is_same = found.lines == stored["lines"] or bare == (
                stored["undocumented_digests"] or stored["digests"]
            )
        is_same = is_same and found.code_digest == stored["code_digest"]
        return None if is_same else "differs from the analysed release"

    def _alignment(self, paths: list[str]) -> tuple[str, str]:
        if 2 * sum((self._folder / path).is_file() for path in paths) >= len(paths):
            return "", ""
        on_disk = []
        for folder, inner, names in os.walk(self._folder):
            inner[:] = [name for name in inner if not name.startswith(".")]
            on_disk += [Path(folder, name).relative_to(self._folder).as_posix() for name in names]
        if found := alignment(paths, on_disk):
            return found
        raise UsageError(f"{self._folder} has none of the release's files, such as {paths[0]}.")


def make_patch(advisor: Advisor, release: ScopedRelease, folder: Path, rank: int | None) -> Patch:
    """Makes the patch of one cut or of all. Each cut is judged again after those before it."""
    checkout, patch = _Checkout(folder, release), Patch()
    advice = advisor.advise_all()
    cuts = [(f"Cut {number}", cut) for number, cut in enumerate(ranked(advice), start=1)]
    if rank is not None and rank > len(cuts):
        raise UsageError(f"There is no cut of rank {rank}. The release has {len(cuts)}.")
    # A cut that saves nothing alone may save something once the other routes are gone.
    cuts += [("A cut without a rank", one) for one in advice if one.net_bytes == 0]
    edits: dict[str, list[Edit]] = defaultdict(list)
    for label, first_seen in cuts if rank is None else [cuts[rank - 1]]:
        cut = advisor.advise(first_seen.judgement.include) if patch.cuts else first_seen
        if (cut.net_bytes or 0) > 0 and _fits(cut, label, checkout, patch):
            advisor.planner.apply(cut.judgement)
            patch.cuts += 1
            patch.net_bytes += cut.net_bytes or 0
            patch.public_cuts += cut.is_public
            for edit in cut.edits:
                edits[edit.path].append(edit)
    for path, of_file in sorted(edits.items()):
        file = EditedFile(path, checkout.read(path))
        file.apply(of_file)
        patch.diff += file.diff(checkout.name(path))
    return patch


def _fits(cut: Advice, label: str, checkout: _Checkout, patch: Patch) -> bool:
    for path in dict.fromkeys(edit.path for edit in cut.edits):
        if problem := checkout.problem(path):
            patch.notes.append(f"{label} is left out: {checkout.name(path)} {problem}.")
            return False
    return True
