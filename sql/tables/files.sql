-- One row per project file. Its id comes from the path that it first had.
select
    f.project,
    f.release,
    f.path,
    left(md5(f.project || '/' || coalesce(o.origin, f.path)), 16) as file_id,
    f.kind,
    coalesce(nullif(regexp_extract(f.path, '(?s)^(.*)/', 1), ''), '.') as directory,
    f.lines,
    f.is_unit
from stored_files as f
inner join stored_releases as r on f.project = r.project and f.release = r.release
asof left join stored_origins as o
    on f.project = o.project and f.path = o.path and r.ordinal >= o.ordinal
order by f.project, r.ordinal, f.path
