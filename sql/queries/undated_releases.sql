-- The releases in the history of one that have a predecessor and no date, the newest first.
select r.release
from internal.lineage($project, [$release]::varchar[]) as l
inner join releases as r on r.project = $project and l.ancestor = r.release
where r.released_at is null and r.previous_release is not null
order by l.steps
