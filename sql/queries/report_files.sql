-- One row per file of a release, with all that the report shows of it.
select
    f.file_id,
    f.path,
    f.kind = 'header' as is_header,
    f.is_unit,
    f.lines,
    d.depth,
    d.deepest_chain[2] as deepest_next,
    d.direct_includes is not null as are_includes_known,
    d.expanded_lines,
    d.expanded_bytes,
    i.units,
    i.rebuild_cost,
    i.rebuild_bytes,
    i.added_cost,
    i.added_bytes,
    h.rank,
    round(h.score) as score,
    round(h.change_rate, 3) as change_rate,
    round(h.change_chance, 3) as change_chance,
    c.status,
    c.is_changed,
    c.is_code_changed,
    c.lines_added + c.lines_removed as lines_changed,
    y.cycle_id,
    y.is_new as is_cycle_new
from (select * from files where project = $project and release = $release) as f
inner join (select * from include_depth where project = $project and release = $release) as d
    on f.path = d.path
left join (select * from header_impact where project = $project and release = $release) as i
    on f.path = i.path
left join (select * from hotspot_headers where project = $project and release = $release) as h
    on f.path = h.path
left join (select * from churn where project = $project and release = $release) as c
    on f.path = c.path
left join (select * from include_cycles where project = $project and release = $release) as y
    on f.path = y.path
order by f.path
