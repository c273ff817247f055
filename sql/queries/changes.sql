-- One row per include gained or lost in each pair of releases, the costliest first.
select
    old_release,
    new_release,
    change,
    includer,
    included,
    added_cost,
    added_bytes,
    units,
    line,
    is_external
from internal.priced_changes($project, $olds::varchar[], $news::varchar[])
order by added_bytes desc nulls last, added_cost desc nulls last, includer asc, included asc
