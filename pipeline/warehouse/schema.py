"""Every table of the warehouse. The DDL, comments, checks, assets and docs all come from here."""

from typing import NamedTuple


class Column(NamedTuple):
    name: str
    type: str
    description: str


class Table(NamedTuple):
    name: str
    group: str
    purpose: str
    grain: str  # Completes "One row per ...".
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    preview_order: str
    is_per_release: bool  # Its asset is partitioned.

    @property
    def description(self) -> str:
        return f"{self.purpose} One row per {self.grain}."


TEXT, TEXTS, INTEGER, REAL, FLAG = "VARCHAR", "VARCHAR[]", "BIGINT", "DOUBLE", "BOOLEAN"

_RELEASE = (
    ("project", TEXT, "The project's name in doxtrend.toml."),
    ("release", TEXT, "The release's name, as text."),
)
_PATH = ("path", TEXT, "The file's path, relative and with forward slashes.")
_INCLUDER = ("includer", TEXT, "The path of the file that has the include.")
_INCLUDED = ("included", TEXT, "The path of the project file that it includes.")
_NAMED = ("included", TEXT, "A project file's path, or an external's name as spelled.")
_IS_EXTERNAL = ("is_external", FLAG, "The included name is no project file.")
_REBUILD_COST = (
    "rebuild_cost",
    INTEGER,
    "The expanded size of the units that are or reach it: what a change to it compiles again.",
)
_EXTERNAL = ("included", TEXT, "The external's name as spelled.")
_TARGET = ("target", TEXT, "Its name in the build. Else its units share their flags or language.")
_CHANGE = ("change", TEXT, "added or removed. A renamed file goes by its new path.")
_COMMIT = (
    (
        "commit",
        TEXT,
        "The commit in which it came or went. Only code from git has one.",
    ),
    ("commit_subject", TEXT, "The first line of that commit's message."),
)
_ALL_KNOWN = ("is_exact", FLAG, "The includes of every file of the release are known for certain.")


def _table(
    name: str,
    group: str,
    purpose: str,
    grain: str,
    *columns: tuple[str, str, str],
    key: str = "",
    top: str = "",
    per_release: bool = False,
) -> Table:
    return Table(
        name,
        group,
        purpose,
        grain,
        ("project", "release", *key.split()),
        tuple(Column(*column) for column in (*_RELEASE, *columns)),
        top,
        per_release,
    )


