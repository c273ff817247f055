-- One row per pair of directories with an include between them.
with placed as materialized (
    select * from files
    where is_pending(project, release)
)

select
    i.project,
    i.release,
    a.directory as from_directory,
    b.directory as to_directory,
    count(*) as includes
from includes as i
inner join placed as a on i.release = a.release and i.includer = a.path
inner join placed as b on i.release = b.release and i.included = b.path
where is_pending(i.project, i.release) and not i.is_external
group by all
order by all
