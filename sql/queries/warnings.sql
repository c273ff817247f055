-- One row per project and kind of warning in the given releases, with its latest example.
select
    d.project,
    d.release,
    d.code,
    d.path,
    d.message,
    count(*) over (partition by d.project, d.code) as total
from diagnostics as d
inner join releases as r on d.project = r.project and d.release = r.release
where d.severity = 'warning' and list_contains($keys, d.project || '@' || d.release)
qualify
    row_number() over (
        partition by d.project, d.code order by r.ordinal desc, d.path asc, d.message asc
    ) = 1
order by d.project, d.code
