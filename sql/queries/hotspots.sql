-- One row per top header, with its last five steps and its place in the release before.
-- With a day in $since, its steps and commits are all those from that day on.
with history as materialized (
    select
        l.ancestor as release,
        l.steps,
        if($since::date is null, l.steps < 5, r.released_at >= $since::date) as is_counted
    from internal.lineage($project, [$release]::varchar[]) as l
    inner join releases as r on r.project = $project and l.ancestor = r.release
),

headers as materialized (
    select
        f.*,
        h.is_counted
    from files as f
    inner join history as h on f.release = h.release
    where
        f.project = $project and f.kind = 'header' and (h.steps < 5 or $since::date is not null)
),

ranked as (
    select
        h.*,
        f.file_id,
        r.cost_unit
    from hotspot_headers as h
    inner join headers as f on h.project = f.project and h.release = f.release and h.path = f.path
    inner join releases as r on h.project = r.project and h.release = r.release
    where h.release in ($release, $previous)
),

recent as (
    select
        k.file_id,
        count(c.is_changed) as steps,
        count(*) filter (where c.is_changed) as changes,
        count(*) filter (where c.is_changed and not c.is_code_changed) as comment_changes
    from headers as k
    inner join churn as c on k.project = c.project and k.release = c.release and k.path = c.path
    where k.is_counted and c.previous_path is not null
    group by all
),

days as (
    select d.* from internal.commit_days as d
    inner join history as h on d.release = h.release
    where d.project = $project and d.day >= $since::date
),

commits_since as (
    select
        k.file_id,
        sum(d.commits)::bigint as commits
    from days as d
    inner join headers as k on d.release = k.release and d.path = k.path
    group by all
),

listed as (
    select
        latest.*,
        i.units,
        o.owner,
        coalesce(recent.steps, 0) as steps,
        recent.changes,
        recent.comment_changes,
        i.rebuild_bytes,
        i.rebuild_seconds,
        latest.change_chance * i.rebuild_seconds as expected_seconds,
        case
            when $since::date is null then a.commits
            when a.commits is not null then coalesce(s.commits, 0)
        end as commits,
        case
            when $since::date is null then a.share
            when a.commits is not null
                then coalesce(s.commits / (
                    select sum(commits) from days
                    where path is null
                ), 0)
        end as commit_share,
        earlier.rank as previous_rank,
        summary.units as all_units,
        rel.coverage,
        -- A score that moves by less than a tenth is steady.
        case
            when earlier.rank is null then if($previous::varchar is null, null, 'new')
            when not coalesce(earlier.rate_of = latest.rate_of, false) then null
            when earlier.cost_unit != latest.cost_unit then null
            when abs(latest.score - earlier.score) <= 0.1 * earlier.score then 'steady'
            when latest.score > earlier.score then 'rising'
            when latest.score < earlier.score then 'falling'
        end as trend
    from ranked as latest
    inner join header_impact as i
        on latest.project = i.project and latest.release = i.release and latest.path = i.path
    left join file_activity as a
        on latest.project = a.project and latest.release = a.release and latest.path = a.path
    left join file_owners as o
        on o.project = $project and o.release = $release and latest.path = o.path
    inner join releases as rel on rel.project = $project and rel.release = $release
    inner join
        release_summary as summary
        on summary.project = $project and summary.release = $release
    left join recent on latest.file_id = recent.file_id
    left join commits_since as s on latest.file_id = s.file_id
    left join ranked as earlier on latest.file_id = earlier.file_id and earlier.release = $previous
    where latest.release = $release
)

select
    *,
    commits * rebuild_bytes as bytes_of_commits,
    concat(
        case
            when commits is not null and ($measure = 'commits' or rate_of = 'commits' or steps = 0)
                then format(
                    'changed in {} ({})',
                    internal.counted(commits, if($since::date is null, 'recent commit', 'commit')),
                    internal.percentage(commit_share)
                )
            when steps = 0 then if($since::date is null, 'no history yet', 'no release')
            else concat(
                case
                    when steps > 1
                        then format('changed in {} of the last {} releases', changes, steps)
                    when changes > 0 then 'changed in this release'
                    else 'unchanged in this release'
                end,
                case
                    when comment_changes = 0 then ''
                    when comment_changes = changes then ' (only in comments)'
                    else format(' ({} only in comments)', comment_changes)
                end
            )
        end,
        ' since ' || $since::date,
        if(
            units is null,
            '; its includers are unknown',
            format(
                '; rebuilds {}{:,} of {}',
                if(coverage = 1, '', 'at least '), units, internal.counted(all_units, 'unit')
            )
        )
    ) as reason
from listed
order by
    if($measure = 'commits', bytes_of_commits, null) desc nulls last,
    if($measure = 'seconds', expected_seconds, null) desc nulls last,
    if($measure != 'score', expected_bytes, null) desc nulls last,
    if($measure != 'score', change_chance * rebuild_cost, null) desc nulls last,
    rank asc
limit $most
