-- One row per file in a cycle.
select
    getvariable('project') as project,
    new_release as release,
    cycle_id,
    unnest(paths) as path,
    is_new
from
    internal.cycle_novelty(
        getvariable('project'),
        getvariable('previous_releases'),
        getvariable('releases'),
        'internal.step_differences'
    )
order by list_position(getvariable('releases'), release), cycle_id, path
