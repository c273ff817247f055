-- One row per kind of diagnostic about the components of a release, with its first example.
select
    min(concat_ws(': ', path, message))
    || if(count(*) > 1, ' The same holds for ' || (count(*) - 1) || ' more.', '') as note
from diagnostics
where
    project = $project
    and release = $release
    and (
        code in ('no_component', 'several_components', 'unknown_component', 'cycle_not_searched')
        or starts_with(message, 'Its components')
    )
group by code
order by code
