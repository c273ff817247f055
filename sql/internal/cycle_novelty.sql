-- One row per cycle in the new release of each pair. This is the one rule for a new cycle: no one
-- cycle of the old release held all of its files, and a newly written include lies inside it.
-- Without such an include it has merely come into view, and `is_new` is NULL.
-- `the_differences` names a table with the rows of include_differences for these pairs.
create macro internal.cycle_novelty(the_project, the_olds, the_news, the_differences) as table
    with pairs as (
        select
            unnest(the_olds) as old_release,
            unnest(the_news) as new_release
    ),

    members as materialized (
        select
            c.release,
            c.cycle_id,
            c.path,
            f.file_id
        from files as f
        inner join internal.cycle_members as c
            on f.project = c.project and f.release = c.release and f.path = c.path
        where c.project = the_project and list_contains(the_olds || the_news, c.release)
    ),

    cycles as (
        select
            p.old_release,
            p.new_release,
            m.cycle_id,
            list(m.path order by m.path) as paths,
            count(o.cycle_id) = count(*) and count(distinct o.cycle_id) = 1 as is_inherited
        from members as m
        inner join pairs as p on m.release = p.new_release
        left join members as o on p.old_release = o.release and m.file_id = o.file_id
        group by all
    ),

    closing as (
        select
            d.old_release,
            d.new_release,
            a.cycle_id,
            list([d.includer, d.included] order by d.includer, d.included) as added_includes
        from query_table(the_differences) as d
        inner join members as a on d.new_release = a.release and d.includer = a.path
        inner join members as b on d.new_release = b.release and d.included = b.path
        where
            d.project = the_project
            and d.is_real
            and d.is_written
            and d.change = 'added'
            and not d.is_external
            and a.cycle_id = b.cycle_id
        group by all
    )

    select
        c.* exclude (c.is_inherited),
        closing.added_includes,
        case
            when c.is_inherited then false
            when closing.cycle_id is not null then true
        end as is_new
    from cycles as c
    left join closing
        on
            c.old_release = closing.old_release
            and c.new_release = closing.new_release
            and c.cycle_id = closing.cycle_id
