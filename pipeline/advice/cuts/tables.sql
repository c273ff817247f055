-- Which include to cut, and why the others stay. One row per include, of a project file or an
-- external.
-- Dagster: group answers; preview by rank
create table include_advice (
    project varchar,
    release varchar,
    -- The path of the file that has the include.
    includer varchar,
    -- A project file's path, or an external's name as spelled.
    included varchar,
    -- The included name is no project file.
    is_external boolean,
    -- unused, declare, narrow, needed or unknown.
    verdict varchar,
    -- Up to twelve names that the includer needs of it.
    symbols varchar[],
    -- How far build_bytes falls with the cut, after all of its edits.
    net_bytes bigint,
    -- From 1, by net_bytes. NULL unless it is a cut that saves something.
    rank bigint,
    -- Other people's code includes the includer, and a cut may break it.
    is_public boolean,
    -- The verdict in a sentence.
    reason varchar,
    -- What a public includer no longer brings after the cut.
    users_lose varchar[],
    primary key (project, release, includer, included, is_external)
);

-- How to make each cut. One row per edit that a cut needs.
-- Dagster: group answers; preview by rank
create table advice_edits (
    project varchar,
    release varchar,
    -- The cut's rank in include_advice.
    rank bigint,
    -- The file to edit.
    path varchar,
    -- remove, include or declare.
    action varchar,
    -- The line to remove or to add.
    text varchar,
    primary key (project, release, rank, path, action, text)
);

-- One row per rule, with how many includes it has left without a verdict, and its commonest reason.
create table internal.unknown_verdicts (
    project varchar,
    release varchar,
    rule varchar,
    includes bigint,
    example varchar
);
