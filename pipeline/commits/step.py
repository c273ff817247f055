"""The steps that give the stored commits the paths of the history, and their tables."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import (
    ENDS,
    FLAG,
    INTEGER,
    INTEGERS,
    PATH,
    REAL,
    TEXT,
    TEXTS,
    internal,
    public,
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
# This is the commit with which each new unit came.
UNIT_COMMITS = internal(
    "unit_commits", path=TEXT, commit=TEXT, commit_subject=TEXT, commit_url=TEXT
)

# The store has these two of each release. `files` counts all that a commit touches.
RECENT_COMMITS = staged("recent_commits", time=INTEGER, files=INTEGER, paths=TEXTS)
TRACKED = staged("tracked", path=TEXT)

FILE_ACTIVITY = public(
    "file_activity",
    "history",
    "How often the recent commits have touched each file, through renames.",
    "file of a release whose code is in git",
    PATH,
    ("commits", INTEGER, "The recent commits that touched it. NULL if git does not track it."),
    ("share", REAL, "Its share of the recent commits, from 0 to 1."),
    ("last_changed_at", "TIMESTAMP", "The time of the last of them, in UTC."),
    key="path",
    top="commits desc",
)
CO_CHANGES = public(
    "co_changes",
    "history",
    "Which files change together.",
    "pair of files that often change together, both ways round",
    PATH,
    ("other_path", TEXT, "The file that changes with it."),
    ("commits", INTEGER, "The recent commits of up to 50 files that touched both."),
    ("share", REAL, "Their share of the recent commits that touched `path`, from 0 to 1."),
    ("is_included", FLAG, "One of the two includes the other, directly or through others."),
    key="path other_path",
    top="commits desc",
)
COMMIT_BYTES = staged("commit_bytes", commit_bytes=INTEGER)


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
ACTIVITY = Step(
    "activity",
    f"{__package__}.activity:count_commits",
    (FILE_ACTIVITY, CO_CHANGES, COMMIT_BYTES),
    inputs=(FIGURES,),
    depends_on=lambda job: job.placed.activity and job.placed.activity.content_hash,
    may_fail=Failure("step_failed", "Its recent commits are left out"),
)
