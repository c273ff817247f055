-- One row per include of a release that stands only in branches which are not taken.
select
    includer,
    included,
    null as added_cost,
    null as added_bytes,
    null as units,
    min(line) as line,
    is_external,
    true as is_inactive
from inactive_includes
anti join includes using (project, release, includer, included, is_external)
where project = $project and release = $release
group by all
order by includer, line
