-- How long a build took for each unit. `doxtrend times` stores it. One row per compilation of a
-- unit or of a precompiled header.
-- Dagster: group times; preview by seconds desc
create table unit_times (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- Its name in the build. Else its units share their flags or language.
    target varchar,
    -- Time on the clock. It is more than the CPU time on a busy machine.
    seconds double,
    -- The part before code generation. Only a trace has it.
    frontend_seconds double,
    -- ninja, for its log, or else clang, for its trace.
    measured_by varchar,
    -- The compilation makes a precompiled header.
    is_precompiled_header boolean,
    primary key (project, release, path, target)
);

-- How long clang took for each header. `doxtrend times` stores it. One row per header in a trace.
-- Dagster: group times; preview by seconds desc
create table header_times (
    project varchar,
    release varchar,
    -- A project file's path, or else the path on the machine of the build.
    path varchar,
    -- It is no project file.
    is_external boolean,
    -- The traces that have it.
    units bigint,
    -- The time in it and in all that it includes, summed over the traces.
    seconds double,
    primary key (project, release, path, is_external)
);

-- One row per header, with the measured time of the units that reach it.
create table staged.header_seconds (
    project varchar,
    release varchar,
    path varchar,
    rebuild_seconds double
);

-- One row per target, with its measured time.
create table staged.target_seconds (
    project varchar,
    release varchar,
    target varchar,
    build_seconds double
);

-- One row per release, with its measured time.
create table staged.release_seconds (
    project varchar,
    release varchar,
    build_seconds double
);
