-- One row per diagnostic of a project with one of $codes, in the order of the releases.
select
    d.release,
    r.ordinal,
    d.code,
    d.message
from diagnostics as d
inner join releases as r on d.project = r.project and d.release = r.release
where d.project = $project and list_contains($codes, d.code)
order by r.ordinal, d.message
