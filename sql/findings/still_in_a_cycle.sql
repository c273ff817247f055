-- The releases in which two files of a new cycle still share a cycle that the baseline lacked.
select c.release
from internal.causes_in($project, $finding, $releases::varchar[]) as c
inner join include_cycles as y
    on c.project = y.project and c.release = y.release and c.path = y.path
left join include_cycles as earlier
    on
        c.project = earlier.project
        and c.baseline = earlier.release
        and c.baseline_path = earlier.path
group by c.release, y.cycle_id
having count(distinct earlier.cycle_id) + count(*) filter (where earlier.cycle_id is null) > 1
