"""The step that sums the stored times of a release, and its tables."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import (
    FLAG,
    INTEGER,
    PATH,
    REAL,
    TARGET,
    TEXT,
    public,
    staged,
)
from doxtrend.pipeline.steps.step import Failure, Job, Step

NINJA, CLANG = "ninja", "clang"

UNIT_TIMES = public(
    "unit_times",
    "times",
    "How long a build took for each unit. `doxtrend times` stores it.",
    "compilation of a unit or of a precompiled header",
    PATH,
    TARGET,
    ("seconds", REAL, "Time on the clock. It is more than the CPU time on a busy machine."),
    ("frontend_seconds", REAL, "The part before code generation. Only a trace has it."),
    ("measured_by", TEXT, "ninja, for its log, or else clang, for its trace."),
    ("is_precompiled_header", FLAG, "The compilation makes a precompiled header."),
    key="path target",
    top="seconds desc",
)
HEADER_TIMES = public(
    "header_times",
    "times",
    "How long clang took for each header. `doxtrend times` stores it.",
    "header in a trace",
    ("path", TEXT, "A project file's path, or else the path on the machine of the build."),
    ("is_external", FLAG, "It is no project file."),
    ("units", INTEGER, "The traces that have it."),
    ("seconds", REAL, "The time in it and in all that it includes, summed over the traces."),
    key="path is_external",
    top="seconds desc",
)
HEADER_SECONDS = staged("header_seconds", path=TEXT, rebuild_seconds=REAL)
TARGET_SECONDS = staged("target_seconds", target=TEXT, build_seconds=REAL)
RELEASE_SECONDS = staged("release_seconds", build_seconds=REAL)


def _stored_times(job: Job) -> object:
    if not job.placed.times:
        return None
    return job.placed.stored.origin, [times.content_hash for times in job.placed.times]


TIMES = Step(
    "times",
    f"{__package__}.work:sum_times",
    (UNIT_TIMES, HEADER_TIMES, HEADER_SECONDS, TARGET_SECONDS, RELEASE_SECONDS),
    inputs=(FIGURES,),
    depends_on=_stored_times,
    may_fail=Failure("step_failed", "Its times are left out"),
)
