"""The step that sums the stored times of a release."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Job, Step

TABLES = Tables(__file__)

NINJA, CLANG = "ninja", "clang"


def _stored_times(job: Job) -> object:
    if not job.placed.times:
        return None
    return job.placed.stored.origin, [times.content_hash for times in job.placed.times]


TIMES = Step(
    "times",
    f"{__package__}.work:sum_times",
    TABLES,
    inputs=(FIGURES,),
    depends_on=_stored_times,
    may_fail=Failure("step_failed", "Its times are left out"),
)
