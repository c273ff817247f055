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
    r.release,
    r.doxygen_version,
    r.evidence,
    r.cost_unit,
    r.coverage,
    s.files,
    s.units,
    s.includes,
    s.max_depth,
    s.mean_depth,
    s.build_cost,
    s.cycles,
    s.is_exact,
    coalesce(f.warnings, 0) as warnings,
    f.scope_change
from releases as r
inner join release_summary as s on r.project = s.project and r.release = s.release
left join findings as f on r.release = f.release
where r.project = $project and r.ordinal <= $ordinal
order by r.ordinal
