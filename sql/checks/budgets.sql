-- One row per budget that the newest release of a project breaks.
with newest as (
    select
        project,
        arg_max(release, ordinal) as release
    from releases
    group by all
)

select
    f.project,
    f.release,
    f.rule,
    f.message
from budget_findings as f
inner join newest as n on f.project = n.project and f.release = n.release
order by all
