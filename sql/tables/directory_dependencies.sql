-- One row per pair of directories with an include between them.
select
    i.project,
    i.release,
    a.directory as from_directory,
    b.directory as to_directory,
    count(*) as includes
from includes as i
inner join files as a on i.project = a.project and i.release = a.release and i.includer = a.path
inner join files as b on i.project = b.project and i.release = b.release and i.included = b.path
where not i.is_external
group by all
order by all
