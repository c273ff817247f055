-- One row per source that does without its target's precompiled header, if the target gets one.
select
    s.project,
    s.release,
    s.target,
    s.path,
    s.reason
from internal.precompile_odd_sources as s
semi join precompile_advice as a
    on s.project = a.project and s.release = a.release and s.target = a.target
where is_pending(s.project, s.release)
order by all
