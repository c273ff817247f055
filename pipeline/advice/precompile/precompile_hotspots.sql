-- One row per header that a target could precompile, and that changes too often for that:
-- rebuilding the whole target at each of its changes costs more than it saves.
with brought as (
    select distinct
        project,
        release,
        target,
        unnest(brings) as path
    from internal.precompile_candidates
    where is_pending(project, release)
)

select
    b.project,
    b.release,
    b.target,
    b.path,
    h.change_rate
from brought as b
inner join hotspot_headers as h
    on b.project = h.project and b.release = h.release and b.path = h.path
inner join internal.precompile_targets as t
    on b.project = t.project and b.release = t.release and b.target = t.target
left join internal.precompile_candidates as c
    on
        b.project = c.project
        and b.release = c.release
        and b.target = c.target
        and b.path = c.included
        and not c.is_external
where
    is_pending(h.project, h.release)
    and h.change_rate * t.bytes > coalesce(c.saved_bytes, 0)
order by all
