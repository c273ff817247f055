"""The step that places a release's files in components, and tests its includes by the rules."""

from typing import TYPE_CHECKING

from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Failure, Job, Step

if TYPE_CHECKING:
    from doxtrend.pipeline.store.placed import Placed

TABLES = Tables(__file__)


def unknown_components(placed: "Placed") -> list[str]:
    """Returns the names in `layers` that are no component of the project's newest release."""
    given = placed.settings.architecture
    known = given.components or placed.layout.components
    return sorted({name for layer in given.layers for name in layer}.difference(known))


def _settings(job: Job) -> object:
    settings = job.placed.settings
    bans = settings.budgets.model_dump(include={"forbidden_dependencies", "forbidden_includes"})
    components, layers = settings.architecture.components, settings.architecture.layers
    # A new folder changes the list of components, which only a message about `layers` shows.
    layout = job.placed.layout._replace(components=())
    return list(components.items()) or layout, layers, bans, unknown_components(job.placed)


ARCHITECTURE = Step(
    "architecture",
    f"{__package__}.work:find_architecture",
    TABLES,
    inputs=(FIGURES,),
    depends_on=_settings,
    may_fail=Failure("step_failed", "Its components and violations are unknown"),
)
