"""The step that plans which sources to compile together."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Step

TABLES = Tables(__file__)


STEP = Step(
    "unity",
    f"{__package__}.work:plan_groups",
    TABLES,
    inputs=(FIGURES,),
    depends_on=lambda job: job.placed.activity.content_hash if job.placed.activity else "",
    may_fail=Failure("advice_failed", "What to compile together is unknown"),
)
