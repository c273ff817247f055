"""The step that places a release's files in components, and tests its includes by the rules."""

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Job, Step

TABLES = Tables(__file__)


def _settings(job: Job) -> object:
    settings = job.placed.settings
    bans = settings.budgets.model_dump(include={"forbidden_dependencies", "forbidden_includes"})
    components, layers = settings.architecture.components, settings.architecture.layers
    return list(components.items()) or job.placed.layout, layers, bans


ARCHITECTURE = Step(
    "architecture",
    f"{__package__}.work:find_architecture",
    TABLES,
    inputs=(FIGURES,),
    depends_on=_settings,
    may_fail=Failure("step_failed", "Its components and violations are unknown"),
)
