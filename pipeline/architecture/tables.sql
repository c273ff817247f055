-- The parts of the project, with their level, cost, churn and hotspots. One row per component.
-- Dagster: group architecture; preview by position
create table components (
    project varchar,
    release varchar,
    -- Its name, from the setting `architecture.components` or else from its folders.
    component varchar,
    -- Its place in the setting `architecture.layers`, from 1 at the top. NULL if it is in none.
    layer bigint,
    -- 0 if it depends on no other, else one more than the highest that it depends on. The
    -- components of a cycle share a level.
    level bigint,
    -- Its project files.
    files bigint,
    -- Those of them that are units.
    units bigint,
    -- What the compilations of those units read.
    build_bytes bigint,
    -- What the compilations of the units that are or reach one of its files read.
    rebuild_bytes bigint,
    -- The other components that it includes from.
    dependencies bigint,
    -- The other components that include from it.
    dependents bigint,
    -- Its files that were added, removed, renamed or modified since the release before.
    files_changed bigint,
    -- Numbers the cycles between the components of one release, from 1. NULL if it is in none.
    cycle_id bigint,
    -- The sum of its headers' scores in hotspot_headers.
    hotspot_score double,
    -- Its header with the highest score, if that is above 0.
    top_hotspot varchar,
    -- Its place from the top, from 1. Only dependencies with breaks_cycle lead to an earlier one.
    position bigint,
    primary key (project, release, component)
);

-- Which components depend on which. One row per pair of different components with an include
-- between them.
-- Dagster: group architecture; preview by includes desc
create table component_dependencies (
    project varchar,
    release varchar,
    -- The component of the includers.
    from_component varchar,
    -- The component of the included files.
    to_component varchar,
    -- The includes from the one to the other.
    includes bigint,
    -- One of those includes is in a header, which passes the dependency on to its includers.
    is_public boolean,
    -- One of those includes is in `violations`.
    is_violation boolean,
    -- Removing all such dependencies ends every cycle, and takes the fewest includes.
    breaks_cycle boolean,
    primary key (project, release, from_component, to_component)
);

-- What breaks the project's rules, and since when. One row per include that breaks a rule, in each
-- release that has it.
-- Dagster: group architecture
create table violations (
    project varchar,
    release varchar,
    -- layers, forbidden_dependencies or forbidden_includes.
    rule varchar,
    -- The path of the file that has the include.
    includer varchar,
    -- A project file's path, or an external's name as spelled.
    included varchar,
    -- Its line in the includer. NULL without a listing.
    line bigint,
    -- The release since which it has broken the rule without a break, through renames.
    first_release varchar,
    -- The commit that brought it. NULL in a project's first release, and without git.
    commit varchar,
    -- The included name is no project file.
    is_external boolean,
    primary key (project, release, rule, includer, included, is_external)
);

-- One row per rule and include that breaks it, in a skipped or undecided branch too. `demand` says
-- what the rule forbids.
create table internal.broken_rules (
    project varchar,
    release varchar,
    rule varchar,
    demand varchar,
    includer varchar,
    included varchar,
    is_external boolean
);

-- One row per row of `violations`. `identity` names the include through renames. `commit` is the
-- one that added it, or that moved one of its files, since the release before.
create table internal.violating_includes (
    project varchar,
    release varchar,
    rule varchar,
    includer varchar,
    included varchar,
    is_external boolean,
    line bigint,
    identity varchar,
    commit varchar
);

-- One row per project file.
create table staged.file_components (
    project varchar,
    release varchar,
    path varchar,
    component varchar,
    is_public boolean
);

-- One row per component. Within a cycle, includes should lead to a higher `within_cycle`.
create table staged.component_places (
    project varchar,
    release varchar,
    component varchar,
    layer bigint,
    level bigint,
    cycle_id bigint,
    within_cycle bigint,
    rebuild_bytes bigint
);
