-- One row per file in this release or the one before.
with counted as (
    select
        project,
        release,
        includer as path,
        count(*) filter (where change = 'added') as added,
        count(*) filter (where change = 'removed') as removed
    from include_changes
    group by all
),

judged as (
    select
        p.*,
        c.added,
        c.removed,
        case
            when p.fate in ('added', 'removed') then true
            when p.lines_added is not null then p.lines_added + p.lines_removed > 0
            when c.path is not null or p.are_externals_changed then true
            when p.are_includes_known then false
        end as is_changed
    from stored_pairs as p
    left join counted as c on p.project = c.project and p.release = c.release and p.path = c.path
)

select
    j.project,
    j.release,
    j.path,
    j.previous_path,
    case
        when j.fate != 'kept' then j.fate
        when j.is_changed then 'modified'
        when not j.is_changed then 'unchanged'
    end as status,
    j.lines_added,
    j.lines_removed,
    if(j.are_includes_known, coalesce(j.added, 0), nullif(j.added, 0)) as includes_added,
    if(j.are_includes_known, coalesce(j.removed, 0), nullif(j.removed, 0)) as includes_removed,
    case
        when (d.is_exact and e.is_exact) or r.evidence = q.evidence then d.depth - e.depth
    end as depth_change,
    j.is_changed
from judged as j
inner join releases as r on j.project = r.project and j.release = r.release
inner join releases as q on r.project = q.project and r.previous_release = q.release
left join include_depth as d on j.project = d.project and j.release = d.release and j.path = d.path
left join include_depth as e
    on q.project = e.project and q.release = e.release and j.previous_path = e.path
order by j.project, r.ordinal, j.path
