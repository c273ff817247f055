-- One row per cut of a release that saves nothing alone.
select
    rank,
    includer,
    included,
    is_external,
    is_public
from include_advice
where project = $project and release = $release and net_bytes = 0
order by all
