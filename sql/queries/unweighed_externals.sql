-- One row if a release has externals of unknown size. `note` has two forms, by `$are_many`.
with unweighed as (
    select list(name order by units desc nulls last, name asc) as names
    from external_headers
    where project = $project and release = $release and bytes is null
)

select
    if(
        $are_many,
        format(
            '{:,} of the {} of {} include external headers of unknown size ({}), which the bytes'
            || ' leave out. ',
            s.unweighed_units,
            internal.counted(s.units, 'unit'),
            s.release,
            internal.abridged(u.names)
        ),
        format(
            'Bytes leave out {} of unknown size ({}). ',
            internal.counted(len(u.names), 'external header'), internal.abridged(u.names)
        )
    ) || if(
        r.evidence = ['source'],
        'To measure them, build and give --compile-commands, or run `doxtrend calibrate`.',
        '`doxtrend calibrate` measures those that are installed.'
    ) as note
from releases as r
inner join release_summary as s on r.project = s.project and r.release = s.release
cross join unweighed as u
where r.project = $project and r.release = $release and u.names is not null
