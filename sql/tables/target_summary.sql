-- One row per target: what was computed for it, with the seconds that a build has measured.
select
    t.project,
    t.release,
    t.target,
    t.units,
    t.build_bytes,
    s.build_seconds
from stored_target_summary as t
left join stored_target_seconds as s on t.release = s.release and t.target = s.target
order by list_position(getvariable('releases'), t.release), t.target
