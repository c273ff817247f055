-- One row per include of a release, with its cost.
select
    i.includer,
    i.included,
    c.added_cost,
    coalesce(c.added_bytes, e.added_bytes) as added_bytes,
    coalesce(e.units, h.units, if(f.is_unit, 1, null)) as units,
    i.line,
    i.is_external
from includes as i
inner join files as f on i.project = f.project and i.release = f.release and i.includer = f.path
left join header_impact as h
    on i.project = h.project and i.release = h.release and i.includer = h.path
left join include_costs as c
    on
        i.project = c.project
        and i.release = c.release
        and i.includer = c.includer
        and if(i.is_external, null, i.included) = c.included
left join external_costs as e
    on
        i.project = e.project
        and i.release = e.release
        and i.includer = e.includer
        and if(i.is_external, i.included, null) = e.included
where i.project = $project and i.release = $release
order by i.includer, i.included
