-- external_diff(project, old, new): the same for includes of externals.

-- The same as include_diff, for the includes of externals.
create macro external_diff(the_project, the_old, the_new) as table
    select
        change,
        includer,
        included,
        units,
        added_bytes,
        is_written
    from internal.priced_changes(the_project, [the_old]::varchar[], [the_new]::varchar[])
    where is_external
    union all by name
    select name as change from internal.refuse_unknown_releases(the_project, [the_old, the_new])
    order by change asc, added_bytes desc nulls last, includer asc, included asc
