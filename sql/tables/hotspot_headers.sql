-- One row per header, ranked by how often it changes times what a change rebuilds.
-- Weights are decimals, so that sums do not depend on their order. Past 100 steps they vanish.
with weights as (
    select
        ages.age,
        pow(0.7, ages.age)::decimal(18, 17) as weight
    from range(100) as ages (age)
),

headers as (
    select
        h.project,
        h.release,
        h.path,
        h.rebuild_cost,
        r.ordinal,
        dense_rank() over (order by f.file_id) as file_number,
        if(c.previous_path is not null, c.is_changed, null) as is_changed
    from header_impact as h
    inner join releases as r on h.project = r.project and h.release = r.release
    inner join files as f on h.project = f.project and h.release = f.release and h.path = f.path
    left join churn as c on h.project = c.project and h.release = c.release and h.path = c.path
),

rates as (
    select
        step.file_number,
        step.ordinal + w.age as ordinal,
        sum(if(step.is_changed, w.weight, 0))::double / sum(w.weight)::double as change_rate
    from headers as step
    cross join weights as w
    where step.is_changed is not null and w.age < (select max(r.ordinal) from releases as r)
    group by all
),

scored as (
    select
        h.*,
        r.change_rate,
        r.change_rate * h.rebuild_cost as score
    from headers as h
    left join rates as r on h.file_number = r.file_number and h.ordinal = r.ordinal
)

select
    project,
    release,
    row_number() over (
        partition by project, release
        order by score desc nulls last, rebuild_cost desc nulls last, path asc
    ) as rank,
    path,
    score,
    change_rate,
    rebuild_cost
from scored
order by project, ordinal, rank
