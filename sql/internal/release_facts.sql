-- One row per release, with its summary and what a user must know of its evidence.
create view internal.release_facts as
select
    r.*,
    s.* exclude (s.project, s.release),
    case
        when s.is_exact then null
        when s.build_cost is null
            then
                'The documentation of ' || r.release
                || ' says nothing about includes: see `diagnostics`.'
        when r.coverage < 1
            then format(
                'The evidence for {} is thin: includes are known for {:g}% of its files.',
                r.release, floor(r.coverage * 1000) / 10
            )
        else
            'The evidence for ' || r.release
            || ' is not exact: some includes are inferred, or under an #if.'
    end as caveat,
    case
        when s.build_bytes is not null or s.build_cost is null then null
        when r.cost_unit != 'lines'
            then 'The bytes of ' || r.release || ' are unknown: it lacks listings.'
        else
            'The bytes of ' || r.release || ' are unknown: an older doxtrend stored it.'
            || ' `doxtrend run` adds them if its source is still there.'
    end as missing_bytes
from releases as r
inner join release_summary as s on r.project = s.project and r.release = s.release
