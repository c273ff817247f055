-- One row per header, ranked by how often it changes times what a change rebuilds.
-- Weights are decimals, so that sums do not depend on their order. Past 100 steps they vanish.
with weights as (
    select
        earlier.release as step,
        r.release,
        pow(0.7, r.ordinal - earlier.ordinal)::decimal(18, 17) as weight
    from releases as r
    inner join releases as earlier
        on r.project = earlier.project and r.ordinal - earlier.ordinal between 0 and 99
    where is_pending(r.project, r.release)
),

steps as (
    select
        f.file_id,
        c.release,
        c.is_changed
    from churn as c
    inner join files as f on c.release = f.release and c.path = f.path
    where
        c.project = getvariable('project')
        and f.project = getvariable('project')
        and f.kind = 'header'
        and c.previous_path is not null
        and c.is_changed is not null
),

rates as (
    select
        s.file_id,
        w.release,
        sum(if(s.is_changed, w.weight, 0))::double as changes,
        sum(w.weight)::double as steps
    from steps as s
    inner join weights as w on s.release = w.step
    group by all
),

scored as (
    select
        h.*,
        r.changes / r.steps as change_rate,
        change_rate * h.rebuild_cost as score,
        -- docs/metrics.md explains the forecast.
        (coalesce(r.changes, 0) + 0.3) / (coalesce(r.steps, 0) + 1)
        * pow(coalesce(greatest(f.lines, 1), 100) / 100, 0.75) as pace,
        1 - exp(-pace) as change_chance
    from header_impact as h
    inner join files as f on h.release = f.release and h.path = f.path
    left join rates as r on f.file_id = r.file_id and h.release = r.release
    where is_pending(h.project, h.release) and is_pending(f.project, f.release)
)

select
    project,
    release,
    row_number() over (
        partition by release
        order by score desc nulls last, rebuild_cost desc nulls last, path asc
    ) as rank,
    path,
    score,
    change_rate,
    rebuild_cost,
    change_chance,
    change_chance * rebuild_bytes as expected_bytes
from scored
order by list_position(getvariable('releases'), release), rank
