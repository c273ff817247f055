"""The step that judges each include, and its tables."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import (
    FLAG,
    INCLUDER,
    INTEGER,
    IS_EXTERNAL,
    NAMED,
    TEXT,
    TEXTS,
    internal,
    public,
)
from doxtrend.pipeline.steps.step import Failure, Step

INCLUDE_ADVICE = public(
    "include_advice",
    "answers",
    "Which include to cut, and why the others stay.",
    "include, of a project file or an external",
    INCLUDER,
    NAMED,
    IS_EXTERNAL,
    ("verdict", TEXT, "unused, declare, narrow, needed or unknown."),
    ("symbols", TEXTS, "Up to twelve names that the includer needs of it."),
    ("net_bytes", INTEGER, "How far build_bytes falls with the cut, after all of its edits."),
    ("rank", INTEGER, "From 1, by net_bytes. NULL unless it is a cut that saves something."),
    ("is_public", FLAG, "Other people's code includes the includer, and a cut may break it."),
    ("reason", TEXT, "The verdict in a sentence."),
    ("users_lose", TEXTS, "What a public includer no longer brings after the cut."),
    key="includer included is_external",
    top="rank",
)
ADVICE_EDITS = public(
    "advice_edits",
    "answers",
    "How to make each cut.",
    "edit that a cut needs",
    ("rank", INTEGER, "The cut's rank in include_advice."),
    ("path", TEXT, "The file to edit."),
    ("action", TEXT, "remove, include or declare."),
    ("text", TEXT, "The line to remove or to add."),
    key="rank path action text",
    top="rank",
)
# For each rule, how many includes it has left without a verdict, and its commonest reason.
UNKNOWN_VERDICTS = internal("unknown_verdicts", rule=TEXT, includes=INTEGER, example=TEXT)

STEP = Step(
    "cuts",
    f"{__package__}.work:judge_includes",
    (INCLUDE_ADVICE, ADVICE_EDITS, UNKNOWN_VERDICTS),
    inputs=(FIGURES,),
    may_fail=Failure(
        "advice_failed", "No include has a verdict", f"{__package__}.work:no_verdicts"
    ),
)
# A gate asks only whether a file uses each include that it has gained.
FOR_A_GATE = STEP._replace(
    work=f"{__package__}.gate:find_unused",
    inputs=(),
    depends_on=lambda job: job.previous.cache_key if job.previous else None,
)
