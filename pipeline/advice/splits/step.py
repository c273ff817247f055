"""The step that finds the headers to split, and its table."""

from doxtrend.pipeline.advice.cuts.step import STEP as CUTS
from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import (
    INTEGER,
    IS_EXTERNAL,
    NAMED,
    PATH,
    TEXT,
    TEXTS,
    public,
)
from doxtrend.pipeline.steps.step import Failure, Step

SPLIT_ADVICE = public(
    "split_advice",
    "answers",
    "Which headers to split.",
    "include that only a part of a header needs",
    PATH,
    NAMED,
    IS_EXTERNAL,
    ("symbols", TEXTS, "The header's own declarations that need it, or must move with those."),
    ("units_kept", INTEGER, "The units that would include the new header, or hold the bodies."),
    ("net_bytes", INTEGER, "How far build_bytes falls with the split."),
    ("rank", INTEGER, "From 1, by net_bytes."),
    (
        "moves",
        TEXT,
        "declarations, to a new header, or only their functions' bodies, to a source.",
    ),
    key="path included is_external",
    top="rank",
)

STEP = Step(
    "splits",
    f"{__package__}.work:find_splits",
    (SPLIT_ADVICE,),
    inputs=(FIGURES, CUTS),
    may_fail=Failure("advice_failed", "What to split is unknown"),
)
