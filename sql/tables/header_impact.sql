-- One row per header: what was computed for it, with the seconds that a build has measured.
select
    h.project,
    h.release,
    h.path,
    internal.known_count(h.direct_includers, r.build_cost, r.coverage) as direct_includers,
    internal.known_count(h.transitive_includers, r.build_cost, r.coverage) as transitive_includers,
    internal.known_count(h.units, r.build_cost, r.coverage) as units,
    internal.known_count(h.rebuild_cost, r.build_cost, r.coverage) as rebuild_cost,
    h.added_cost,
    r.is_exact,
    internal.known_count(h.rebuild_bytes, r.build_bytes, r.coverage) as rebuild_bytes,
    if(f.code_bytes is not null and r.build_bytes is not null, h.added_bytes, null) as added_bytes,
    s.rebuild_seconds
from stored_file_figures as h
inner join stored_files as f on h.release = f.release and h.path = f.path
inner join stored_releases as r on h.release = r.release
left join stored_header_seconds as s on h.release = s.release and h.path = s.path
where f.kind = 'header'
order by r.ordinal, h.path
