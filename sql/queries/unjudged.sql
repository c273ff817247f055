-- One row with a note, if a diagnostic says why includes have no verdict, or if most have none.
with stopped as (
    select string_agg(message, ' ' order by message) as note
    from diagnostics
    where
        project = $project and release = $release and path is null
        and code in ('advice_limit', 'advice_failed', 'advice_deferred')
),

verdicts as (
    select
        count(*) as includes,
        count(*) filter (where verdict = 'unknown') as unknown
    from include_advice
    where project = $project and release = $release
),

commonest as (
    select * from internal.unknown_verdicts
    where project = $project and release = $release
    order by includes desc, rule asc
    limit 3
),

causes as (
    select
        string_agg(
            format('{:,} have a reason such as: {}.', includes, example),
            ' ' order by includes desc, rule asc
        ) as examples,
        coalesce(bool_or(rule in ('includer_without_listing', 'unknown_file_above')), true)
            as lacks_code
    from commonest
)

select
    coalesce(s.note, concat_ws(
        ' ',
        format(
            '{:,} of the {:,} includes of {} have no verdict.', v.unknown, v.includes, r.release
        ),
        c.examples,
        if(
            c.lacks_code and r.evidence != ['source'],
            'Advice needs the code of every file: use --from-source, or SOURCE_BROWSER = YES.',
            null
        )
    )) as note
from releases as r
cross join stopped as s
cross join verdicts as v
cross join causes as c
where
    r.project = $project and r.release = $release
    and (s.note is not null or v.includes = 0 or 2 * v.unknown > v.includes)
