"""Every step, and so every table of the warehouse."""

from doxtrend.pipeline.advice.kinds import advice_steps
from doxtrend.pipeline.architecture.step import ARCHITECTURE
from doxtrend.pipeline.commits.step import ACTIVITY, COMMITS
from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.history.step import COMPARISON
from doxtrend.pipeline.model.tables import Tables
from doxtrend.pipeline.times.step import TIMES

# Each step comes after its inputs.
STEPS = (FIGURES, COMPARISON, ARCHITECTURE, *advice_steps(), TIMES, COMMITS, ACTIVITY)


_GATHERED = Tables(__file__)  # These gather what all steps have found.
_BY_STEM = {stem: table for step in STEPS for stem, table in step.tables.items()}
DECLARED = list((_GATHERED | _BY_STEM).values())
ADDED_RELEASES = _GATHERED["added_releases"]
TABLES = {table.name: table for table in DECLARED if table.name == table.stem}
INTERNAL_TABLES = {table.name: table for table in DECLARED if table.name.startswith("internal.")}
ADVICE_TABLES = [table.name for step in STEPS if step.is_advice for table in step.tables.values()]
INTERNAL_MACROS = (
    *("lineage", "refuse_unknown_releases", "include_differences", "priced_changes"),
    *("cycle_novelty", "ranked_headers", "causes_in"),
)

MACROS = ("header_history", "include_chain", "release_diff", "include_diff", "external_diff")
