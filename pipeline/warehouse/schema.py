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
TABLES = {table.name: table for table in DECLARED if table.name == table.stem}
INTERNAL_TABLES = {table.name: table for table in DECLARED if table.name.startswith("internal.")}
ADVICE_TABLES = [table.name for step in STEPS if step.is_advice for table in step.tables.values()]
INTERNAL_MACROS = (
    *("lineage", "refuse_unknown_releases", "include_differences", "priced_changes"),
    *("cycle_novelty", "ranked_headers", "causes_in"),
)

MACROS = {
    "header_history": "header_history(project, path): a header's cost, rank and changes in each"
    " release, through renames.",
    "include_chain": "include_chain(project, release, file, header): a shortest chain of includes"
    " from one file to another, or to an external.",
    "release_diff": "release_diff(project, old, new): each file's size, depth and reach in any two"
    " releases. `is_edited` tells whether its lines differ, and is NULL unless both list it.",
    "include_diff": "include_diff(project, old, new): the includes gained and lost between any two"
    " releases, with their cost.",
    "external_diff": "external_diff(project, old, new): the same for includes of externals.",
}
