-- One row per header of a release, with what a change to it rebuilds, and how deep it includes.
select
    f.path,
    i.units,
    i.rebuild_bytes,
    i.rebuild_cost,
    d.depth,
    d.transitive_includes
from files as f
inner join header_impact as i
    on f.project = i.project and f.release = i.release and f.path = i.path
inner join include_depth as d
    on f.project = d.project and f.release = d.release and f.path = d.path
where f.project = $project and f.release = $release and f.kind = 'header'
order by
    if($by = 'depth', d.depth, null) desc nulls last,
    if($by = 'depth', d.transitive_includes, null) desc nulls last,
    i.rebuild_bytes desc nulls last,
    i.rebuild_cost desc nulls last,
    f.path asc
limit $most
