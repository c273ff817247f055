"""The step that judges each include."""

from doxtrend.pipeline.advice.kinds import advice_step
from doxtrend.pipeline.steps.step import Failure

_IF_FAILED = Failure("advice_failed", "No include has a verdict", f"{__package__}.work:no_verdicts")
STEP = advice_step(__file__, "judge_includes", _IF_FAILED.consequence)._replace(may_fail=_IF_FAILED)
# A gate asks only whether a file uses each include that it has gained.
FOR_A_GATE = STEP._replace(
    work=f"{__package__}.work:find_unused",
    inputs=(),
    is_advice=False,
    depends_on=lambda job: job.previous.cache_key if job.previous else None,
)
