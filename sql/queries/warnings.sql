-- One row per project and kind of warning in the given releases, with its latest example.
-- `macros` gathers the names from all warnings about macros that nothing sets.
select
    d.project,
    arg_max(d.release, r.ordinal) as release,
    d.code,
    first(d.path order by r.ordinal desc, d.path asc, d.message asc) as path,
    first(d.message order by r.ordinal desc, d.path asc, d.message asc) as message,
    count(*) as total,
    list_sort(list(distinct regexp_extract(d.message, '^Nothing sets (.*?), whose', 1))) as macros
from diagnostics as d
inner join releases as r on d.project = r.project and d.release = r.release
where d.severity = 'warning' and list_contains($keys, d.project || '@' || d.release)
group by d.project, d.code
order by d.project, d.code
