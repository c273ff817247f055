-- One row per violation in a release, with what its include costs the build, the costliest first.
select
    v.* exclude (v.project, v.release),
    coalesce(own.added_bytes, outside.added_bytes) as added_bytes
from violations as v
left join include_costs as own
    on
        own.project = $project
        and own.release = $release
        and v.includer = own.includer
        and if(v.is_external, null, v.included) = own.included
left join external_costs as outside
    on
        outside.project = $project
        and outside.release = $release
        and v.includer = outside.includer
        and if(v.is_external, v.included, null) = outside.included
where v.project = $project and v.release = $release
order by added_bytes desc nulls last, v.includer asc, v.included asc, v.rule asc
