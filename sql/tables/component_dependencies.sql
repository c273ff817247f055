-- One row per pair of different components with an include between them.
with placed as materialized (
    select
        f.release,
        f.path,
        f.kind,
        f.component,
        p.cycle_id,
        p.within_cycle
    from files as f
    inner join stored_component_places as p on f.release = p.release and f.component = p.component
    where is_pending(f.project, f.release)
),

violating as (
    select distinct
        release,
        includer,
        included
    from violations
    where is_pending(project, release) and not is_external
)

select
    i.project,
    i.release,
    a.component as from_component,
    b.component as to_component,
    count(*) as includes,
    bool_or(a.kind = 'header') as is_public,
    count(v.includer) > 0 as is_violation,
    coalesce(bool_or(a.cycle_id = b.cycle_id and a.within_cycle > b.within_cycle), false)
        as breaks_cycle
from includes as i
inner join placed as a on i.release = a.release and i.includer = a.path
inner join placed as b on i.release = b.release and i.included = b.path
left join violating as v
    on i.release = v.release and i.includer = v.includer and i.included = v.included
where is_pending(i.project, i.release) and not i.is_external and a.component != b.component
group by all
order by all
