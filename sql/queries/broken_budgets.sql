-- One row per budget that the newest release of a project breaks, or one just before it that
-- has just been read.
with latest as (
    select
        project,
        release,
        ordinal,
        max(ordinal) over (partition by project) - ordinal as age
    from releases
    where list_contains($projects::varchar[], project)
)

select
    f.project,
    f.release,
    f.rule,
    f.message
from budget_findings as f
inner join latest as r on f.project = r.project and f.release = r.release
where r.age = 0 or (r.age < 3 and list_contains($keys::varchar[], f.project || '@' || f.release))
order by f.project, r.ordinal, f.rule, f.message
