-- One row per release in $releases, with its history from itself back, and the count of includes in
-- which it differs from its predecessor.
select
    l.release,
    list(l.ancestor order by l.steps) as history,
    (
        select count(*) from internal.step_differences as d
        where d.project = $project and d.release = l.release
    ) as differences
from internal.lineage($project, $releases::varchar[]) as l
group by l.release
