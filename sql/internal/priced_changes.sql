-- One row per include that was really gained or lost, with its cost in the release that has it.
-- Macros are stored in the file, and DuckDB 1.4 cannot call the if() of 2.0.
create macro internal.priced_changes(the_project, the_olds, the_news) as table
    with changes as (
        select
            *,
            case when change = 'added' then new_release else old_release end as release
        from internal.include_differences(the_project, the_olds, the_news)
        where is_real
    ),

    prices as (
        select
            *,
            false as is_external
        from include_costs
        union all by name
        select
            *,
            true as is_external
        from external_costs
    )

    select
        c.*,
        p.added_cost,
        p.added_bytes,
        coalesce(p.units, h.units, case when f.is_unit then 1 end) as units
    from changes as c
    inner join prices as p
        on
            c.release = p.release
            and c.includer = p.includer
            and c.included = p.included
            and c.is_external = p.is_external
    inner join files as f on c.release = f.release and c.includer = f.path
    left join header_impact as h
        on c.project = h.project and c.release = h.release and c.includer = h.path
    where
        p.project = the_project
        and f.project = the_project
        and list_contains(the_olds || the_news, p.release)
        and list_contains(the_olds || the_news, f.release)
