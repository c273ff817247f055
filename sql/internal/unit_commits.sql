-- One row per unit that a release has gained, with the commit that gave it its path.
select
    f.project,
    f.release,
    f.path,
    c.commit,
    c.commit_subject,
    c.commit_url
from stored_file_commits as f
inner join stored_subjects as c on f.release = c.release and f.commit = c.commit
semi join stored_unit_sizes as u on f.release = u.release and f.path = u.path
where f.change = 'added'
order by all
