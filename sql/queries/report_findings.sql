-- One row per kind of diagnostic of a release, with the errors and warnings first.
select
    severity,
    code,
    count(*) as count,
    min(concat_ws(': ', path, message)) as example
from diagnostics
where project = $project and release = $release
group by severity, code
order by severity = 'info' asc, count desc, code asc
