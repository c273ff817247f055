-- One row per new cycle in each pair of releases.
-- The macro below takes the differences by name.
with differences as ( -- noqa: ST03
    select * from internal.include_differences($project, $olds::varchar[], $news::varchar[])
)

select
    old_release,
    new_release,
    paths,
    added_includes
from internal.cycle_novelty($project, $olds::varchar[], $news::varchar[], 'differences')
where is_new
order by cycle_id
