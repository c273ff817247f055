"""Reading the commits that a release adds to its predecessor's, with the lines that they change."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from doxtrend.pipeline.commits.repository import Repository
from doxtrend.pipeline.store.table_folder import TableFolder

_BOT = re.compile(r"\[bot\]|(?:^|[\s_.-])(?:ro)?bot\b|github.actions|dependabot|renovate", re.I)


class Description(NamedTuple):
    time: int
    author: str | None
    subject: str
    is_bot: bool


class Edit(NamedTuple):
    """A line of `git log --numstat`. A binary file has no counts."""

    path: str
    renamed_from: str | None
    lines_added: int | None
    lines_removed: int | None


def describe(
    repository: Repository, commits: Collection[str], mailmap: str | None, *, with_authors: bool
) -> dict[str, Description]:
    """Returns each commit's time, author and subject. `mailmap` is the blob id of .mailmap."""
    found = {}
    fields = repository.formatted(commits, "%ct", "%aN", "%aE", "%s", mailmap=mailmap)
    for commit, (time, name, address, subject) in fields.items():
        author = name.partition("@")[0].strip() or None
        is_bot = bool(_BOT.search(name) or _BOT.search(address.partition("@")[0]))
        found[commit] = Description(int(time), author if with_authors else None, subject, is_bot)
    return found


def read_edits(
    repository: Repository, commits: Collection[str], earlier: Collection[TableFolder]
) -> dict[str, list[Edit]]:
    """Returns each commit's changed lines, and reuses the counts in `earlier` readings."""
    edits, known = defaultdict(list), set[str]()
    for stored in (one for one in earlier if "log_files" in one.rows):
        for commit, *edit in stored.read("log_files", "commit", *Edit._fields).rows():
            if commit not in known:
                edits[commit].append(Edit(*edit))
        known.update(stored.read("log", "commit")["commit"])
    fields, commit = iter(repository.numstat([c for c in commits if c not in known])), ""
    for field in filter(None, fields):
        if "\t" not in field:
            commit = field
            continue
        *counts, path = field.split("\t", 2)
        renamed_from, path = (None, path) if path else (next(fields), next(fields))
        added, removed = (None if count == "-" else int(count) for count in counts)
        edits[commit].append(Edit(path, renamed_from, added, removed))
    return edits


def file_rows(
    commits: list[str], edits: Mapping[str, list[Edit]], *sides: Mapping[str, str]
) -> Iterator[tuple[object, ...]]:
    """Yields each edit with its file's name in the release, and with that in the predecessor.

    `commits` has the newest first. `sides` map the names in those two to their paths in git.
    """
    now, before = ({place: name for name, place in side.items()} for side in sides)
    earlier_names = {}
    for commit in reversed(commits):
        for edit in edits.get(commit, ()):
            if edit.renamed_from in before:
                before[edit.path] = before[edit.renamed_from]
            earlier_names[commit, edit.path] = before.get(edit.path)
    for commit in commits:
        own = edits.get(commit, ())
        yield from ((commit, *e, now.get(e.path), earlier_names[commit, e.path]) for e in own)
        now |= {e.renamed_from: now[e.path] for e in own if e.renamed_from and e.path in now}
