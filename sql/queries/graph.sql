-- One row per file of a release, with the ids of the files that it includes.
with listed as (
    select * from files
    where project = $project and release = $release
),

edges as (
    select
        i.includer,
        list(listed.file_id) as includes
    from includes as i
    inner join listed
        on i.project = listed.project and i.release = listed.release and i.included = listed.path
    where not i.is_external
    group by all
)

select
    listed.file_id,
    listed.lines,
    listed.is_unit,
    coalesce(edges.includes, []) as includes
from listed
left join edges on listed.path = edges.includer
