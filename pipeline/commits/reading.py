"""The tables of the commits between two releases, as the store keeps them."""

import re
from urllib.parse import quote

from doxtrend.pipeline.commits.attribution import Attribution, Endpoint, Revision
from doxtrend.pipeline.commits.repository import Repository, endings_of
from doxtrend.pipeline.commits.span import Span
from doxtrend.pipeline.commits.step import BETWEEN, TABLES
from doxtrend.pipeline.store.table_folder import PackedTables
from doxtrend.pipeline.system.urls import redacted

_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://|[\w.-]+@)([a-z0-9.-]+)(?::\d+(?=/))?[:/]+(.+)", re.I
)
_GITLAB = "/-/commit/"
_COMMIT_PAGES = {
    "github.com": "/commit/",
    "codeberg.org": "/commit/",
    "git.sr.ht": "/commit/",
    "bitbucket.org": "/commits/",
    "gitlab.com": _GITLAB,
    "gitlab.freedesktop.org": _GITLAB,
    "gitlab.gnome.org": _GITLAB,
    "gitlab.kitware.com": _GITLAB,
    "invent.kde.org": _GITLAB,
    "salsa.debian.org": _GITLAB,
}


def read_commits(repository: Repository, old: Revision, new: Revision) -> PackedTables:
    """Reads the commits between two releases. If it cannot, the fact `obstacle` says why."""
    first, last = old.stored.facts["commit"], new.stored.facts["commit"]
    if not repository.has(first) or not repository.has(last):
        return no_commits("the repository lacks the commit of one of the two", may_pass=True)
    parents = repository.parents_between(first, last)
    if repository.is_shallow and not all(parents.values()):
        return no_commits("the repository is a shallow clone. Fetch its history", may_pass=True)
    starts_outside = any(p not in parents for own in parents.values() for p in own)
    if first != last and not starts_outside:
        reason = "the two share no history" if parents else "it is an ancestor of that release"
        return no_commits(reason, may_pass=False)
    before, after = Endpoint(old, repository), Endpoint(new, repository)
    endings = endings_of([*before.places.values(), *after.places.values()])
    attribution = Attribution(Span(parents, repository.changes(parents, endings)), before, after)
    includes, files = list(attribution.include_rows(repository)), list(attribution.file_rows())
    page = commit_page(repository.address)
    named = {row[-1] for row in includes} | {commit for _, _, commit, _, _ in files if commit}
    named.update(commit for *_, latest in files for commit in latest)
    subjects = sorted(repository.formatted(named, "%s").items())
    commits = [(commit, subject, page and page + commit) for commit, (subject,) in subjects]
    tables = TABLES.frames(include_commits=includes, file_commits=files, subjects=commits)
    return PackedTables.of({name: tables[stem] for stem, name in BETWEEN.items()}, {})


def no_commits(obstacle: str, *, may_pass: bool) -> PackedTables:
    """Records why there are no commits. With `may_pass`, the next run tries again."""
    return PackedTables.of({}, {"obstacle": obstacle, "may_pass": may_pass})


def commit_page(remote: str) -> str | None:
    """Returns the address that a commit's id completes. It never has the remote's credentials."""
    found = _REMOTE.fullmatch(redacted(remote))
    if not found or found[1].lower() not in _COMMIT_PAGES:
        return None
    host, path = found[1].lower(), found[2].rstrip("/").removesuffix(".git")
    return f"https://{host}/{quote(path, errors='replace')}{_COMMIT_PAGES[host]}"
