-- One row per include that one release has and the other is known to lack, matched through
-- renames. Its paths and its cost are those of the release that has it.
create macro include_diff(the_project, the_old, the_new) as table
    with sides (release, other, change) as (
        values (the_new, the_old, 'added'), (the_old, the_new, 'removed')
    ),

    known as (
        select
            f.release,
            f.path,
            f.file_id,
            d.direct_includes is not null as is_known
        from files as f
        inner join include_depth as d
            on f.project = d.project and f.release = d.release and f.path = d.path
        where f.project = the_project and f.release in (the_old, the_new)
    ),

    edges as (
        select
            c.*,
            a.file_id as includer_id,
            b.file_id as included_id
        from include_costs as c
        inner join known as a on c.release = a.release and c.includer = a.path
        inner join known as b on c.release = b.release and c.included = b.path
        where c.project = the_project
    )

    select
        s.change,
        e.includer,
        e.included,
        e.added_cost,
        k.path is not null as is_includer_in_both
    from edges as e
    inner join sides as s on e.release = s.release
    left join known as k on s.other = k.release and e.includer_id = k.file_id
    anti join edges as o
        on s.other = o.release and e.includer_id = o.includer_id and e.included_id = o.included_id
    where coalesce(k.is_known, true)
    order by s.change asc, e.added_cost desc nulls last, e.includer asc, e.included asc
