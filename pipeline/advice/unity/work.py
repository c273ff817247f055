"""The plan of a release, as rows."""

from collections.abc import Iterator

from doxtrend.pipeline.advice.builds.plan import USUAL_CORES, Aim, Plan
from doxtrend.pipeline.advice.builds.planner import Planner
from doxtrend.pipeline.advice.survey import Survey, survey_for
from doxtrend.pipeline.advice.unity.step import STEP
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.placed import Placed, recent_commits


def plan_groups(job: Job) -> Made:
    survey = survey_for(job)
    if isinstance(survey, str):
        return Made({})
    plan, saved = estimated_plan(survey, job.placed, "edits", USUAL_CORES)
    groups = [members for target in plan.targets for members in target.members().values()]
    savings = saved, sum(map(len, groups)), len(groups), plan.to_json()
    return Made(STEP.tables.frames(unity_advice=_advice_rows(plan), unity_plans=[savings]))


def estimated_plan(survey: Survey, placed: Placed, aim: Aim, cores: int) -> tuple[Plan, int]:
    """Returns the plan, and the bytes that the compiler no longer reads with it."""
    commits = recent_commits(placed, survey.facts.codebase.index)
    planner = Planner(survey, [commit.paths for commit in commits], aim)
    plan = planner.plan(cores)
    numbered = 0  # The numbers of the groups hold for the whole build.
    for target in plan.targets:
        target.groups = {source: numbered + number for source, number in target.groups.items()}
        numbered = max(target.groups.values(), default=numbered)
    return plan, round(planner.estimate(None).read - planner.estimate(plan).read)


def _advice_rows(plan: Plan) -> Iterator[tuple[str, str, int | None, int | None, str | None]]:
    for target in plan.targets:
        for number, members in target.members().items():
            for position, source in enumerate(members, start=1):
                yield target.name, source.path, number, position, None
        for source, reason in sorted(target.alone.items()):
            yield target.name, source.path, None, None, reason
