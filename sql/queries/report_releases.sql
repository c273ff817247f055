-- One row per release up to this one, with its figures and what its diagnostics say.
with findings as (
    select
        release,
        count(*) filter (where severity != 'info') as warnings,
        string_agg(message, ' ' order by message) filter (where code = 'scope_change')
            as scope_change,
        min(message) filter (where code = 'settings_change') as settings_change,
        bool_or(code = 'listing_change') as has_other_listings
    from diagnostics
    where project = $project
    group by all
),

budgets as (
    select
        release,
        list(
            {
                'rule': rule,
                'message': message,
                'kind': if(rule = 'new_cycle', 'cycle', verdict),
                'is_open': is_open,
                'closed_in': closed_in
            }
            order by rule, message
        ) as findings
    from budget_findings
    where project = $project
    group by all
)

select
    r.* exclude (r.released_at, r.generated_at),
    coalesce(f.warnings, 0) as warnings,
    (
        select count(*) from violations as v
        where v.project = r.project and v.release = r.release
    ) as violations,
    (
        select count(*) from include_cycles as c
        where c.project = r.project and c.release = r.release
        having r.cycles is not null
    ) as files_in_cycles,
    f.scope_change,
    f.settings_change,
    coalesce(b.findings, []) as budget_findings,
    r.coverage < 1 or q.coverage < 1 or coalesce(f.has_other_listings, false) as is_change_unknown,
    -- The report measures every release as it does the newest: in bytes, if that one has them.
    if(
        first(r.build_bytes) over (order by r.ordinal desc) is null,
        nullif(r.build_cost, 0) / nullif(q.build_cost, 0),
        nullif(r.build_bytes, 0) / nullif(q.build_bytes, 0)
    ) as ratio,
    if(r.cost_unit = q.cost_unit and not is_change_unknown and ratio > 1, ratio - 1, null) as rise,
    coalesce(
        strftime(r.released_at, '%Y-%m-%d'),
        nullif(regexp_extract(r.release, '^\d{4}-\d\d-\d\d$'), '')
    ) as date
from internal.release_facts as r
left join internal.release_facts as q on r.project = q.project and r.previous_release = q.release
left join findings as f on r.release = f.release
left join budgets as b on r.release = b.release
where r.project = $project and r.ordinal <= $ordinal
order by r.ordinal
