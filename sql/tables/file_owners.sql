-- One row per file of a release whose code is in git. Of equally busy authors, the first by name
-- is the main one.
with touches as (
    select
        release,
        author,
        unnest(paths) as path
    from stored_recent_commits
    where author is not null
),

by_author as (
    select
        release,
        path,
        author,
        count(*) as commits
    from touches
    group by all
),

by_file as (
    select
        release,
        path,
        first(author order by commits desc, author asc) as main_author,
        max(commits) / sum(commits) as main_share,
        count(*) as authors
    from by_author
    group by all
)

select
    f.project,
    f.release,
    f.path,
    t.owners,
    a.main_author,
    a.main_share,
    coalesce(a.authors, if(t.has_authors, 0, null)) as authors,
    coalesce(nullif(array_to_string(t.owners, ' '), ''), a.main_author) as owner
from files as f
semi join stored_tracked as known on f.project = known.project and f.release = known.release
left join stored_tracked as t on f.release = t.release and f.path = t.path
left join by_file as a on f.release = a.release and f.path = a.path
order by list_position(getvariable('releases'), f.release), f.path
