-- include_chain(project, release, file, header): a shortest chain of includes from one file to
-- another, or to an external.

-- One row per file on a shortest chain, or none if there is no chain. The header may be
-- an external. From a unit, the chain has only includes that this unit takes.
-- The search goes back from the header one level at a time, and so visits each file once.
create macro include_chain(the_project, the_release, the_file, the_header) as table
    with recursive target as (
        select count(*) > 0 as is_project_file from files
        where project = the_project and release = the_release and path = the_header
    ),

    untaken as (
        select * from internal.untaken_includes
        where project = the_project and release = the_release and path = the_file
    ),

    edges as materialized (
        select
            includer,
            included
        from includes
        anti join untaken using (includer, included, is_external)  -- noqa: ST07
        where
            project = the_project
            and release = the_release
            and (not is_external or (included = the_header and not (select * from target)))
    ),

    search (level, onward, seen) as (
        select
            [the_header]::varchar[],
            [null]::varchar[],
            [the_header]::varchar[]
        union all
        select
            list(found.path order by found.path),
            list(found.onward order by found.path),
            any_value(earlier.seen) || list(found.path)
        from (
            select
                e.includer as path,
                min(e.included) as onward
            from edges as e
            where
                e.included in (select unnest(s.level) from search as s)
                and e.includer not in (select unnest(s.seen) from search as s)
            group by e.includer
        ) as found
        cross join search as earlier
        where not list_contains(earlier.level, the_file)
        having count(*) > 0
    ),

    steps as materialized (
        select
            unnest(level) as path,
            unnest(onward) as onward
        from search
    ),

    chain (step, path, onward) as (
        select
            0,
            path,
            onward
        from steps
        where path = the_file
        union all
        select
            chain.step + 1,
            steps.path,
            steps.onward
        from chain
        inner join steps on chain.onward = steps.path
    )

    select
        step,
        path
    from chain
    union all by name
    select name as path from internal.refuse_unknown_releases(the_project, [the_release])
    order by step
