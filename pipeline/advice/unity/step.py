"""The step that plans which sources to compile together, and its tables."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import INTEGER, PATH, TARGET, TEXT, internal, public
from doxtrend.pipeline.steps.step import Failure, Step

UNITY_ADVICE = public(
    "unity_advice",
    "answers",
    "An estimate of which sources to compile together, for edits on four cores.",
    "source of a target",
    TARGET,
    PATH,
    ("unity_group", INTEGER, "The number of its group. NULL if it is compiled alone."),
    ("position", INTEGER, "Its place in the group, from 1."),
    ("reason", TEXT, "Why it is alone."),
    key="target path",
    top="unity_group",
)
# The build no longer reads these bytes with the whole plan, its precompiled headers too.
SAVINGS = internal("unity_savings", saved_bytes=INTEGER, sources=INTEGER, groups=INTEGER)

STEP = Step(
    "unity",
    f"{__package__}.work:plan_groups",
    (UNITY_ADVICE, SAVINGS),
    inputs=(FIGURES,),
    depends_on=lambda job: job.placed.activity.content_hash if job.placed.activity else "",
    may_fail=Failure("advice_failed", "What to compile together is unknown"),
)
