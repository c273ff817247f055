"""Reading the scratch copy once it is built, in a home of its own."""

from pathlib import Path

from doxtrend.pipeline.advice.question import Question
from doxtrend.pipeline.advice.remedies import best_advice
from doxtrend.pipeline.advice.unity.evidence import Evidence
from doxtrend.pipeline.advice.unity.planner import Planner
from doxtrend.pipeline.advice.unity.published import planner_for
from doxtrend.pipeline.answers.repeats import repeated_compilations
from doxtrend.pipeline.answers.selection import choose_release, release_facts
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Source, load_settings
from doxtrend.pipeline.config.settings_editor import record_source
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.refresh import Progress, refreshing
from doxtrend.pipeline.speedup.copy import Copy
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.terminal.output import size, with_share

_NEED_AN_EDIT = ("cuts", "splits")


def read_copy(copy: Copy, scratch: Path, evidence: Evidence | None) -> tuple[Planner, list[str]]:
    """Returns the planner, and sentences on what edits of the code could save."""
    home = Home(scratch / "home")
    source = Source(
        location=str(copy.checkout),
        release="checkout",
        from_source=True,
        compile_commands=str(copy.build),
    )
    record_source(home, "code", source, [])
    with home.lock(), refreshing(home, load_settings(home), Request(), Progress()) as run:
        connection = run.warehouse()
        problems = [t.message for t in run.plan.troubles] + [e.message for _, e in run.errors]
        if problems:
            raise DoxtrendError(f"Cannot read the code. {copy.shown(problems[0])}")
        facts = release_facts(connection, choose_release(connection, None, None))
        planner = planner_for(Question(home, connection, facts), evidence)
        if isinstance(planner, str):
            raise DoxtrendError(f"There can be no plan: {planner}.")
        by_hand = [
            f"{action}: {with_share(size(saved), saved, whole)}. See `doxtrend {command}`."
            for command, action, saved, whole in best_advice(connection, facts, 1).remedies
            if command in _NEED_AN_EDIT
        ]
        return planner, [*filter(None, [repeated_compilations(connection, facts)]), *by_hand]
