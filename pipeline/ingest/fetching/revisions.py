"""Finding what `--ref` names: a branch, a tag, or any other git revision."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from doxtrend.pipeline.ingest.fetching.local_git import ask_git
from doxtrend.pipeline.ingest.fetching.lookup import MustFetchError
from doxtrend.pipeline.ingest.fetching.mirror import GitError, Mirror, Refs
from doxtrend.pipeline.system.urls import redacted

# No branch or tag has these signs. The rest is a commit's id, alone or from `git describe`.
_REVISION = re.compile(r"[~^:]|@\{|(?:^|-g)[0-9a-fA-F]{4,}$")
_NAME = re.compile(r"[^~^:]*")
_PLACES = ("refs/heads/", "refs/tags/", "", "refs/remotes/", "refs/remotes/origin/")


def find_ref(refs: Refs, name: str) -> str | None:
    """Returns the full name of a branch or tag."""
    if name == "HEAD" and refs.head in refs.objects:
        return refs.head
    choices = [place + name for place in _PLACES if name != "HEAD"]
    # An ordinary clone has most branches only as those of a remote.
    choices += [r for r in refs.objects if r.startswith("refs/remotes/") and r.endswith(f"/{name}")]
    return next((ref for ref in choices if ref in refs.objects), None)


def find_revision(mirror: Mirror, refs: Refs, revision: str, *, may_fetch: bool) -> str:
    """Returns the id of the commit that a revision such as v2.0~5 names."""
    where = redacted(mirror.url)
    if not _REVISION.search(revision) and revision != "HEAD":
        raise GitError(f"{where} has no branch or tag {revision}")
    name = _NAME.findall(revision)[0]
    ref = find_ref(refs, name)
    spelled = (ref or name) + revision.removeprefix(name)
    if mirror.local_origin:
        commit = _commit_of(spelled, partial(ask_git, mirror.local_origin))
    elif may_fetch:
        commit = _fetched_commit(mirror, refs, ref, spelled)
    else:
        raise MustFetchError
    if not commit:
        raise GitError(f"{where} has no revision {revision}, or too little of its history for it")
    return commit


def _fetched_commit(mirror: Mirror, refs: Refs, start: str | None, revision: str) -> str:
    """A server knows only branches and tags, so the mirror needs their history to tell."""
    named = (ref for ref in refs.objects if ref.startswith(("refs/heads/", "refs/tags/")))
    mirror.fetch({ref: refs.objects[ref] for ref in ([start] if start else named)})
    mirror.fetch_history()
    commit = ""
    with suppress(GitError):
        commit = _commit_of(revision, lambda *words: mirror.git(*words).decode())
    if commit:
        mirror.pin(commit)
    return commit


def _commit_of(revision: str, git: Callable[..., str]) -> str:
    """It takes two steps, because `:/text` would take `^{commit}` for a part of its text."""
    found = git("rev-parse", "--verify", "--end-of-options", revision).strip()
    return found and git("rev-parse", "--verify", f"{found}^{{commit}}").strip()
