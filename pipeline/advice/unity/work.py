"""The plan of a release, as rows."""

from collections.abc import Iterator

from doxtrend.pipeline.advice.precompile.step import CANDIDATES, ODD_SOURCES, TARGETS
from doxtrend.pipeline.advice.survey import survey_for
from doxtrend.pipeline.advice.unity.plan import USUAL_CORES, Plan
from doxtrend.pipeline.advice.unity.planner import Offered, Planner
from doxtrend.pipeline.advice.unity.step import SAVINGS, UNITY_ADVICE
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.recent_commits import recent_commits

OFFERED = (CANDIDATES, ODD_SOURCES, TARGETS)


def plan_groups(job: Job) -> Made:
    survey = survey_for(job)
    if isinstance(survey, str):
        return Made({})
    offered = Offered(*(job.inputs["precompile"].read(one.stem).to_dicts() for one in OFFERED))
    planner = Planner(survey, offered, recent_commits(job.placed, survey.facts.codebase.index))
    plan = planner.plan("edits", USUAL_CORES)
    grouped = {(t.name, path): number for t in plan.targets for path, number in t.groups.items()}
    savings = [(planner.saved_bytes(plan), len(grouped), len(set(grouped.values())))]
    tables = {
        UNITY_ADVICE.stem: UNITY_ADVICE.frame(advice_rows(plan)),
        SAVINGS.stem: SAVINGS.frame(savings),
    }
    return Made(tables)


def advice_rows(plan: Plan) -> Iterator[tuple[str, str, int | None, int | None, str | None]]:
    for target in plan.targets:
        for number, members in target.members().items():
            for position, source in enumerate(members, start=1):
                yield target.name, source.path, number, position, None
        for path, reason in sorted(target.alone.items()):
            yield target.name, path, None, None, reason
