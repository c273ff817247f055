-- One row per header of a release, with its history over the last releases.
with placed as (
    select
        f.*,
        r.ordinal
    from files as f
    inner join releases as r on f.project = r.project and f.release = r.release
    where f.project = $project and r.ordinal between $ordinal - $releases + 1 and $ordinal
),

history as (
    select
        p.file_id,
        list(
            [
                $ordinal - p.ordinal,
                i.rebuild_cost,
                c.is_changed::int,
                c.lines_added + c.lines_removed
            ]
            order by p.ordinal
        ) as steps,
        list(distinct p.path order by p.path) as paths
    from placed as p
    inner join
        header_impact as i
        on p.project = i.project and p.release = i.release and p.path = i.path
    left join churn as c
        on
            p.project = c.project
            and p.release = c.release
            and p.path = c.path
            and c.previous_path is not null
    group by all
)

select
    p.path,
    p.lines,
    d.depth,
    i.units,
    i.added_cost,
    history.steps,
    list_filter(history.paths, lambda other: other != p.path) as earlier_paths
from placed as p
inner join history on p.file_id = history.file_id
inner join header_impact as i on p.project = i.project and p.release = i.release and p.path = i.path
inner join include_depth as d on p.project = d.project and p.release = d.release and p.path = d.path
where p.ordinal = $ordinal
