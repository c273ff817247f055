-- How the graph changed. One row per include of a project file that was gained or lost since the
-- release before.
-- Dagster: group history
create table include_changes (
    project varchar,
    release varchar,
    -- The path of the file that has the include.
    includer varchar,
    -- The path of the project file that it includes.
    included varchar,
    -- added or removed. A renamed file goes by its new path.
    change varchar,
    -- The commit in which it came or went. Only code from git has one.
    commit varchar,
    -- The first line of that commit's message.
    commit_subject varchar,
    -- Its line came or went. If false, both releases have it under an #if, and only one takes it.
    is_written boolean,
    primary key (project, release, includer, included)
);

-- Which externals came and went. One row per include of an external that was gained or lost since
-- the release before.
-- Dagster: group history
create table external_changes (
    project varchar,
    release varchar,
    -- The path of the file that has the include.
    includer varchar,
    -- The external's name as spelled.
    included varchar,
    -- added or removed. A renamed file goes by its new path.
    change varchar,
    -- The commit in which it came or went. Only code from git has one.
    commit varchar,
    -- The first line of that commit's message.
    commit_subject varchar,
    -- Its line came or went. If false, both releases have it under an #if, and only one takes it.
    is_written boolean,
    primary key (project, release, includer, included)
);

-- What happened to each file. One row per file in this release or the one before; a project's first
-- release has none.
-- Dagster: group history; preview by lines_added desc
create table churn (
    project varchar,
    release varchar,
    -- The file's path; for a removed file, its last one.
    path varchar,
    -- Its path in the release before. NULL for an added file.
    previous_path varchar,
    -- added, removed, renamed, modified or unchanged. NULL if nothing tells.
    status varchar,
    -- Lines that are new, white space and blank lines aside.
    lines_added bigint,
    -- Lines that are gone, white space and blank lines aside.
    lines_removed bigint,
    -- Its added rows in include_changes.
    includes_added bigint,
    -- Its removed rows in include_changes.
    includes_removed bigint,
    -- Its depth less its depth in the release before.
    depth_change bigint,
    -- It was edited, added or removed. A mere move is no change.
    is_changed boolean,
    -- The same, but false where only comments changed.
    is_code_changed boolean,
    -- The commits that touched it since the release before, merges aside.
    commits bigint,
    primary key (project, release, path)
);

-- How a release can break its users' builds. One row per header that a header reached in the
-- release before, and reaches no longer.
-- Dagster: group history
create table lost_includes (
    project varchar,
    release varchar,
    -- The header that stopped bringing it in.
    path varchar,
    -- A project file's path, or an external's name as spelled.
    lost varchar,
    -- The lost name is no project file.
    is_external boolean,
    primary key (project, release, path, lost, is_external)
);

-- Files that include each other. One row per file in a cycle.
-- Dagster: group history; preview by is_new desc
create table include_cycles (
    project varchar,
    release varchar,
    -- Numbers the cycles of one release, from 1.
    cycle_id bigint,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- A newly written include made or widened the cycle. NULL if nothing tells.
    is_new boolean,
    primary key (project, release, path)
);

-- The headers that both change often and rebuild much. One row per header.
-- Dagster: group answers; preview by rank
create table hotspot_headers (
    project varchar,
    release varchar,
    -- From 1, by score (NULL last), then rebuild_cost, then path.
    rank bigint,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- change_rate times rebuild_cost.
    score double,
    -- The share of releases or commits that changed it; recent ones weigh more.
    change_rate double,
    -- The expanded size of the units that are or reach it: what a change to it compiles again.
    rebuild_cost bigint,
    -- A forecast that it changes in the next release, from 0 to 1.
    change_chance double,
    -- change_chance times rebuild_bytes.
    expected_bytes double,
    -- What change_rate is a share of: releases or commits.
    rate_of varchar,
    primary key (project, release, path)
);

-- One row per include that differs between a release and its predecessor, with its commit.
create table internal.step_differences (
    project varchar,
    release varchar,
    includer varchar,
    included varchar,
    is_external boolean,
    old_release varchar,
    new_release varchar,
    change varchar,
    other_includer varchar,
    other_included varchar,
    includer_id varchar,
    included_id varchar,
    commit varchar,
    commit_subject varchar,
    commit_url varchar,
    line bigint,
    is_real boolean,
    is_written boolean
);

-- One row per file of a release or its predecessor. `fate` is added, removed, renamed or kept. It
-- is NULL if one of the two cannot show the file.
create table staged.pairs (
    project varchar,
    release varchar,
    path varchar,
    previous_path varchar,
    fate varchar,
    lines_added bigint,
    lines_removed bigint,
    are_includes_known boolean,
    is_code_different boolean
);
