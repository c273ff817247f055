"""The step that measures a release."""

from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.steps.step import Step

TABLES = Tables(__file__)


FIGURES = Step("figures", f"{__package__}.work:measure", TABLES)
