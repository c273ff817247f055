"""The step that plans the precompiled header of each target."""

from doxtrend.pipeline.advice.kinds import advice_step

STEP = advice_step(__file__, "plan_headers", "What to precompile is unknown")
