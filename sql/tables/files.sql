-- One row per project file. Its id comes from the path that it first had.
select
    f.project,
    f.release,
    f.path,
    left(md5(f.project || '/' || coalesce(o.origin, f.path)), 16) as file_id,
    f.kind,
    coalesce(nullif(regexp_extract(f.path, '(?s)^(.*)/', 1), ''), '.') as directory,
    f.lines,
    f.is_unit,
    f.code_bytes,
    c.component,
    c.is_public
from stored_files as f
inner join stored_releases as r on f.release = r.release
left join stored_file_components as c on f.release = c.release and f.path = c.path
asof left join stored_origins as o on f.path = o.path and r.ordinal >= o.ordinal
order by r.ordinal, f.path
