"""The step that compares a release with the one before, and the tables that follow from it."""

from doxtrend.pipeline.model.tables import (
    CHANGE,
    COMMIT,
    ENDS,
    EXTERNAL_NAME,
    FLAG,
    INCLUDED,
    INCLUDER,
    INTEGER,
    PATH,
    REAL,
    REBUILD_COST,
    TEXT,
    internal,
    public,
    staged,
)
from doxtrend.pipeline.steps.step import Job, Step
from doxtrend.pipeline.store.history import changed_settings

_IS_WRITTEN = (
    "is_written",
    FLAG,
    "Its line came or went. If false, both releases have it under an #if, and only one takes it.",
)

INCLUDE_CHANGES = public(
    "include_changes",
    "history",
    "How the graph changed.",
    "include of a project file that was gained or lost since the release before",
    INCLUDER,
    INCLUDED,
    CHANGE,
    *COMMIT,
    _IS_WRITTEN,
    key="includer included",
)
EXTERNAL_CHANGES = public(
    "external_changes",
    "history",
    "Which externals came and went.",
    "include of an external that was gained or lost since the release before",
    INCLUDER,
    EXTERNAL_NAME,
    CHANGE,
    *COMMIT,
    _IS_WRITTEN,
    key="includer included",
)
CHURN = public(
    "churn",
    "history",
    "What happened to each file.",
    "file in this release or the one before; a project's first release has none",
    ("path", TEXT, "The file's path; for a removed file, its last one."),
    ("previous_path", TEXT, "Its path in the release before. NULL for an added file."),
    ("status", TEXT, "added, removed, renamed, modified or unchanged. NULL if nothing tells."),
    ("lines_added", INTEGER, "Lines that are new, white space and blank lines aside."),
    ("lines_removed", INTEGER, "Lines that are gone, white space and blank lines aside."),
    ("includes_added", INTEGER, "Its added rows in include_changes."),
    ("includes_removed", INTEGER, "Its removed rows in include_changes."),
    ("depth_change", INTEGER, "Its depth less its depth in the release before."),
    ("is_changed", FLAG, "It was edited, added or removed. A mere move is no change."),
    ("is_code_changed", FLAG, "The same, but false where only comments changed."),
    ("commits", INTEGER, "The commits that touched it since the release before, merges aside."),
    key="path",
    top="lines_added desc",
)
LOST_INCLUDES = public(
    "lost_includes",
    "history",
    "How a release can break its users' builds.",
    "header that a header reached in the release before, and reaches no longer",
    ("path", TEXT, "The header that stopped bringing it in."),
    ("lost", TEXT, "A project file's path, or an external's name as spelled."),
    ("is_external", FLAG, "The lost name is no project file."),
    key="path lost is_external",
)
INCLUDE_CYCLES = public(
    "include_cycles",
    "history",
    "Files that include each other.",
    "file in a cycle",
    ("cycle_id", INTEGER, "Numbers the cycles of one release, from 1."),
    PATH,
    ("is_new", FLAG, "A newly written include made or widened the cycle. NULL if nothing tells."),
    key="path",
    top="is_new desc",
)
HOTSPOT_HEADERS = public(
    "hotspot_headers",
    "answers",
    "The headers that both change often and rebuild much.",
    "header",
    ("rank", INTEGER, "From 1, by score (NULL last), then rebuild_cost, then path."),
    PATH,
    ("score", REAL, "change_rate times rebuild_cost."),
    (
        "change_rate",
        REAL,
        "The share of releases or commits that changed it; recent ones weigh more.",
    ),
    REBUILD_COST,
    ("change_chance", REAL, "A forecast that it changes in the next release, from 0 to 1."),
    ("expected_bytes", REAL, "change_chance times rebuild_bytes."),
    ("rate_of", TEXT, "What change_rate is a share of: releases or commits."),
    key="path",
    top="rank",
)
STEP_DIFFERENCES = internal(
    "step_differences",
    **ENDS,
    **dict.fromkeys(("old_release", "new_release", "change"), TEXT),
    **dict.fromkeys(("other_includer", "other_included"), TEXT),
    **dict.fromkeys(("includer_id", "included_id"), TEXT),
    **dict.fromkeys(("commit", "commit_subject", "commit_url"), TEXT),
    line=INTEGER,
    is_real=FLAG,
    is_written=FLAG,
)
# `fate` is added, removed, renamed or kept. It is NULL if one release cannot show the file.
PAIRS = staged(
    "pairs",
    path=TEXT,
    previous_path=TEXT,
    fate=TEXT,
    lines_added=INTEGER,
    lines_removed=INTEGER,
    are_includes_known=FLAG,
    is_code_different=FLAG,
)


def _previous_release(job: Job) -> object:
    if not job.previous:
        return ""
    return job.previous.cache_key, changed_settings(job.previous.stored, job.placed.stored)


COMPARISON = Step(
    "comparison",
    f"{__package__}.work:compare",
    (
        INCLUDE_CHANGES,
        EXTERNAL_CHANGES,
        CHURN,
        LOST_INCLUDES,
        INCLUDE_CYCLES,
        HOTSPOT_HEADERS,
        STEP_DIFFERENCES,
        PAIRS,
    ),
    depends_on=_previous_release,
)
