-- One row per header: what was computed for it, with the seconds that a build has measured.
select
    h.project,
    h.release,
    h.path,
    h.direct_includers,
    h.transitive_includers,
    h.units,
    h.rebuild_cost,
    h.added_cost,
    h.is_exact,
    h.rebuild_bytes,
    h.added_bytes,
    s.rebuild_seconds
from stored_header_impact as h
left join stored_header_seconds as s on h.release = s.release and h.path = s.path
order by list_position(getvariable('releases'), h.release), h.path
