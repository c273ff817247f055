-- One row per header that a target could precompile, and that changes too often for that:
-- rebuilding the whole target at each of its changes costs more than it saves.
with brought as (
    select
        project,
        release,
        target,
        unnest(brings) as path,
        included,
        is_external,
        saved_bytes
    from internal.precompile_candidates
    where is_pending(project, release)
),

savings as (
    select
        project,
        release,
        target,
        path,
        sum(saved_bytes) as of_its_lines,
        sum(if(path = included and not is_external, saved_bytes, 0)) as of_itself
    from brought
    group by all
),

-- One or two commits are no rate. Every file has the one that added it.
rates as (
    select
        h.release,
        h.path,
        if(h.rate_of = 'releases', h.change_rate, null) as of_releases,
        if(a.commits >= 3, a.share, null) as of_commits
    from hotspot_headers as h
    left join file_activity as a
        on h.project = a.project and h.release = a.release and h.path = a.path
    where is_pending(h.project, h.release)
)

select
    s.project,
    s.release,
    s.target,
    s.path,
    greatest(r.of_releases, r.of_commits) as change_rate -- It is the higher of those that are known.
from savings as s
inner join rates as r on s.release = r.release and s.path = r.path
inner join internal.precompile_targets as t
    on s.project = t.project and s.release = t.release and s.target = t.target
where
    r.of_releases * t.bytes > s.of_itself
    or r.of_commits * t.bytes > s.of_its_lines
    or r.of_commits > 0.5
order by all
