"""The step that finds the headers to split."""

from doxtrend.pipeline.advice.cuts.step import STEP as CUTS
from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Step

TABLES = Tables(__file__)


STEP = Step(
    "splits",
    f"{__package__}.work:find_splits",
    TABLES,
    inputs=(FIGURES, CUTS),
    may_fail=Failure("advice_failed", "What to split is unknown"),
)
