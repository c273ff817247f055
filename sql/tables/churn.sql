-- One row per file in this release or the one before.
with changes as (
    select
        *,
        false as is_external
    from include_changes
    union all by name
    select
        *,
        true as is_external
    from external_changes
),

counted as (
    select
        release,
        includer as path,
        count(*) filter (where change = 'added' and not is_external) as added,
        count(*) filter (where change = 'removed' and not is_external) as removed
    from changes
    where is_pending(project, release)
    group by all
),

judged as (
    select
        p.*,
        c.added,
        c.removed,
        c.path is not null as are_includes_changed,
        case
            when p.fate in ('added', 'removed') then true
            when p.lines_added is not null then p.lines_added + p.lines_removed > 0
            when c.path is not null then true
            when p.are_includes_known then false
        end as is_changed
    from stored_pairs as p
    left join counted as c on p.release = c.release and p.path = c.path
),

depths as materialized (
    select
        release,
        path,
        depth,
        is_exact
    from include_depth
    where is_compared(project, release)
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
    j.is_changed,
    case
        when j.fate in ('added', 'removed') then true
        when j.lines_added + j.lines_removed = 0 then false
        when j.is_code_different is not null then j.is_code_different
        when j.are_includes_changed then true
    end as is_code_changed,
    -- git may not see a rename that the releases show, and then each path has its own commits.
    case
        when j.fate = 'removed' then len(went.commits)
        when came.commits is null then null
        when j.path = j.previous_path then len(came.commits)
        else len(list_distinct(came.commits || coalesce(went.commits, [])))
    end as commits
from judged as j
inner join releases as r on j.project = r.project and j.release = r.release
inner join releases as q on r.project = q.project and r.previous_release = q.release
left join depths as d on j.release = d.release and j.path = d.path
left join depths as e on q.release = e.release and j.previous_path = e.path
left join stored_file_commits as came
    on j.release = came.release and j.path = came.path and came.change = 'added'
left join stored_file_commits as went
    on j.release = went.release and j.previous_path = went.path and went.change = 'removed'
order by r.ordinal, j.path
