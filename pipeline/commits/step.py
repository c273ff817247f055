"""The step that gives the stored commits the paths of the history, and its tables."""

from doxtrend.pipeline.model.tables import (
    ENDS,
    INTEGERS,
    TEXT,
    staged,
)
from doxtrend.pipeline.steps.step import Failure, Job, Step
from doxtrend.pipeline.store.selection import commits_fingerprint

# In both, `change` names the release that the paths are of: the new one, or the one before.
INCLUDE_COMMITS = staged("include_commits", change=TEXT, **ENDS, commit=TEXT)
# `commit` gave the file this path, or took it away. `commits` has a number for each that
# touched the file.
FILE_COMMITS = staged("file_commits", change=TEXT, path=TEXT, commit=TEXT, commits=INTEGERS)
SUBJECTS = staged("commits", commit=TEXT, commit_subject=TEXT, commit_url=TEXT)


def _stored_commits(job: Job) -> object:
    old, new = job.previous, job.placed
    if old is None or not commits_fingerprint(old.stored, new.stored):
        return None
    return old.cache_key, new.commits and (new.commits.fingerprint, new.commits.content_hash)


COMMITS = Step(
    "commits",
    f"{__package__}.work:place_commits",
    (INCLUDE_COMMITS, FILE_COMMITS, SUBJECTS),
    depends_on=_stored_commits,
    may_fail=Failure("step_failed", "Its commits are left out"),
)
