"""Every step, and so every table of the warehouse."""

from doxtrend.pipeline.advice.kinds import advice_steps
from doxtrend.pipeline.commits.step import ACTIVITY, COMMITS, EDIT_COMMITS, UNIT_COMMITS
from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.history.step import COMPARISON
from doxtrend.pipeline.model.tables import (
    ALL_KNOWN,
    FLAG,
    INTEGER,
    REAL,
    TEXT,
    TEXTS,
    internal,
    public,
)
from doxtrend.pipeline.times.step import TIMES

# Each step comes after its inputs.
STEPS = (FIGURES, COMPARISON, *advice_steps(), TIMES, COMMITS, ACTIVITY)

# These tables gather what all steps have found.
RELEASES = public(
    "releases",
    "documentation",
    "The order of releases, and how complete their evidence is.",
    "release",
    ("ordinal", INTEGER, "Its place in the project's order, from 1."),
    (
        "previous_release",
        TEXT,
        "Its predecessor: the highest lower version that is not dated later.",
    ),
    ("doxygen_version", TEXT, "The Doxygen that wrote it, where the output tells."),
    ("evidence", TEXTS, "The kinds of evidence that were read, the most reliable first."),
    ("cost_unit", TEXT, "What costs count: lines, or files where listings are lacking."),
    ("coverage", REAL, "The share of its files whose includes are known, from 0 to 1."),
    (
        "released_at",
        "TIMESTAMP",
        "Its date in UTC, from git, from its period or from the setting `dates`.",
    ),
    ("commit", TEXT, "The git commit that it was read from."),
    ("version", TEXT, "The project number that its Doxygen pages show."),
    ("generated_at", "TIMESTAMP", "When Doxygen wrote its pages, by the clock of that machine."),
    ("period", TEXT, "day, week or month, for a release of a source with `every`."),
    ("earlier_releases", INTEGER, "The releases that lead up to it through previous_release."),
    top="ordinal desc",
)
RELEASE_SUMMARY = public(
    "release_summary",
    "answers",
    "The figures to follow across releases.",
    "release",
    ("files", INTEGER, "Project files."),
    ("headers", INTEGER, "Project files that are headers."),
    ("units", INTEGER, "Project files that are units."),
    ("includes", INTEGER, "Includes between project files."),
    ("max_depth", INTEGER, "The greatest depth of a file."),
    ("mean_depth", REAL, "The mean depth of the files whose depth is known."),
    ("build_cost", INTEGER, "The expanded size of all units, in releases.cost_unit."),
    ("propagation_cost", REAL, "The pairs (a, b) where a is or reaches b, over files squared."),
    (
        "cycles",
        INTEGER,
        "Include cycles. Below full coverage: a lower bound, and NULL for none.",
    ),
    ("files_changed", INTEGER, "Files added, removed, renamed or modified."),
    ALL_KNOWN,
    ("build_bytes", INTEGER, "The expanded_bytes of all units: what a full build reads."),
    (
        "build_seconds",
        REAL,
        "The measured seconds of all compilations. NULL unless all have one.",
    ),
    ("unweighed_units", INTEGER, "The units that reach an external whose bytes are unknown."),
    ("commit_bytes", INTEGER, "What the mean recent commit makes the build read again."),
)
BUDGET_FINDINGS = public(
    "budget_findings",
    "answers",
    "What went wrong in each release, and whether it is mended.",
    "new cycle, broken budget or budget that cannot be judged, in the release that brought it",
    ("rule", TEXT, "The key of the budget in the settings, or new_cycle."),
    ("message", TEXT, "What is broken, with the include to blame, its cost and its commit."),
    ("includer", TEXT, "The file that has the include which is most to blame, if any is."),
    ("included", TEXT, "What that includes: a project file's path, or an external's name."),
    ("commit", TEXT, "The commit in which that include came. Only code from git has one."),
    ("verdict", TEXT, "broken, or unknown where the budget could not be judged."),
    ("is_open", FLAG, "It is neither mended nor accepted."),
    ("closed_in", TEXT, "The first later release that no longer has its cause."),
    ("finding_id", TEXT, "Names the finding for as long as its cause is the same."),
    key="finding_id",
    top="is_open desc",
)
# Each row is a file or an include that causes a finding, under the paths of the finding's release.
# `baseline` is the release that it was judged against, and NULL for a rule that needs none.
FINDING_CAUSES = internal(
    "finding_causes", finding_id=TEXT, baseline=TEXT, path=TEXT, included=TEXT, is_external=FLAG
)
DIAGNOSTICS = public(
    "diagnostics",
    "documentation",
    "What was damaged, missing or in doubt.",
    "finding about the input",
    ("severity", TEXT, "error, warning or info."),
    ("code", TEXT, "The kind of finding."),
    ("path", TEXT, "The project file or output file that it is about, if any."),
    ("message", TEXT, "What was found, and what was done about it."),
    key="code path message",
)

DECLARED = (
    RELEASES,
    RELEASE_SUMMARY,
    *(table for step in STEPS for table in step.tables),
    UNIT_COMMITS,
    EDIT_COMMITS,
    BUDGET_FINDINGS,
    FINDING_CAUSES,
    DIAGNOSTICS,
)
TABLES = {table.name: table for table in DECLARED if table.name == table.stem}
INTERNAL_TABLES = {table.name: table for table in DECLARED if table.name.startswith("internal.")}
ADVICE_TABLES = [table.name for step in STEPS if step.is_advice for table in step.tables]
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
    " releases.",
    "include_diff": "include_diff(project, old, new): the includes gained and lost between any two"
    " releases, with their cost.",
    "external_diff": "external_diff(project, old, new): the same for includes of externals.",
}
