"""doxtrend unity"""

from dataclasses import replace

import click

from doxtrend.pipeline.advice.question import Question
from doxtrend.pipeline.advice.unity import flags
from doxtrend.pipeline.advice.unity.cmake import cmake_text
from doxtrend.pipeline.advice.unity.plan import USUAL_CORES, Aim
from doxtrend.pipeline.advice.unity.text import as_data, in_short, show_plan, what_for
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.terminal.output import show, show_json, size, with_share, write
from doxtrend.pipeline.text.wording import abridged

EXAMPLES = ["unity", "unity --for clean --cores 16 --format cmake > doxtrend.cmake"]


@click.option("--target", metavar="NAME", help="Only this target.")
@flags.aim
@flags.cores(str(USUAL_CORES))
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "cmake"]),
    default="table",
    show_default=True,
)
def unity(question: Question, target: str | None, aim: Aim, cores: int | None, form: str) -> None:
    """Say which sources to compile together, with no build."""
    # Not at the top: the other commands start faster without it.
    from doxtrend.pipeline.advice.unity.published import planner_for

    planner, key = planner_for(question), question.key
    if isinstance(planner, str):
        raise DoxtrendError(f"{key} can get no plan: {planner}.")
    plan = planner.plan(aim, cores or USUAL_CORES)
    saved = planner.saved_bytes(plan)
    if target is not None:
        names = sorted({one.name for one in plan.targets})
        if target not in names:
            raise UsageError(f"{key} has no target {target}. It has {abridged(names, 20)}.")
        plan = replace(plan, targets=[one for one in plan.targets if one.name == target])
    question.show_doubts(form, *plan.notes)
    about = what_for(plan)
    if form == "json":
        show_json(list(map(as_data, plan.targets)))
    elif form == "cmake":
        write(cmake_text(plan, f"doxtrend has planned this {about}. No build has proved it."))
    else:
        show(f"The plan of {key.project} {key.release} {about}: {in_short(plan)}.")
        saving = with_share(size(saved), saved, whole_bytes(question.facts))
        show(f"Over all targets, the compiler no longer reads {saving}.")
        show(
            "No build has proved it. With CMake, `doxtrend speedup BUILD_DIR` proves and times it."
        )
        show_plan(plan)
