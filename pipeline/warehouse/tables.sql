-- The order of releases, and how complete their evidence is. One row per release.
-- Dagster: group documentation; preview by ordinal desc
create table releases (
    project varchar,
    release varchar,
    -- Its place in the project's order, from 1.
    ordinal bigint,
    -- Its predecessor: the highest lower version that is not dated later.
    previous_release varchar,
    -- The Doxygen that wrote it, where the output tells.
    doxygen_version varchar,
    -- The kinds of evidence that were read, the most reliable first.
    evidence varchar[],
    -- What costs count: lines, or files where listings are lacking.
    cost_unit varchar,
    -- The share of its files whose includes are known, from 0 to 1.
    coverage double,
    -- Its date in UTC, from git, from its period or from the setting `dates`.
    released_at timestamp,
    -- The git commit that it was read from.
    commit varchar,
    -- The project number that its Doxygen pages show.
    version varchar,
    -- When Doxygen wrote its pages, by the clock of that machine.
    generated_at timestamp,
    -- day, week or month, for a release of a source with `every`.
    period varchar,
    -- The releases that lead up to it through previous_release.
    earlier_releases bigint,
    primary key (project, release)
);

-- The figures to follow across releases. One row per release.
-- Dagster: group answers
create table release_summary (
    project varchar,
    release varchar,
    -- Project files.
    files bigint,
    -- Project files that are headers.
    headers bigint,
    -- Project files that are units.
    units bigint,
    -- Includes between project files.
    includes bigint,
    -- The greatest depth of a file.
    max_depth bigint,
    -- The mean depth of the files whose depth is known.
    mean_depth double,
    -- The expanded size of all units, in releases.cost_unit.
    build_cost bigint,
    -- The pairs (a, b) where a is or reaches b, over files squared.
    propagation_cost double,
    -- Include cycles. Below full coverage: a lower bound, and NULL for none.
    cycles bigint,
    -- Files added, removed, renamed or modified.
    files_changed bigint,
    -- The includes of every file of the release are known for certain.
    is_exact boolean,
    -- The expanded_bytes of all units: what a full build reads.
    build_bytes bigint,
    -- The measured seconds of all compilations. NULL unless all have one.
    build_seconds double,
    -- The units that reach an external whose bytes are unknown.
    unweighed_units bigint,
    -- What the mean recent commit makes the build read again.
    commit_bytes bigint,
    primary key (project, release)
);

-- What went wrong in each release, and whether it is mended. One row per new cycle, broken budget
-- or budget that cannot be judged, in the release that brought it.
-- Dagster: group answers; preview by is_open desc
create table budget_findings (
    project varchar,
    release varchar,
    -- The key of the budget in the settings, or new_cycle.
    rule varchar,
    -- What is broken, with the include to blame, its cost and its commit.
    message varchar,
    -- The file that has the include which is most to blame, if any is.
    includer varchar,
    -- What that includes: a project file's path, or an external's name.
    included varchar,
    -- The commit in which that include came. Only code from git has one.
    commit varchar,
    -- broken, or unknown where the budget could not be judged.
    verdict varchar,
    -- It is neither mended nor accepted.
    is_open boolean,
    -- The first later release that no longer has its cause.
    closed_in varchar,
    -- Names the finding for as long as its cause is the same.
    finding_id varchar,
    primary key (project, release, finding_id)
);

-- One row per file or include that causes a finding, under the paths of the finding's release.
-- `baseline` is the release that it was judged against, and NULL for a rule that needs none.
create table internal.finding_causes (
    project varchar,
    release varchar,
    finding_id varchar,
    baseline varchar,
    path varchar,
    included varchar,
    is_external boolean
);

-- What was damaged, missing or undecided. One row per finding about the input.
-- Dagster: group documentation
create table diagnostics (
    project varchar,
    release varchar,
    -- error, warning or info.
    severity varchar,
    -- The kind of finding.
    code varchar,
    -- The project file or output file that it is about, if any.
    path varchar,
    -- What was found, and what was done about it.
    message varchar,
    primary key (project, release, code, path, message)
);

-- The projects of a home side by side. One row per project, at its newest release. Each change is
-- against `baseline`.
-- Dagster: group answers
create table project_summary (
    project varchar,
    release varchar,
    -- The date of that release.
    released_at timestamp,
    -- How many releases the project has.
    releases bigint,
    -- Project files.
    files bigint,
    -- Translation units.
    units bigint,
    -- Includes between project files.
    includes bigint,
    -- The greatest depth of a file.
    max_depth bigint,
    -- Include cycles.
    cycles bigint,
    -- What a full build reads.
    build_bytes bigint,
    -- What the project's costs count: lines, or files where listings are lacking.
    cost_unit varchar,
    -- The build's cost where that counts lines, and else NULL.
    build_lines bigint,
    -- The build's cost where that counts files, and else NULL.
    build_files bigint,
    -- The includes of every file are known for certain.
    is_exact boolean,
    -- The latest release in its history that is at least 90 days older, or else its predecessor.
    baseline varchar,
    -- How many files it has gained.
    files_change bigint,
    -- How many includes it has gained.
    includes_change bigint,
    -- How much the greatest depth has grown.
    max_depth_change bigint,
    -- How many cycles it has gained.
    cycles_change bigint,
    -- The growth of build_bytes, in percent.
    build_bytes_change_percent double,
    -- The growth of the build's cost, in percent. It is NULL if the two differ in cost_unit.
    build_cost_change_percent double,
    -- Findings that are neither mended nor accepted.
    open_findings bigint,
    primary key (project)
);

-- One row per release that is being added, which the models read as stored_releases.
create table staged.added_releases (
    project varchar,
    release varchar,
    ordinal bigint,
    previous_release varchar,
    is_advised boolean,
    period varchar,
    released_at varchar,
    earlier_releases bigint,
    doxygen_version varchar,
    evidence varchar[],
    cost_unit varchar,
    coverage double,
    is_exact boolean,
    build_cost bigint,
    build_bytes bigint,
    unweighed_units bigint,
    commit varchar,
    version varchar,
    generated_at varchar
);
