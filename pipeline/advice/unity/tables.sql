-- An estimate of which sources to compile together, for edits on four cores. One row per source of
-- a target.
-- Dagster: group answers; preview by unity_group
create table unity_advice (
    project varchar,
    release varchar,
    -- Its name in the build. Else its units share their flags or language.
    target varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- The number of its group. NULL if it is compiled alone.
    unity_group bigint,
    -- Its place in the group, from 1.
    position bigint,
    -- Why it is alone.
    reason varchar,
    primary key (project, release, target, path)
);

-- One row per release, with the bytes that the whole plan saves, its precompiled headers too.
-- `plan` has all of it as JSON, for the command.
create table internal.unity_plans (
    project varchar,
    release varchar,
    saved_bytes bigint,
    sources bigint,
    groups bigint,
    plan varchar
);
