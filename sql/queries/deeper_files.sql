-- The files that are deeper in the new release, with those that gained most first.
select
    path,
    old_depth,
    new_depth
from release_diff($project, $old, $new)
where new_depth > old_depth
order by old_depth - new_depth asc, new_depth desc, path asc