_TABLES = (
    _table(
        "files",
        "documentation",
        "The C-family files of the output or the code.",
        "project file",
        _PATH,
        ("file_id", TEXT, "Names the file across a project's releases, through renames."),
        ("kind", TEXT, "source or header."),
        ("directory", TEXT, "The folder of the path, or a dot for the top folder."),
        ("lines", INTEGER, "The highest line number in its listing. NULL without a listing."),
        ("is_unit", FLAG, "It counts as a compilation unit in costs."),
        ("code_bytes", INTEGER, "Its code without comments, directives and white space."),
        key="path",
        top="lines",
        per_release=True,
    ),
    _table(
        "includes",
        "documentation",
        "The include graph, with its externals.",
        "include that the preprocessor took, in Doxygen or for some unit",
        _INCLUDER,
        _NAMED,
        _IS_EXTERNAL,
        ("evidence", TEXT, "Where it was read: xml, page, dot, svg, listing, map or source."),
        ("is_inferred", FLAG, "It is deduced, and not stated by Doxygen."),
        ("line", INTEGER, "Its line in the includer. NULL without a listing."),
        key="includer included is_external",
        per_release=True,
    ),
    _table(
        "inactive_includes",
        "documentation",
        "What other platforms or options would include.",
        "include that the preprocessor skipped, in Doxygen or for every unit",
        _INCLUDER,
        _NAMED,
        ("line", INTEGER, "Its line in the listing."),
        _IS_EXTERNAL,
        key="includer included line",
        per_release=True,
    ),
    _table(
        "releases",
        "documentation",
        "The order of releases, and how complete their evidence is.",
        "release",
        ("ordinal", INTEGER, "Its place in the project's order, from 1."),
        ("previous_release", TEXT, "The release before it. NULL for the first."),
        ("doxygen_version", TEXT, "The Doxygen that wrote it, where the output tells."),
        ("evidence", TEXTS, "The kinds of evidence that were read, the most reliable first."),
        ("cost_unit", TEXT, "What costs count: lines, or files where listings are lacking."),
        ("coverage", REAL, "The share of its files whose includes are known, from 0 to 1."),
        ("released_at", "TIMESTAMP", "The time of its git tag or commit, in UTC."),
        ("commit", TEXT, "The git commit that it was read from."),
        top="ordinal",
    ),
    _table(
        "include_depth",
        "graph",
        "How much each file brings in.",
        "project file",
        _PATH,
        ("depth", INTEGER, "The includes on its longest chain. The files of a cycle count as one."),
        ("deepest_chain", TEXTS, "The files on that chain, from this one on."),
        ("direct_includes", INTEGER, "The project files that it includes itself."),
        ("direct_external", INTEGER, "The externals that it includes itself."),
        ("transitive_includes", INTEGER, "The other project files that it reaches."),
        ("expanded_lines", INTEGER, "Its lines plus those of every file that it reaches."),
        ("is_exact", FLAG, "The includes of it and of all that it reaches are known for certain."),
        ("expanded_bytes", INTEGER, "What a compiler reads for it, with all externals."),
        key="path",
        top="depth",
        per_release=True,
    ),
    _table(
        "header_impact",
        "graph",
        "What each header costs the build.",
        "header",
        _PATH,
        ("direct_includers", INTEGER, "The project files that include it themselves."),
        ("transitive_includers", INTEGER, "The other project files that reach it."),
        ("units", INTEGER, "The units that are or reach it."),
        _REBUILD_COST,
        ("added_cost", INTEGER, "How far build_cost falls if it were empty. An upper bound."),
        _ALL_KNOWN,
        ("rebuild_bytes", INTEGER, "The expanded_bytes of the units that are or reach it."),
        ("added_bytes", INTEGER, "How far build_bytes falls if it were empty. An upper bound."),
        ("rebuild_seconds", REAL, "The measured seconds of the units that are or reach it."),
        key="path",
        top="rebuild_cost",
        per_release=True,
    ),
    _table(
        "include_costs",
        "graph",
        "What each include costs the build.",
        "include of a project file",
        _INCLUDER,
        _INCLUDED,
        ("added_cost", INTEGER, "How far build_cost falls if it were deleted. An upper bound."),
        ("added_bytes", INTEGER, "The same for build_bytes."),
        key="includer included",
        top="added_cost",
        per_release=True,
    ),
    _table(
        "external_headers",
        "graph",
        "What each external costs the build.",
        "external",
        ("name", TEXT, "Its name as spelled."),
        ("direct_includers", INTEGER, "The project files that include it themselves."),
        ("units", INTEGER, "The units that reach it."),
        ("bytes", INTEGER, "What a compiler reads for it alone. NULL if no profile knows it."),
        ("added_bytes", INTEGER, "How far build_bytes falls if no project file included it."),
        key="name",
        top="added_bytes",
    ),
    _table(
        "external_costs",
        "graph",
        "What each include of an external costs the build.",
        "include of an external",
        _INCLUDER,
        _EXTERNAL,
        ("units", INTEGER, "The units that are or reach the includer."),
        ("added_bytes", INTEGER, "How far build_bytes falls if it were deleted. An upper bound."),
        key="includer included",
        top="added_bytes",
    ),
    _table(
        "unit_targets",
        "graph",
        "Which target compiles which unit.",
        "unit of a target",
        _PATH,
        _TARGET,
        key="target path",
    ),
    _table(
        "target_summary",
        "graph",
        "What each target costs the build.",
        "target",
        _TARGET,
        ("units", INTEGER, "The units that it compiles."),
        ("build_bytes", INTEGER, "What a compiler reads for them, with this target's flags."),
        ("build_seconds", REAL, "Its measured compile time. NULL where none is stored."),
        key="target",
        top="build_bytes",
    ),
    _table(
        "directory_summary",
        "graph",
        "What each directory costs the build.",
        "directory, with all below it",
        ("directory", TEXT, "Its path, or a dot for the top folder, which holds everything."),
        ("files", INTEGER, "The project files in it."),
        ("units", INTEGER, "Those of them that are units."),
        ("build_bytes", INTEGER, "The expanded_bytes of those units."),
        (
            "rebuild_bytes",
            INTEGER,
            "The expanded_bytes of the units that are or reach a file in it.",
        ),
        ("build_cost", INTEGER, "The expanded size of its units, in releases.cost_unit."),
        key="directory",
        top="build_bytes",
    ),
    _table(
        "directory_dependencies",
        "graph",
        "Which directories depend on which.",
        "pair of directories with an include between them, a directory and itself too",
        ("from_directory", TEXT, "The directory of the includers."),
        ("to_directory", TEXT, "The directory of the included files."),
        ("includes", INTEGER, "The includes from the one to the other."),
        key="from_directory to_directory",
        top="includes",
    ),
    _table(
        "include_changes",
        "history",
        "How the graph changed.",
        "include of a project file that was gained or lost since the release before",
        _INCLUDER,
        _INCLUDED,
        _CHANGE,
        *_COMMIT,
        key="includer included",
    ),
    _table(
        "external_changes",
        "history",
        "Which externals came and went.",
        "include of an external that was gained or lost since the release before",
        _INCLUDER,
        _EXTERNAL,
        _CHANGE,
        *_COMMIT,
        key="includer included",
    ),
    _table(
        "churn",
        "history",
        "What happened to each file.",
        "file in this release or the one before; a project's first release has none",
        ("path", TEXT, "The file's path; for a removed file, its last one."),
        ("previous_path", TEXT, "Its path in the release before. NULL for an added file."),
        ("status", TEXT, "added, removed, renamed, modified or unchanged. NULL if nothing tells."),
        ("lines_added", INTEGER, "Lines that are new, white space and blank lines aside."),
        ("lines_removed", INTEGER, "Lines that are gone, white space and blank lines aside."),
        ("includes_added", INTEGER, "Its added rows in include_changes."),
        ("includes_removed", INTEGER, "Its removed rows in include_changes."),
        ("depth_change", INTEGER, "Its depth less its depth in the release before."),
        ("is_changed", FLAG, "It was edited, added or removed. A mere move is no change."),
        ("is_code_changed", FLAG, "The same, but false where only comments changed."),
        ("commits", INTEGER, "The commits that touched it since the release before, merges aside."),
        key="path",
        top="lines_added",
    ),
    _table(
        "lost_includes",
        "history",
        "How a release can break its users' builds.",
        "header that a header reached in the release before, and reaches no longer",
        ("path", TEXT, "The header that stopped bringing it in."),
        ("lost", TEXT, "A project file's path, or an external's name as spelled."),
        ("is_external", FLAG, "The lost name is no project file."),
        key="path lost is_external",
    ),
    _table(
        "include_cycles",
        "history",
        "Files that include each other.",
        "file in a cycle",
        ("cycle_id", INTEGER, "Numbers the cycles of one release, from 1."),
        _PATH,
        ("is_new", FLAG, "An added include made or widened the cycle. NULL if nothing tells."),
        key="path",
        top="is_new",
    ),
    _table(
        "hotspot_headers",
        "answers",
        "The headers that both change often and rebuild much.",
        "header",
        ("rank", INTEGER, "From 1, by score (NULL last), then rebuild_cost, then path."),
        _PATH,
        ("score", REAL, "change_rate times rebuild_cost."),
        (
            "change_rate",
            REAL,
            "The share of its release steps with a change; recent ones weigh more.",
        ),
        _REBUILD_COST,
        ("change_chance", REAL, "A forecast that it changes in the next release, from 0 to 1."),
        ("expected_bytes", REAL, "change_chance times rebuild_bytes."),
        key="path",
        top="score",
    ),
    _table(
        "include_advice",
        "answers",
        "Which include to cut, and why the others stay.",
        "include, of a project file or an external",
        _INCLUDER,
        _NAMED,
        _IS_EXTERNAL,
        ("verdict", TEXT, "unused, declare, narrow, needed or unknown."),
        ("symbols", TEXTS, "Up to twelve names that the includer needs of it."),
        ("net_bytes", INTEGER, "How far build_bytes falls with the cut, after all of its edits."),
        ("rank", INTEGER, "From 1, by net_bytes. NULL unless it is a cut that saves something."),
        ("is_public", FLAG, "Other people's code includes the includer, and a cut may break it."),
        ("reason", TEXT, "The verdict in a sentence."),
        ("users_lose", TEXTS, "What a public includer no longer brings after the cut."),
        key="includer included is_external",
        top="net_bytes",
    ),
    _table(
        "advice_edits",
        "answers",
        "How to make each cut.",
        "edit that a cut needs",
        ("rank", INTEGER, "The cut's rank in include_advice."),
        ("path", TEXT, "The file to edit."),
        ("action", TEXT, "remove, include or declare."),
        ("text", TEXT, "The line to remove or to add."),
        key="rank path action text",
    ),
    _table(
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
        _ALL_KNOWN,
        ("build_bytes", INTEGER, "The expanded_bytes of all units: what a full build reads."),
        (
            "build_seconds",
            REAL,
            "The measured seconds of all compilations. NULL unless all have one.",
        ),
        ("unweighed_units", INTEGER, "The units that reach an external whose bytes are unknown."),
    ),
    _table(
        "precompile_advice",
        "answers",
        "What each target should precompile.",
        "line of a target's precompiled header",
        _TARGET,
        ("position", INTEGER, "From 1, in the order of the header."),
        _NAMED,
        _IS_EXTERNAL,
        ("units", INTEGER, "The units of the target that reach it."),
        (
            "saved_bytes",
            INTEGER,
            "What it saves beyond the lines above, less writing and loading it.",
        ),
        key="target position",
        top="saved_bytes",
    ),
    _table(
        "precompile_skips",
        "answers",
        "Which sources must be compiled without their target's precompiled header.",
        "source that does without the header",
        _TARGET,
        _PATH,
        ("reason", TEXT, "What the header could change in it, or why it cannot share one."),
        key="target path",
    ),
    _table(
        "split_advice",
        "answers",
        "Which headers to split.",
        "include that only a part of a header needs",
        _PATH,
        _NAMED,
        _IS_EXTERNAL,
        ("symbols", TEXTS, "The header's own declarations that need it, or must move with those."),
        ("units_kept", INTEGER, "The units that would include the new header, or hold the bodies."),
        ("net_bytes", INTEGER, "How far build_bytes falls with the split."),
        ("rank", INTEGER, "From 1, by net_bytes."),
        (
            "moves",
            TEXT,
            "declarations, to a new header, or only their functions' bodies, to a source.",
        ),
        key="path included is_external",
        top="net_bytes",
    ),
    _table(
        "unit_times",
        "times",
        "How long a build took for each unit. `doxtrend times` stores it.",
        "compilation of a unit",
        _PATH,
        _TARGET,
        ("seconds", REAL, "From ninja's log, else from clang's trace."),
        ("frontend_seconds", REAL, "The part before code generation. Only a trace has it."),
        key="path target",
        top="seconds",
    ),
    _table(
        "header_times",
        "times",
        "How long clang took for each header. `doxtrend times` stores it.",
        "header in a trace",
        ("path", TEXT, "A project file's path, or else the path on the machine of the build."),
        ("is_external", FLAG, "It is no project file."),
        ("units", INTEGER, "The traces that have it."),
        ("seconds", REAL, "The time in it and in all that it includes, summed over the traces."),
        key="path is_external",
        top="seconds",
    ),
    _table(
        "diagnostics",
        "documentation",
        "What was damaged, missing or in doubt.",
        "finding about the input",
        ("severity", TEXT, "error, warning or info."),
        ("code", TEXT, "The kind of finding."),
        ("path", TEXT, "The project file or output file that it is about, if any."),
        ("message", TEXT, "What was found, and what was done about it."),
        key="code path message",
    ),
)

