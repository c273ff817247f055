-- The C-family files of the output or the code. One row per project file.
-- Dagster: group documentation; partitioned; preview by lines desc
create table files (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- Names the file across a project's releases, through renames.
    file_id varchar,
    -- source or header.
    kind varchar,
    -- The folder of the path, or a dot for the top folder.
    directory varchar,
    -- The highest line number in its listing. NULL without a listing.
    lines bigint,
    -- It counts as a compilation unit in costs.
    is_unit boolean,
    -- Its code without comments, directives and white space.
    code_bytes bigint,
    -- The component that it belongs to. NULL if it fits none of `architecture.components`.
    component varchar,
    -- It is a header that the setting `public_headers` names, or without that, its default guess.
    is_public boolean,
    primary key (project, release, path)
);

-- The include graph, with its externals. One row per include that the preprocessor took, in Doxygen
-- or for some unit.
-- Dagster: group documentation; partitioned
create table includes (
    project varchar,
    release varchar,
    -- The path of the file that has the include.
    includer varchar,
    -- A project file's path, or an external's name as spelled.
    included varchar,
    -- The included name is no project file.
    is_external boolean,
    -- Where it was read: xml, page, dot, svg, listing, map or source.
    evidence varchar,
    -- It is deduced, and not stated by Doxygen.
    is_inferred boolean,
    -- Its line in the includer. NULL without a listing.
    line bigint,
    primary key (project, release, includer, included, is_external)
);

-- What other platforms or options would include. One row per include that the preprocessor skipped,
-- in Doxygen or for every unit.
-- Dagster: group documentation; partitioned
create table inactive_includes (
    project varchar,
    release varchar,
    -- The path of the file that has the include.
    includer varchar,
    -- A project file's path, or an external's name as spelled.
    included varchar,
    -- Its line in the listing.
    line bigint,
    -- The included name is no project file.
    is_external boolean,
    primary key (project, release, includer, included, line)
);

-- How much each file brings in. One row per project file.
-- Dagster: group graph; partitioned; preview by depth desc
create table include_depth (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- The includes on its longest chain. The files of a cycle count as one.
    depth bigint,
    -- The files on that chain, from this one on.
    deepest_chain varchar[],
    -- The project files that it includes itself.
    direct_includes bigint,
    -- The externals that it includes itself.
    direct_external bigint,
    -- The other project files that it reaches.
    transitive_includes bigint,
    -- Its lines plus those of every file that it reaches.
    expanded_lines bigint,
    -- The includes of it and of all that it reaches are known for certain.
    is_exact boolean,
    -- What a compiler reads for it, with all externals.
    expanded_bytes bigint,
    primary key (project, release, path)
);

-- What each header costs the build. One row per header.
-- Dagster: group graph; partitioned; preview by rebuild_cost desc
create table header_impact (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- The project files that include it themselves.
    direct_includers bigint,
    -- The other project files that reach it.
    transitive_includers bigint,
    -- The units that are or reach it.
    units bigint,
    -- The expanded size of the units that are or reach it: what a change to it compiles again.
    rebuild_cost bigint,
    -- How far build_cost falls if it were empty. An upper bound.
    added_cost bigint,
    -- The includes of every file of the release are known for certain.
    is_exact boolean,
    -- What the compilations of the units that are or reach it read.
    rebuild_bytes bigint,
    -- How far build_bytes falls if it were empty. An upper bound.
    added_bytes bigint,
    -- The measured seconds of the units that are or reach it.
    rebuild_seconds double,
    primary key (project, release, path)
);

-- What each include costs the build. One row per include of a project file.
-- Dagster: group graph; partitioned; preview by added_cost desc
create table include_costs (
    project varchar,
    release varchar,
    -- The path of the file that has the include.
    includer varchar,
    -- The path of the project file that it includes.
    included varchar,
    -- How far build_cost falls if it were deleted. An upper bound.
    added_cost bigint,
    -- The same for build_bytes.
    added_bytes bigint,
    primary key (project, release, includer, included)
);

-- What each external costs the build. One row per external.
-- Dagster: group graph; preview by added_bytes desc
create table external_headers (
    project varchar,
    release varchar,
    -- Its name as spelled.
    name varchar,
    -- The project files that include it themselves.
    direct_includers bigint,
    -- The units that reach it.
    units bigint,
    -- What a compiler reads for it alone. NULL if no profile knows it.
    bytes bigint,
    -- How far build_bytes falls if no project file included it.
    added_bytes bigint,
    primary key (project, release, name)
);

-- What each include of an external costs the build. One row per include of an external.
-- Dagster: group graph; preview by added_bytes desc
create table external_costs (
    project varchar,
    release varchar,
    -- The path of the file that has the include.
    includer varchar,
    -- The external's name as spelled.
    included varchar,
    -- The units that are or reach the includer.
    units bigint,
    -- How far build_bytes falls if it were deleted. An upper bound.
    added_bytes bigint,
    primary key (project, release, includer, included)
);

