-- One row per line of a target's precompiled header: the candidates that bring no hotspot.
select
    c.project,
    c.release,
    c.target,
    row_number() over (partition by c.release, c.target order by c.position) as position,
    c.included,
    c.is_external,
    c.units,
    c.saved_bytes
from internal.precompile_candidates as c
anti join internal.precompile_hotspots as h
    on
        c.project = h.project
        and c.release = h.release
        and c.target = h.target
        and list_contains(c.brings, h.path)
where is_pending(c.project, c.release)
order by c.release, c.target, c.position
