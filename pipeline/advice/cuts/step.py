"""The step that judges each include."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Step

TABLES = Tables(__file__)


STEP = Step(
    "cuts",
    f"{__package__}.work:judge_includes",
    TABLES,
    inputs=(FIGURES,),
    may_fail=Failure(
        "advice_failed", "No include has a verdict", f"{__package__}.work:no_verdicts"
    ),
)
# A gate asks only whether a file uses each include that it has gained.
FOR_A_GATE = STEP._replace(
    work=f"{__package__}.work:find_unused",
    inputs=(),
    depends_on=lambda job: job.previous.cache_key if job.previous else None,
)
