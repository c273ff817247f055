-- The files past a budget of depth, the deepest first. With $only_new, only those that got deeper.
select
    d.path,
    d.depth,
    d.deepest_chain,
    count(*) over () as files
from include_depth as d
inner join release_diff($project, $old, $new) as r on d.path = r.path and r.status != 'removed'
where
    d.project = $project
    and d.release = $new
    and d.depth > $budget
    and not ($only_new and coalesce(r.old_depth >= d.depth, false))
order by d.depth desc, d.path asc
limit 100
