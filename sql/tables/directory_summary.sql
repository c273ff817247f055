-- One row per directory, with all below it. A cost is NULL where the release's own is.
select
    d.project,
    d.release,
    d.directory,
    d.files,
    d.units,
    if(r.build_bytes is not null, d.build_bytes, null) as build_bytes,
    internal.known_count(d.rebuild_bytes, r.build_bytes, r.coverage) as rebuild_bytes,
    if(r.build_cost is not null, d.build_cost, null) as build_cost
from stored_directory_summary as d
inner join stored_releases as r on d.release = r.release
order by r.ordinal, d.directory
