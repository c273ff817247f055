-- One row per release up to this one, with its figures and what its diagnostics say.
with findings as (
    select
        release,
        count(*) filter (where severity != 'info') as warnings,
        string_agg(message, ' ' order by message) filter (where code = 'scope_change')
            as scope_change
    from diagnostics
    where project = $project
    group by all
)

select
    r.* exclude (r.released_at),
    s.* exclude (s.project, s.release),
    coalesce(f.warnings, 0) as warnings,
    f.scope_change,
    strftime(r.released_at, '%Y-%m-%d') as date
from releases as r
inner join release_summary as s on r.project = s.project and r.release = s.release
left join findings as f on r.release = f.release
where r.project = $project and r.ordinal <= $ordinal
order by r.ordinal
