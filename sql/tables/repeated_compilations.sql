-- One row per source that several targets compile. All but its costliest compilation is waste.
select
    project,
    release,
    path,
    list(target order by target) as targets,
    any_value(is_same_code) as is_same_code,
    sum(bytes) - max(bytes // times) as wasted_bytes
from stored_target_units
group by project, release, path
having count(*) > 1
order by list_position(getvariable('releases'), release), path
