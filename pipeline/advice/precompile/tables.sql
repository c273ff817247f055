-- What each target can precompile, as far as simple rules show it to be safe. One row per line of a
-- target's precompiled header.
-- Dagster: group answers; preview by saved_bytes desc
create table precompile_advice (
    project varchar,
    release varchar,
    -- Its name in the build. Else its units share their flags or language.
    target varchar,
    -- From 1, in the order of the header.
    position bigint,
    -- A project file's path, or an external's name as spelled.
    included varchar,
    -- The included name is no project file.
    is_external boolean,
    -- The units of the target that reach it.
    units bigint,
    -- What it saves beyond the lines above, less writing and loading it.
    saved_bytes bigint,
    primary key (project, release, target, position)
);

-- Which sources must be compiled without their target's precompiled header. One row per source that
-- does without the header.
-- Dagster: group answers
create table precompile_skips (
    project varchar,
    release varchar,
    -- Its name in the build. Else its units share their flags or language.
    target varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- What the header could change in it, or why it cannot share one.
    reason varchar,
    primary key (project, release, target, path)
);

-- One row per line that gains in a precompiled header, whether or not it is known to be safe.
create table internal.precompile_candidates (
    project varchar,
    release varchar,
    target varchar,
    position bigint,
    included varchar,
    is_external boolean,
    units bigint,
    saved_bytes bigint
);

-- One row per target, with why it gets no precompiled header, if so.
create table internal.precompile_targets (
    project varchar,
    release varchar,
    target varchar,
    is_cpp boolean,
    units varchar[],
    bytes bigint,
    obstacle varchar
);

-- One row per source that must do without its precompiled header.
create table internal.precompile_odd_sources (
    project varchar,
    release varchar,
    target varchar,
    path varchar,
    reason varchar,
    cmake_path varchar
);
