-- One row per file of a commit. Its id is that of the file which it has become in the release, or
-- else that of the file which had its path in the release before.
with placed as materialized (
    select * from files
    where is_compared(project, release)
)

select
    l.project,
    l.release,
    l.commit,
    l.path,
    coalesce(f.file_id, gone.file_id) as file_id,
    l.lines_added,
    l.lines_removed
from stored_log_files as l
semi join commits as c on l.project = c.project and l.release = c.release and l.commit = c.commit
inner join stored_releases as r on l.release = r.release
left join placed as f on l.release = f.release and l.file = f.path
left join placed as gone on r.previous_release = gone.release and l.earlier_file = gone.path
order by r.ordinal, l.commit, l.path
