-- include_diff(project, old, new): the includes gained and lost between any two releases, with
-- their cost.

-- One row per include that one release has and the other is known to lack, matched through
-- renames. Its paths and its cost are those of the release that has it.
create macro include_diff(the_project, the_old, the_new) as table
    select
        change,
        includer,
        included,
        added_cost,
        other_includer is not null as is_includer_in_both,
        added_bytes,
        is_written
    from internal.priced_changes(the_project, [the_old]::varchar[], [the_new]::varchar[])
    where not is_external
    union all by name
    select name as change from internal.refuse_unknown_releases(the_project, [the_old, the_new])
    order by change asc, added_cost desc nulls last, includer asc, included asc
