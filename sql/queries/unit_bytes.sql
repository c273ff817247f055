-- One row per translation unit of a release, with the bytes that it reads.
select
    d.path,
    d.expanded_bytes
from include_depth as d
inner join files as f on d.project = f.project and d.release = f.release and d.path = f.path
where d.project = $project and d.release = $release and f.is_unit
