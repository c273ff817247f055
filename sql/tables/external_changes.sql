-- One row per include of an external that was gained or lost. A renamed file has its new path.
select
    project,
    release,
    if(change = 'removed', coalesce(other_includer, includer), includer) as includer,
    included,
    change,
    commit,
    commit_subject,
    is_written
from internal.step_differences
where is_pending(project, release) and is_real and is_external
order by list_position(getvariable('releases'), release), includer, included
