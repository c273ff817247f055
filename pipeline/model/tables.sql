-- The tables of a stored release. A column or table that is added here needs no migration: older
-- releases have it as NULL, or empty.

-- One row per project file.
create table files (
    path varchar,
    lines bigint,
    code_bytes bigint,
    code_digest bigint,
    -- It is NULL unless the build's own list of units was given.
    is_unit boolean,
    -- It is NULL where the includes of the file are not fully known.
    evidence varchar,
    is_certain boolean,
    -- Image maps count externals without naming them.
    unnamed_externals bigint,
    are_externals_named boolean,
    is_path_guessed boolean,
    -- It is as in cpp/words.py, and NULL unless the file was walked as a unit.
    language varchar,
    -- It is as builds/cmake.py spells it, and NULL for Doxygen's output.
    cmake_path varchar,
    -- It names the row of `weights` for its externals, if it has one.
    weights varchar
);

-- One row per include that the preprocessor took.
create table includes (
    includer varchar,
    included varchar,
    is_external boolean,
    evidence varchar,
    is_inferred boolean,
    is_doubtful boolean,
    line bigint,
    spelled varchar,
    is_quoted boolean,
    is_conditional boolean,
    pragma varchar
);

-- One row per include in a branch that the preprocessor skipped.
create table inactive_includes (
    includer varchar,
    included varchar,
    line bigint,
    is_external boolean
);

-- One row per include that a real build may have, besides those that were read.
create table possible_includes (
    includer varchar,
    included varchar,
    is_external boolean,
    line bigint,
    spelled varchar,
    cause varchar
);

-- One row per file, with the lines of the directives that no unit comes to.
create table skipped_directives (
    path varchar,
    lines bigint[]
);

-- One row per file that a tool has written.
create table generated_files (
    path varchar
);

-- One row per file, with a checksum of each line, with and without documentation comments.
create table listings (
    path varchar,
    digests blob,
    undocumented_digests blob
);

-- One row per file, with its names as cpp/stored_names.py writes them.
create table names (
    path varchar,
    names varchar
);

-- One row per macro of cpp/words.py that a file defines in some branch.
create table feature_macros (
    path varchar,
    macro varchar
);

-- One row per pragma of include-what-you-use that is about a whole file.
create table iwyu_pragmas (
    path varchar,
    pragma varchar,
    argument varchar
);

-- One row per file whose names could not be scanned.
create table scan_faults (
    path varchar,
    cause varchar,
    traceback varchar
);

-- One row per unit and target that compiles it.
create table unit_targets (
    path varchar,
    target varchar,
    -- The target compiles it this often.
    times bigint,
    weights varchar,
    -- It is NULL unless the build compiles the unit several times.
    is_same_code boolean
);

-- One row per unit and target in which it loads a precompiled header.
create table precompiled_headers (
    path varchar,
    target varchar,
    included varchar,
    is_external boolean
);

-- One row per set of flags, with what the build's compiler has told of externals. `language` is as
-- in weights/profile.py.
create table weights (
    name varchar,
    language varchar
);

-- One row per file of a library. Other rows name it by the number of its row.
create table library_files (
    name varchar,
    includes bigint[],
    -- It includes these itself.
    standard_headers varchar[],
    names varchar,
    -- These are the names of the macros that the project may use.
    macros varchar
);

-- One row per external, and per other header of its library that a project may include.
create table library_headers (
    name varchar,
    file bigint,
    -- It compiles only after these files.
    leans_on bigint[]
);

-- One row per source of the build's targets.
create table target_sources (
    target varchar,
    -- It is NULL for a source that was not read.
    path varchar,
    cmake_path varchar,
    is_cpp boolean,
    has_own_flags boolean,
    -- Sources with the same digest here have the same flags.
    flags varchar
);

-- One row per include that only other units take, in a file that this unit reads. The target is
-- NULL for the unit as a whole, and set in further rows for a unit of several targets.
create table untaken_includes (
    path varchar,
    target varchar,
    includer varchar,
    included varchar,
    is_external boolean
);

-- One row per file, with what Doxygen's graph of it shows, for when the edges cannot tell that.
create table own_graphs (
    path varchar,
    reach varchar[],
    depth bigint,
    is_whole boolean
);

-- One row per finding about the input.
create table diagnostics (
    code varchar,
    path varchar,
    message varchar
);

-- One row per file, with the figures that format 1 stored. See store/migrations.py.
create table kept_figures (
    path varchar,
    is_unit boolean,
    depth bigint,
    transitive_includes bigint,
    expanded_lines bigint,
    transitive_includers bigint,
    units bigint,
    rebuild_cost bigint
);
