-- One row per include gained or lost between two releases, the costliest first.
with step as (
    select count(*) > 0 as is_single
    from releases
    where project = $project and release = $new and previous_release = $old
),

confirmed as (
    select
        c.change,
        if(c.change = 'added', c.includer, a.previous_path) as includer,
        if(c.change = 'added', c.included, b.previous_path) as included
    from include_changes as c
    inner join churn as a on c.project = a.project and c.release = a.release and c.includer = a.path
    inner join churn as b on c.project = b.project and c.release = b.release and c.included = b.path
    where c.project = $project and c.release = $new
)

select d.*
from include_diff($project, $old, $new) as d
cross join step
left join
    confirmed as c
    on d.change = c.change and d.includer = c.includer and d.included = c.included
where c.change is not null or not step.is_single
order by d.added_cost desc nulls last, d.includer asc, d.included asc