TABLES = {table.name: table for table in _TABLES}


def _internal(name: str, **types: str) -> Table:
    columns = [(column, kind, "") for column, kind in types.items()]
    return _table(f"internal.{name}", "", "", "", *columns)


_INCLUDE = {"includer": TEXT, "included": TEXT, "is_external": FLAG}

# What the models and macros need besides. It is private: sql/internal/ describes each.
INTERNAL_TABLES = {
    table.name: table
    for table in (
        _internal(
            "file_evidence",
            **dict.fromkeys(("path", "file_id", "evidence"), TEXT),
            **dict.fromkeys(("is_certain", "are_externals_named", "is_from_boxes"), FLAG),
            shows_every_file=FLAG,
            content=INTEGER,
        ),
        _internal("doubtful_includes", **_INCLUDE),
        _internal("unit_sizes", path=TEXT, files=INTEGER, lines=INTEGER, bytes=INTEGER),
        _internal("untaken_includes", path=TEXT, **_INCLUDE),
        _internal(
            "precompile_candidates",
            **dict.fromkeys(("target", "included", "spelled", "cmake_path"), TEXT),
            **dict.fromkeys(("position", "units", "saved_bytes"), INTEGER),
            is_external=FLAG,
            brings=TEXTS,
        ),
        _internal(
            "precompile_targets",
            **dict.fromkeys(("target", "obstacle"), TEXT),
            **dict.fromkeys(("units", "existing"), TEXTS),
            is_cpp=FLAG,
            bytes=INTEGER,
        ),
        _internal(
            "precompile_odd_sources",
            **dict.fromkeys(("target", "path", "cmake_path", "reason"), TEXT),
        ),
        _internal("possible_includes", **_INCLUDE, line=INTEGER, cause=TEXT),
        _internal("unknown_verdicts", rule=TEXT, includes=INTEGER, example=TEXT),
        _internal("precompile_hotspots", target=TEXT, path=TEXT, change_rate=REAL),
        _internal("cycle_members", cycle_id=INTEGER, path=TEXT),
        _internal(
            "step_differences",
            **_INCLUDE,
            **dict.fromkeys(("old_release", "new_release", "change"), TEXT),
            **dict.fromkeys(("other_includer", "other_included"), TEXT),
            **dict.fromkeys(("includer_id", "included_id"), TEXT),
            **dict.fromkeys(("commit", "commit_subject", "commit_url"), TEXT),
            line=INTEGER,
            is_real=FLAG,
        ),
    )
}
INTERNAL_MACROS = ("include_differences", "priced_changes", "cycle_novelty")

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
