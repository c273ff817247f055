-- One row per project and kind of warning in the given releases, with its latest example.
-- Each option that nothing sets is a kind of its own.
select
    d.project,
    d.release,
    d.code,
    d.path,
    d.message,
    case when d.code = 'unset_option' then split_part(d.message, ',', 1) else d.code end as kind,
    count(*) over (partition by d.project, kind) as total
from diagnostics as d
inner join releases as r on d.project = r.project and d.release = r.release
where d.severity = 'warning' and list_contains($keys, d.project || '@' || d.release)
qualify
    row_number() over (
        partition by d.project, kind order by r.ordinal desc, d.path asc, d.message asc
    ) = 1
order by d.project, d.code, kind
