"""The step that plans the precompiled header of each target, and its tables."""

from pathlib import Path

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import (
    FLAG,
    INTEGER,
    IS_EXTERNAL,
    NAMED,
    PATH,
    REAL,
    TARGET,
    TEXT,
    TEXTS,
    internal,
    public,
)
from doxtrend.pipeline.steps.step import Failure, Step

_HERE = Path(__file__).parent

PRECOMPILE_ADVICE = public(
    "precompile_advice",
    "answers",
    "What each target should precompile.",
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
    sql=_HERE / "precompile_advice.sql",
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
    sql=_HERE / "precompile_skips.sql",
)
CANDIDATES = internal(
    "precompile_candidates",
    target=TEXT,
    position=INTEGER,
    included=TEXT,
    is_external=FLAG,
    units=INTEGER,
    saved_bytes=INTEGER,
    spelled=TEXT,
    cmake_path=TEXT,
    brings=TEXTS,
)
TARGETS = internal(
    "precompile_targets",
    target=TEXT,
    is_cpp=FLAG,
    units=TEXTS,
    bytes=INTEGER,
    existing=TEXTS,
    existing_gain=INTEGER,
    obstacle=TEXT,
)
ODD_SOURCES = internal(
    "precompile_odd_sources", target=TEXT, path=TEXT, cmake_path=TEXT, reason=TEXT
)
HOTSPOTS = internal("precompile_hotspots", target=TEXT, path=TEXT, change_rate=REAL)._replace(
    sql=_HERE / "precompile_hotspots.sql"
)

STEP = Step(
    "precompile",
    f"{__package__}.work:plan_headers",
    (PRECOMPILE_ADVICE, PRECOMPILE_SKIPS, CANDIDATES, TARGETS, ODD_SOURCES, HOTSPOTS),
    inputs=(FIGURES,),
    may_fail=Failure("advice_failed", "What to precompile is unknown"),
)
