-- One row per file of a release that has recent commits. A file that git does not track has NULLs.
with totals as (
    select
        release,
        count(*) as commits
    from stored_recent_commits
    group by all
),

touches as (
    select
        release,
        time,
        unnest(paths) as path
    from stored_recent_commits
),

by_file as (
    select
        t.release,
        t.path,
        count(c.time) as commits,
        make_timestamp(max(c.time) * 1000000) as last_changed_at
    from stored_tracked as t
    left join touches as c on t.release = c.release and t.path = c.path
    group by all
)

select
    f.project,
    f.release,
    f.path,
    a.commits,
    a.commits / totals.commits as share,
    a.last_changed_at
from stored_files as f
inner join totals on f.release = totals.release
left join by_file as a on f.release = a.release and f.path = a.path
order by list_position(getvariable('releases'), f.release), f.path
