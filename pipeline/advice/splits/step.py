"""The step that finds the headers to split."""

from doxtrend.pipeline.advice.cuts.step import STEP as CUTS
from doxtrend.pipeline.advice.kinds import advice_step

STEP = advice_step(__file__, "find_splits", "What to split is unknown", CUTS)
