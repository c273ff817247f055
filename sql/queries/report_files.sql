-- One row per file of a release, with all that the report shows of it.
with new_cycles as (
    select
        f.file_id,
        max(r.ordinal) as ordinal
    from include_cycles as y
    inner join files as f on y.project = f.project and y.release = f.release and y.path = f.path
    inner join releases as r on y.project = r.project and y.release = r.release
    inner join internal.lineage($project, [$release]::varchar[]) as l on y.release = l.ancestor
    where y.project = $project and y.is_new
    group by all
)

select
    f.file_id,
    f.path,
    f.kind = 'header' as is_header,
    f.component,
    o.owner,
    f.is_unit,
    f.lines,
    f.code_bytes,
    d.is_exact,
    d.depth,
    d.deepest_chain[2] as deepest_next,
    d.direct_includes is not null as are_includes_known,
    d.expanded_lines,
    d.expanded_bytes,
    i.units,
    i.rebuild_cost,
    i.rebuild_bytes,
    i.rebuild_seconds,
    i.added_cost,
    i.added_bytes,
    h.rank,
    round(h.score) as score,
    round(h.change_rate, 3) as change_rate,
    h.rate_of,
    round(h.change_chance, 3) as change_chance,
    c.status,
    c.is_changed,
    c.is_code_changed,
    c.lines_added + c.lines_removed as lines_changed,
    c.commits,
    y.cycle_id,
    n.ordinal as cycle_closed_in
from files as f
inner join include_depth as d
    on d.project = $project and d.release = $release and f.path = d.path
left join header_impact as i
    on i.project = $project and i.release = $release and f.path = i.path
left join hotspot_headers as h
    on h.project = $project and h.release = $release and f.path = h.path
left join churn as c
    on c.project = $project and c.release = $release and f.path = c.path
left join include_cycles as y
    on y.project = $project and y.release = $release and f.path = y.path
left join file_owners as o
    on o.project = $project and o.release = $release and f.path = o.path
left join new_cycles as n on f.file_id = n.file_id
where f.project = $project and f.release = $release
order by f.path
