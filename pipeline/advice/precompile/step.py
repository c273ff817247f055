"""The step that plans the precompiled header of each target, and its tables."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import (
    FLAG,
    INTEGER,
    IS_EXTERNAL,
    NAMED,
    PATH,
    TARGET,
    TEXT,
    TEXTS,
    internal,
    public,
)
from doxtrend.pipeline.steps.step import Failure, Step

PRECOMPILE_ADVICE = public(
    "precompile_advice",
    "answers",
    "What each target can precompile, as far as simple rules can vouch for it.",
    "line of a target's precompiled header",
    TARGET,
    ("position", INTEGER, "From 1, in the order of the header."),
    NAMED,
    IS_EXTERNAL,
    ("units", INTEGER, "The units of the target that reach it."),
    (
        "saved_bytes",
        INTEGER,
        "What it saves beyond the lines above, less writing and loading it.",
    ),
    key="target position",
    top="saved_bytes desc",
)
PRECOMPILE_SKIPS = public(
    "precompile_skips",
    "answers",
    "Which sources must be compiled without their target's precompiled header.",
    "source that does without the header",
    TARGET,
    PATH,
    ("reason", TEXT, "What the header could change in it, or why it cannot share one."),
    key="target path",
)
# These are the lines that gain, whether or not a rule can vouch for them.
CANDIDATES = internal(
    "precompile_candidates",
    target=TEXT,
    position=INTEGER,
    included=TEXT,
    is_external=FLAG,
    units=INTEGER,
    saved_bytes=INTEGER,
)
TARGETS = internal(
    "precompile_targets",
    target=TEXT,
    is_cpp=FLAG,
    units=TEXTS,
    bytes=INTEGER,
    obstacle=TEXT,
)
ODD_SOURCES = internal(
    "precompile_odd_sources", target=TEXT, path=TEXT, reason=TEXT, cmake_path=TEXT
)

STEP = Step(
    "precompile",
    f"{__package__}.work:plan_headers",
    (PRECOMPILE_ADVICE, PRECOMPILE_SKIPS, CANDIDATES, TARGETS, ODD_SOURCES),
    inputs=(FIGURES,),
    may_fail=Failure("advice_failed", "What to precompile is unknown"),
)
