-- Which headers to split. One row per include that only a part of a header needs.
-- Dagster: group answers; preview by rank
create table split_advice (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- A project file's path, or an external's name as spelled.
    included varchar,
    -- The included name is no project file.
    is_external boolean,
    -- The header's own declarations that need it, or must move with those.
    symbols varchar[],
    -- The units that would include the new header, or hold the bodies.
    units_kept bigint,
    -- How far build_bytes falls with the split.
    net_bytes bigint,
    -- From 1, by net_bytes.
    rank bigint,
    -- declarations, to a new header, or only their functions' bodies, to a source.
    moves varchar,
    primary key (project, release, path, included, is_external)
);