-- Which target compiles which unit. One row per unit of a target.
-- Dagster: group graph
create table unit_targets (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- Its name in the build. Else its units share their flags or language.
    target varchar,
    primary key (project, release, target, path)
);

-- What each target costs the build. One row per target.
-- Dagster: group graph; preview by build_bytes desc
create table target_summary (
    project varchar,
    release varchar,
    -- Its name in the build. Else its units share their flags or language.
    target varchar,
    -- The units that it compiles.
    units bigint,
    -- What a compiler reads for them, with this target's flags.
    build_bytes bigint,
    -- Its measured compile time. NULL where none is stored.
    build_seconds double,
    primary key (project, release, target)
);

-- Which sources the build compiles more than once. One row per source that several targets compile.
-- Dagster: group answers; preview by wasted_bytes desc
create table repeated_compilations (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- The targets that compile it.
    targets varchar[],
    -- They differ in no include, and in no macro that its code mentions.
    is_same_code boolean,
    -- What all of its compilations but the dearest read.
    wasted_bytes bigint,
    primary key (project, release, path)
);

-- What each directory costs the build. One row per directory, with all below it.
-- Dagster: group graph; preview by build_bytes desc
create table directory_summary (
    project varchar,
    release varchar,
    -- Its path, or a dot for the top folder, which holds everything.
    directory varchar,
    -- The project files in it.
    files bigint,
    -- Those of them that are units.
    units bigint,
    -- What the compilations of those units read.
    build_bytes bigint,
    -- What the compilations of the units that are or reach a file in it read.
    rebuild_bytes bigint,
    -- The expanded size of its units, in releases.cost_unit.
    build_cost bigint,
    primary key (project, release, directory)
);

-- Which directories depend on which. One row per pair of directories with an include between them,
-- a directory and itself too.
-- Dagster: group graph; preview by includes desc
create table directory_dependencies (
    project varchar,
    release varchar,
    -- The directory of the includers.
    from_directory varchar,
    -- The directory of the included files.
    to_directory varchar,
    -- The includes from the one to the other.
    includes bigint,
    primary key (project, release, from_directory, to_directory)
);

-- One row per project file, with how well its includes are known. `content` is a hash of its text.
create table internal.file_evidence (
    project varchar,
    release varchar,
    path varchar,
    file_id varchar,
    evidence varchar,
    is_certain boolean,
    are_externals_named boolean,
    is_from_boxes boolean,
    shows_every_file boolean,
    content bigint,
    -- This hash covers its documentation comments too. It is NULL where Doxygen stripped those.
    whole_content bigint
);

-- One row per include that the evidence only suggests.
create table internal.doubtful_includes (
    project varchar,
    release varchar,
    includer varchar,
    included varchar,
    is_external boolean
);

-- One row per include under an #if that is no include guard.
create table internal.conditional_includes (
    project varchar,
    release varchar,
    includer varchar,
    included varchar,
    is_external boolean
);

-- One row per unit, with what it costs the build in all of its compilations together.
create table internal.unit_sizes (
    project varchar,
    release varchar,
    path varchar,
    files bigint,
    lines bigint,
    bytes bigint,
    compilations bigint
);

-- One row per unit and include that other units take in a file which this unit reads, and it does
-- not.
create table internal.untaken_includes (
    project varchar,
    release varchar,
    path varchar,
    includer varchar,
    included varchar,
    is_external boolean
);

-- One row per include that a real build may have, besides those that were read.
create table internal.possible_includes (
    project varchar,
    release varchar,
    includer varchar,
    included varchar,
    is_external boolean,
    line bigint,
    cause varchar
);

-- One row per file in a cycle.
create table internal.cycle_members (
    project varchar,
    release varchar,
    cycle_id bigint,
    path varchar
);

-- One row per file, with its figures as if all evidence were there. The models hide what is not.
create table staged.file_figures (
    project varchar,
    release varchar,
    path varchar,
    depth bigint,
    chain_depth bigint,
    deepest_chain varchar[],
    direct_includes bigint,
    transitive_includes bigint,
    expanded_lines bigint,
    expanded_bytes bigint,
    -- The file and all that it reaches have listings.
    is_listed boolean,
    is_exact boolean,
    direct_includers bigint,
    transitive_includers bigint,
    units bigint,
    rebuild_cost bigint,
    rebuild_bytes bigint,
    added_cost bigint,
    added_bytes bigint
);

-- One row per translation unit and target that compiles it.
create table staged.target_units (
    project varchar,
    release varchar,
    path varchar,
    target varchar,
    -- The target compiles the unit so many times, which together read `bytes`.
    times bigint,
    is_same_code boolean,
    bytes bigint
);
