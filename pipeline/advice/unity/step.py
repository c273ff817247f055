"""The step that plans which sources to compile together."""

from doxtrend.pipeline.advice.kinds import advice_step

STEP = advice_step(__file__, "plan_groups", "What to compile together is unknown")._replace(
    depends_on=lambda job: job.placed.activity.content_hash if job.placed.activity else ""
)
