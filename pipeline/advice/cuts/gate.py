"""A gate's advice: which new includes of a candidate their own file does not use."""

from doxtrend.pipeline.advice.cuts.judgement import UNUSED
from doxtrend.pipeline.advice.cuts.planner import Planner
from doxtrend.pipeline.advice.cuts.step import TABLES
from doxtrend.pipeline.advice.survey import Survey, obstacle_in
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.weights.profile import load_profile

_ENDS = ["includer", "included", "is_external"]


def find_unused(job: Job) -> Made:
    """What the files above an includer may need of its include does not count here."""
    assert job.previous
    release, had = job.placed.load(), job.previous.load("files", "includes").tables["includes"]
    new = set(release.tables["includes"].join(had, _ENDS, "anti").select(_ENDS).rows())
    if not new or obstacle_in(release):
        return Made({})
    planner = Planner(Survey.of(release, load_profile(job.placed.profile)).facts)
    rows = [
        (*ends, UNUSED, *[None] * 6)
        for include in planner.codebase.includes
        if (ends := planner.codebase.ends_of(include)) in new
        and planner.judge(include, is_local=True).verdict == UNUSED
    ]
    return Made({"include_advice": TABLES["include_advice"].frame(rows)})
