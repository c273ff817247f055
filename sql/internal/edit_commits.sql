-- One row per file and each of the last few commits that touched it since the release before.
with edits as (
    select
        project,
        release,
        path,
        unnest(latest) as commit,
        generate_subscripts(latest, 1) as age
    from stored_file_commits
    where change = 'added'
)

select
    e.project,
    e.release,
    f.file_id,
    e.age,
    c.commit,
    c.commit_subject,
    c.commit_url
from edits as e
inner join stored_subjects as c on e.release = c.release and e.commit = c.commit
inner join files as f on e.project = f.project and e.release = f.release and e.path = f.path
where is_pending(f.project, f.release)
order by all
