-- One row per unit that came within each pair of releases, with its commit. The latest is last.
with pairs as (
    select
        unnest($olds::varchar[]) as old_release,
        unnest($news::varchar[]) as new_release
)

select
    p.old_release,
    p.new_release,
    u.path,
    u.commit,
    u.commit_subject,
    u.commit_url
from pairs as p
inner join releases as a on a.project = $project and p.old_release = a.release
inner join releases as b on b.project = $project and p.new_release = b.release
inner join releases as r on r.project = $project and r.ordinal between a.ordinal + 1 and b.ordinal
inner join internal.unit_commits as u on u.project = $project and r.release = u.release
order by r.ordinal
