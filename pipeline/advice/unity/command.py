from dataclasses import replace

import click

from doxtrend.pipeline.advice.builds.plan import USUAL_CORES, Aim, Plan
from doxtrend.pipeline.advice.builds.text import (
    aim_option,
    as_data,
    cores_option,
    in_short,
    show_plan,
    what_for,
)
from doxtrend.pipeline.advice.question import Question
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import OF_RELEASE, rows
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import show, show_json, size, with_share
from doxtrend.pipeline.text.wording import abridged

EXAMPLES = ["unity", "unity --for clean --cores 16 --format json"]


@click.option("--target", metavar="NAME", help="Only this target.")
@aim_option
@cores_option(str(USUAL_CORES))
@options.output_format(has_csv=False)
def unity(question: Question, target: str | None, aim: Aim, cores: int | None, form: str) -> None:
    """Estimate which sources to compile together, with no build."""
    key = question.key
    plan, saved = _plan_for(question, aim, cores or USUAL_CORES)
    if target is not None:
        names = sorted({one.name for one in plan.targets})
        if target not in names:
            raise UsageError(f"{key} has no target {target}. It has {abridged(names, 20)}.")
        plan = replace(plan, targets=[one for one in plan.targets if one.name == target])
    question.show_caveats(form, *plan.notes)
    about = what_for(plan)
    if form == "json":
        show_json(list(map(as_data, plan.targets)))
    else:
        show(f"The plan of {key.project} {key.release} {about}: {in_short(plan)}.")
        saving = with_share(size(saved), saved, whole_bytes(question.facts))
        show(f"Over all targets, the compiler no longer reads {saving}.")
        show("It is an estimate. With CMake, `doxtrend speedup BUILD_DIR` proves and times it.")
        show_plan(plan)


def _plan_for(question: Question, aim: Aim, cores: int) -> tuple[Plan, int]:
    """Returns the plan and the bytes that it saves. The run has made the one for the defaults."""
    key, query = question.key, f"from internal.unity_plans {OF_RELEASE}"
    if (aim, cores) == ("edits", USUAL_CORES):
        for row in rows(question.connection, query, **key._asdict()):
            return Plan.from_json(row["plan"]), row["saved_bytes"]
    # Not at the top: the other commands start faster without these.
    from doxtrend.pipeline.advice.survey import Survey, obstacle_in
    from doxtrend.pipeline.advice.unity.work import estimated_plan
    from doxtrend.pipeline.database.releases import published_release
    from doxtrend.pipeline.weights.profile import load_profile

    placed = published_release(question.home, key)
    release, has_bytes = placed.load(), question.facts["build_bytes"] is not None
    if obstacle := obstacle_in(release) if has_bytes else "its bytes are unknown":
        raise DoxtrendError(f"{key} can get no plan: {obstacle}.")
    survey = Survey.of(release, load_profile(placed.profile))
    return estimated_plan(survey, placed, aim, cores)
