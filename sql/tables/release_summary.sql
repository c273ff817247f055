-- One row per release. Where the output says nothing about includes, the graph's figures are NULL.
-- That it has no cycle is known only where the includes of every file are.
with sizes as (
    select
        project,
        release,
        count(*) as files,
        count(*) filter (where kind = 'header') as headers,
        count(*) filter (where is_unit) as units
    from files
    where is_pending(project, release)
    group by all
),

edges as (
    select
        project,
        release,
        count(*) as includes
    from includes
    where is_pending(project, release) and not is_external
    group by all
),

depths as (
    select
        project,
        release,
        max(depth) as max_depth,
        sum(depth) / count(depth) as mean_depth,
        (count(*) + sum(transitive_includes)) / (count(*) * count(*)) as propagation_cost
    from include_depth
    where is_pending(project, release)
    group by all
),

loops as (
    select
        project,
        release,
        count(distinct cycle_id) as cycles
    from include_cycles
    where is_pending(project, release)
    group by all
),

changes as (
    select
        project,
        release,
        count(*) filter (where status != 'unchanged') as files_changed
    from churn
    where is_pending(project, release)
    group by all
    having count(status) = count(*) or bool_or(status in ('modified', 'unchanged'))
)

select
    r.project,
    r.release,
    s.files,
    s.headers,
    s.units,
    if(r.build_cost is not null, coalesce(e.includes, 0), null) as includes,
    d.max_depth,
    if(d.max_depth is not null, d.mean_depth, null) as mean_depth,
    r.build_cost,
    d.propagation_cost,
    coalesce(l.cycles, if(r.coverage = 1, 0, null)) as cycles,
    c.files_changed,
    r.is_exact,
    r.build_bytes,
    t.build_seconds,
    r.unweighed_units,
    b.commit_bytes
from stored_releases as r
inner join sizes as s on r.project = s.project and r.release = s.release
inner join depths as d on r.project = d.project and r.release = d.release
left join edges as e on r.project = e.project and r.release = e.release
left join loops as l on r.project = l.project and r.release = l.release
left join changes as c on r.project = c.project and r.release = c.release
left join stored_release_seconds as t on r.project = t.project and r.release = t.release
left join stored_commit_bytes as b on r.project = b.project and r.release = b.release
order by r.project, r.ordinal
