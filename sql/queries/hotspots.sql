-- One row per top header, with its last five steps and its place in the release before.
with ranked as (
    select
        h.*,
        f.file_id,
        r.ordinal,
        r.cost_unit
    from hotspot_headers as h
    inner join files as f on h.project = f.project and h.release = f.release and h.path = f.path
    inner join releases as r on h.project = r.project and h.release = r.release
    where h.project = $project and r.ordinal between $ordinal - 4 and $ordinal
),

recent as (
    select
        k.file_id,
        count(c.is_changed) as steps,
        count(*) filter (where c.is_changed) as changes,
        count(*) filter (where c.is_changed and not c.is_code_changed) as comment_changes
    from ranked as k
    inner join churn as c on k.project = c.project and k.release = c.release and k.path = c.path
    where c.previous_path is not null
    group by all
)

select
    latest.rank,
    latest.path,
    latest.score,
    latest.change_rate,
    latest.rebuild_cost,
    i.units,
    coalesce(recent.steps, 0) as steps,
    recent.changes,
    recent.comment_changes,
    i.rebuild_bytes,
    latest.change_chance,
    latest.expected_bytes,
    i.rebuild_seconds,
    latest.change_chance * i.rebuild_seconds as expected_seconds,
    a.commits,
    a.share as commit_share,
    a.commits * i.rebuild_bytes as bytes_of_commits,
    earlier.rank as previous_rank,
    earlier.score as previous_score,
    earlier.cost_unit as previous_cost_unit
from ranked as latest
inner join header_impact as i
    on latest.project = i.project and latest.release = i.release and latest.path = i.path
left join file_activity as a
    on latest.project = a.project and latest.release = a.release and latest.path = a.path
left join recent on latest.file_id = recent.file_id
left join ranked as earlier on latest.file_id = earlier.file_id and earlier.ordinal = $ordinal - 1
where latest.ordinal = $ordinal
order by
    if($measure = 'commits', bytes_of_commits, null) desc nulls last,
    if($measure = 'seconds', expected_seconds, null) desc nulls last,
    if($measure != 'score', latest.expected_bytes, null) desc nulls last,
    if($measure != 'score', latest.change_chance * latest.rebuild_cost, null) desc nulls last,
    latest.rank asc
limit $most
