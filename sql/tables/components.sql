-- One row per component. Where the release says nothing about includes, its level is unknown.
with placed as materialized (
    select * from files
    where is_compared(project, release)
),

sizes as (
    select
        f.release,
        f.component,
        count(*) as files,
        count(*) filter (where f.is_unit) as units,
        coalesce(sum(u.bytes), 0) as build_bytes,
        -- Decimals make the sum independent of its order.
        sum(h.score::decimal(28, 6))::double as hotspot_score,
        arg_min(h.path, h.rank) filter (where h.score > 0) as top_hotspot
    from placed as f
    left join internal.unit_sizes as u
        on is_pending(u.project, u.release) and f.release = u.release and f.path = u.path
    left join hotspot_headers as h
        on is_pending(h.project, h.release) and f.release = h.release and f.path = h.path
    group by all
),

changes as (
    select
        c.release,
        if(c.status = 'removed', gone.component, f.component) as component,
        count(*) filter (where c.status != 'unchanged') as files_changed
    from churn as c
    inner join stored_releases as r on c.project = r.project and c.release = r.release
    left join placed as f on c.release = f.release and c.path = f.path
    left join placed as gone on r.previous_release = gone.release and c.previous_path = gone.path
    group by all
    having count(c.status) > 0
),

degrees as (
    select
        release,
        unnest([from_component, to_component]) as component,
        unnest([true, false]) as is_includer
    from component_dependencies
    where is_pending(project, release)
),

counted as (
    select
        release,
        component,
        count(*) filter (where is_includer) as dependencies,
        count(*) filter (where not is_includer) as dependents
    from degrees
    group by all
)

select
    p.project,
    p.release,
    p.component,
    p.layer,
    if(r.build_cost is null, null, p.level) as level,
    s.files,
    s.units,
    if(r.build_bytes is null, null, s.build_bytes) as build_bytes,
    if(r.build_bytes is null, null, p.rebuild_bytes) as rebuild_bytes,
    coalesce(d.dependencies, if(r.coverage = 1, 0, null)) as dependencies,
    coalesce(d.dependents, if(r.coverage = 1, 0, null)) as dependents,
    c.files_changed,
    p.cycle_id,
    s.hotspot_score,
    s.top_hotspot,
    row_number() over (
        partition by p.release
        order by p.level desc, p.cycle_id asc, p.within_cycle asc, p.component asc
    ) as position
from stored_component_places as p
inner join stored_releases as r on p.release = r.release
inner join sizes as s on p.release = s.release and p.component = s.component
left join counted as d on p.release = d.release and p.component = d.component
left join changes as c on p.release = c.release and p.component = c.component
order by r.ordinal, position
