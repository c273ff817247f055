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
# touched the file, and `latest` has the ids of the last few, the newest first.
FILE_COMMITS = staged(
    "file_commits", change=TEXT, path=TEXT, commit=TEXT, commits=INTEGERS, latest=TEXTS
)
SUBJECTS = staged("commits", commit=TEXT, commit_subject=TEXT, commit_url=TEXT)
# This is the commit with which each new unit came.
UNIT_COMMITS = internal(
    "unit_commits", path=TEXT, commit=TEXT, commit_subject=TEXT, commit_url=TEXT
)
# These are the last few commits that touched each file since the release before.
EDIT_COMMITS = internal(
    "edit_commits", file_id=TEXT, age=INTEGER, commit=TEXT, commit_subject=TEXT, commit_url=TEXT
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
# It counts the recent commits that the predecessor lacks. A row without a path counts all of a day.
COMMIT_DAYS = internal("commit_days", path=TEXT, day="DATE", commits=INTEGER)


def _stored_commits(job: Job) -> object:
    old, new = job.previous, job.placed
    if old is None or not commits_fingerprint(old.stored, new.stored):
        return None
    return old.cache_key, new.commits and (new.commits.fingerprint, new.commits.content_hash)


def _stored_activity(job: Job) -> object:
    own, earlier = job.placed.activity, job.previous.activity if job.previous else None
    return own and (own.content_hash, earlier and earlier.content_hash, job.placed.period)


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
    (FILE_ACTIVITY, CO_CHANGES, COMMIT_BYTES, COMMIT_DAYS),
    inputs=(FIGURES,),
    depends_on=_stored_activity,
    may_fail=Failure("step_failed", "Its recent commits are left out"),
)
