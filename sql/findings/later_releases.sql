-- One row per release past the ordinal $first that could have mended a finding, in order.
-- It is a higher version that is not dated earlier, and tells all about the files to blame.
with later as materialized (
    select l.*
    from budget_findings as f
    inner join releases as r on f.project = r.project and f.release = r.release
    inner join releases as l on r.project = l.project and r.ordinal < l.ordinal
    where
        f.finding_id = $finding
        and l.ordinal > $first
        and (
            l.period is not null
            or l.previous_release = r.release
            or coalesce(l.released_at >= r.released_at, true)
        )
),

silent as (
    select c.release
    from internal.causes_in($project, $finding, (select list(x.release) from later as x)) as c
    inner join later on c.release = later.release
    inner join internal.file_evidence as e
        on c.project = e.project and c.release = e.release and c.path = e.path
    inner join budget_findings as f on f.finding_id = $finding
    where
        e.evidence is null
        or (
            f.verdict = 'unknown'
            and c.included is null
            and c.lines is null
            and later.cost_unit = 'lines'
        )
)

select
    later.release,
    later.previous_release
from later
anti join silent on later.release = silent.release
order by later.ordinal
