-- One row per project. `points` draws the size of its build in each release up to the newest, in a
-- box of 100 by 100 whose bottom stands for zero. The size is in bytes, or in the project's cost
-- unit where the newest release has no bytes.
with sizes as (
    select
        p.project,
        l.steps,
        case
            when p.build_bytes is not null then r.build_bytes
            when r.cost_unit = p.cost_unit then r.build_cost
        end as size,
        100 - 100 * l.steps / max(l.steps) over (partition by p.project) as x,
        100 - 100 * size / max(size) over (partition by p.project) as y
    from project_summary as p
    cross join internal.lineage(p.project, [p.release]) as l
    inner join internal.release_facts as r on p.project = r.project and l.ancestor = r.release
),

lines as (
    select
        project,
        string_agg(format('{:.1f},{:.1f}', x, y), ' ' order by steps desc) as points
    from sizes
    where size > 0
    group by all
    having count(*) > 1
)

select
    p.*,
    lines.points
from project_summary as p
left join lines on p.project = lines.project
order by p.project
