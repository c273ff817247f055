-- The releases in which a file is still past the budget of depth, and deeper than in the baseline.
select distinct c.release
from internal.causes_in($project, $finding, $releases::varchar[]) as c
inner join include_depth as d on c.project = d.project and c.release = d.release and c.path = d.path
left join include_depth as earlier
    on
        c.project = earlier.project
        and c.baseline = earlier.release
        and c.baseline_path = earlier.path
where d.depth > $budget and coalesce(d.depth > earlier.depth, true)
