"""The step that plans the precompiled header of each target."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Step

TABLES = Tables(__file__)


STEP = Step(
    "precompile",
    f"{__package__}.work:plan_headers",
    TABLES,
    inputs=(FIGURES,),
    may_fail=Failure("advice_failed", "What to precompile is unknown"),
)
