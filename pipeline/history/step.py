"""The step that compares a release with the one before."""

from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Job, Step
from doxtrend.pipeline.store.history import changed_settings

TABLES = Tables(__file__)


def _previous_release(job: Job) -> object:
    if not job.previous:
        return ""
    return job.previous.cache_key, changed_settings(job.previous.stored, job.placed.stored)


COMPARISON = Step("comparison", f"{__package__}.work:compare", TABLES, depends_on=_previous_release)
