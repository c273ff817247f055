"""The steps that give the stored commits the paths of the history."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Job, Step
from doxtrend.pipeline.store.selection import commits_fingerprint

TABLES = Tables(__file__)
# The store has these tables of the commits between two releases. Each has its name there.
BETWEEN = {
    "include_commits": "include_commits",
    "file_commits": "file_commits",
    "subjects": "commits",
}


def _stored_commits(job: Job) -> object:
    old, new = job.previous, job.placed
    if old is None or not commits_fingerprint(old.stored, new.stored):
        return None
    return old.cache_key, new.commits and (new.commits.fingerprint, new.commits.content_hash)


def _stored_activity(job: Job) -> object:
    own, earlier = job.placed.activity, job.previous.activity if job.previous else None
    of_previous = job.previous and (job.previous.rebase, earlier and earlier.content_hash)
    return own and (own.content_hash, of_previous, job.placed.period)


COMMITS = Step(
    "commits",
    f"{__package__}.activity:place_commits",
    TABLES,
    depends_on=_stored_commits,
    may_fail=Failure("step_failed", "Its commits are left out"),
)
ACTIVITY = Step(
    "activity",
    f"{__package__}.activity:count_commits",
    TABLES,
    inputs=(FIGURES,),
    depends_on=_stored_activity,
    may_fail=Failure("step_failed", "Its recent commits are left out"),
)
