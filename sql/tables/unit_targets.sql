-- One row per translation unit and target that compiles it.
select
    project,
    release,
    path,
    target
from stored_target_units
order by list_position(getvariable('releases'), release), target, path
